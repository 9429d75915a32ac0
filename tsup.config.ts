import { writeFileSync } from 'node:fs'
import { defineConfig } from 'tsup'
import { licencesOf } from './scripts/build/licences'
import { mergeChunks, type Outputs } from './scripts/build/merge-chunks'
import { PATCHES, patching } from './scripts/build/patches'

/**
 * These load a binary or a script from beside their own files, so they cannot be bundled. Every other library is, which
 * is why it is a dev dependency: an install has no need to download it.
 */
const external = ['keytar', 'jq-wasm', 'open']

let built: { inputs: object; outputs: Outputs } = { inputs: {}, outputs: {} }

export default defineConfig({
  platform: 'node',
  target: 'node20',
  minify: true,
  removeNodeProtocol: false,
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
    patching(PATCHES),
    {
      name: 'metafile',
      setup(esbuild): void {
        esbuild.initialOptions.metafile = true
        esbuild.onEnd(({ metafile }) => void (built = metafile ?? built))
      },
    },
  ],
  async onSuccess() {
    await mergeChunks(built.outputs)
    writeFileSync('dist/LICENSES.txt', licencesOf(Object.keys(built.inputs)))
  },
})
