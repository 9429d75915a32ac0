import { defineConfig } from 'tsup'

/** These load a binary or a script from beside their own files, so they cannot be bundled. */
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
      name: 'without-react-devtools',
      setup(build): void {
        build.onResolve({ filter: /^react-devtools-core$/ }, ({ path }) => ({ path, namespace: 'stub' }))
        build.onLoad({ filter: /.*/, namespace: 'stub' }, () => ({ contents: 'export default {}' }))
      },
    },
  ],
})
