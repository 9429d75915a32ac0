import { mkdirSync, writeFileSync } from 'node:fs'
import { defineConfig } from 'tsup'
import { licencesOf } from './scripts/licences'

/**
 * These load a binary or a script from beside their own files, so they cannot be bundled. Every other library is, which
 * is why it is a dev dependency: an install has no need to download it.
 */
const external = ['keytar', 'jq-wasm', 'open']

export default defineConfig({
  entry: ['src/main.ts'],
  format: 'esm',
  platform: 'node',
  target: 'node20',
  splitting: true,
  minify: true,
  clean: true,
  removeNodeProtocol: false,
  external,
  noExternal: [new RegExp(`^(?!node:|(${external.join('|')})$)`)],
  define: { 'process.env.NODE_ENV': '"production"' },
  // Bundled CommonJS dependencies call require() for Node's own modules.
  banner: {
    js: "const require=(id)=>process.getBuiltinModule('node:module').createRequire(import.meta.url)(id);",
  },
  esbuildPlugins: [
    {
      name: 'licences',
      setup(build): void {
        build.initialOptions.metafile = true
        build.onEnd(({ metafile }) => {
          mkdirSync('dist', { recursive: true })
          writeFileSync('dist/LICENSES.txt', licencesOf(Object.keys(metafile?.inputs ?? {})))
        })
      },
    },
    {
      name: 'without-react-devtools',
      setup(build): void {
        build.onResolve({ filter: /^react-devtools-core$/ }, ({ path }) => ({ path, namespace: 'stub' }))
        build.onLoad({ filter: /.*/, namespace: 'stub' }, () => ({ contents: 'export default {}' }))
      },
    },
  ],
})
