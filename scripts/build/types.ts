// Writes the library's type declarations. It takes long and no test needs it, so it is a step apart from the bundle.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { build } from 'tsup'
import { LIBRARY_ENTRIES } from './entries'

const outDir = 'dist/types'

await build({
  config: false,
  entry: LIBRARY_ENTRIES,
  format: 'esm',
  outDir,
  clean: true,
  silent: true,
  // tsup sets baseUrl, which TypeScript 6 deprecates. The linter has checked the source.
  dts: { only: true, compilerOptions: { ignoreDeprecations: '6.0', noCheck: true } },
})

// Users have none of our dev dependencies. What is left of an unused import goes, and a used one fails the build.
for (const path of readdirSync(outDir).map((name) => join(outDir, name))) {
  const text = readFileSync(path, 'utf8').replace(/^import '[^.].*\n/gm, '')
  const foreign = /(?:from |import\()['"]([^.'"][^'"]*)['"]/.exec(text)
  if (foreign) throw new Error(`The library's types must stand alone, but ${path} imports ${foreign[1]}.`)
  writeFileSync(path, text)
}
