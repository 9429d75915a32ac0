import { writeFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { build, defineConfig, type Options } from 'tsup'
import { licencesOf } from './scripts/build/licences'
import { mergeChunks, type Outputs } from './scripts/build/merge-chunks'

/**
 * These load a binary or a script from beside their own files, so they cannot be bundled. Every other library is, which
 * is why it is a dev dependency: an install has no need to download it.
 */
const external = ['keytar', 'jq-wasm', 'open']

const cachedLines = resolve('scripts/build/cached-lines.ts')

const common = {
  platform: 'node',
  target: 'node20',
  minify: true,
  removeNodeProtocol: false,
} satisfies Options

let built: { inputs: object; outputs: Outputs } = { inputs: {}, outputs: {} }

export default defineConfig({
  ...common,
  entry: ['src/main.ts'],
  format: 'esm',
  splitting: true,
  clean: true,
  external,
  noExternal: [new RegExp(`^(?!node:|(${external.join('|')})$)`)],
  // We never call the global fetch. Where there is one, Ink's layout engine loads all of it to read its own bytes.
  define: { 'process.env.NODE_ENV': '"production"', fetch: 'undefined' },
  // Bundled CommonJS dependencies call require() for Node's own modules.
  banner: {
    js: "const require=(id)=>process.getBuiltinModule('node:module').createRequire(import.meta.url)(id);",
  },
  esbuildPlugins: [
    {
      name: 'astra',
      setup(esbuild): void {
        esbuild.initialOptions.metafile = true
        esbuild.onEnd(({ metafile }) => void (built = metafile ?? built))
        esbuild.onResolve({ filter: /^undici$/ }, () => ({ path: resolve('scripts/build/undici-loader.ts') }))
        esbuild.onResolve({ filter: /^@alcalzone\/ansi-tokenize$/ }, ({ importer }) =>
          importer === cachedLines ? undefined : { path: cachedLines },
        )
        esbuild.onResolve({ filter: /^string-width$/ }, ({ importer }) =>
          /node_modules.(ink|widest-line|cli-truncate)\b/.test(importer)
            ? { path: resolve('scripts/build/quick-width.ts') }
            : undefined,
        )
        esbuild.onResolve({ filter: /^react-devtools-core$/ }, ({ path }) => ({ path, namespace: 'stub' }))
        esbuild.onLoad({ filter: /.*/, namespace: 'stub' }, () => ({ contents: 'export default {}' }))
      },
    },
  ],
  async onSuccess() {
    await mergeChunks(built.outputs)
    await build({
      ...common,
      config: false,
      outDir: 'dist',
      silent: true,
      entry: { undici: 'node_modules/undici/index.js' },
      format: 'cjs',
      // Its cookie helpers, which we do not use, would load Node's own copy of undici to look at this.
      define: { 'globalThis.Headers': 'undefined' },
    })
    writeFileSync('dist/LICENSES.txt', licencesOf([...Object.keys(built.inputs), 'node_modules/undici']))
  },
})
