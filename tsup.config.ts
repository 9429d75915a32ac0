import { writeFileSync } from 'node:fs'
import type { Metafile } from 'esbuild'
import { defineConfig, type Options } from 'tsup'
import { LIBRARY_ENTRIES } from './scripts/build/entries'
import { collectLicences } from './scripts/build/licences'
import { mergeChunks } from './scripts/build/merge-chunks'
import { writeOutlines } from './scripts/build/outlines'
import { LIBRARY_PATCHES, PATCHES, patching, withoutInkDevtools } from './scripts/build/patches'

/**
 * These packages load a binary or a script from beside their own files, so they cannot be bundled. Every other library
 * is bundled, and is a dev dependency so that an install does not download it.
 */
const external = ['keytar', 'jq-wasm', 'open']

let built: Metafile = { inputs: {}, outputs: {} }

const shared: Options = {
  platform: 'node',
  target: 'node20',
  removeNodeProtocol: false,
  format: 'esm',
  splitting: true,
  external,
  noExternal: [new RegExp(`^(?!node:|(${external.join('|')})$)`)],
  // astra never calls the global fetch. If fetch exists, Ink's layout engine loads all of it just to read its own
  // WebAssembly.
  define: { 'process.env.NODE_ENV': '"production"', fetch: 'undefined' },
}

/** Bundled CommonJS dependencies call require() for Node's own modules, so an ES module bundle has to define it. */
const banner = { js: "const require=(id)=>process.getBuiltinModule('node:module').createRequire(import.meta.url)(id);" }

const program: Options = {
  ...shared,
  entry: ['src/main.ts'],
  minify: true,
  clean: ['!library/**', '!types/**', '!action/**'],
  esbuildPlugins: [
    patching(PATCHES),
    withoutInkDevtools,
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
    await writeOutlines()
    writeFileSync('dist/LICENSES.txt', collectLicences(Object.keys(built.inputs)))
  },
}

/**
 * The library is bundled separately, since it needs other patches, and shared chunks would slow the program's start.
 */
const library: Options = {
  ...shared,
  banner,
  entry: LIBRARY_ENTRIES,
  outDir: 'dist/library',
  // Node prints an error's class name, to which the bundler would add a number.
  keepNames: true,
  clean: true,
  esbuildPlugins: [patching(LIBRARY_PATCHES)],
}

/** The script that action.yml runs. It is not in the npm package. */
const action: Options = { ...shared, banner, entry: ['ci/github/main.ts'], outDir: 'dist/action', clean: true }

export default defineConfig([program, library, action])
