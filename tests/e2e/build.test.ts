import { build } from 'esbuild'
import { expect, it } from 'vitest'
import { isExternal } from '../../scripts/build/merge-chunks'
import { patching } from '../../scripts/build/patches'

it('joins our own chunks and no others, on Windows too', () => {
  const ours = ['./chunk.js', '/astra/dist/chunk.js', 'C:\\astra\\dist\\chunk.js', '\\\\server\\share\\chunk.js']
  expect([...ours, 'node:fs', 'keytar'].filter(isExternal)).toEqual(['node:fs', 'keytar'])
})

it('fails when a patch matches nothing', async () => {
  const bundle = (path: string) =>
    build({
      stdin: { contents: "import 'widest-line'", resolveDir: '.' },
      bundle: true,
      write: false,
      logLevel: 'silent',
      plugins: [patching([{ importer: 'widest-line', path }])],
    })
  expect((await bundle('string-width')).errors).toEqual([])
  await expect(bundle('text-width')).rejects.toThrow('widest-line no longer imports text-width')
})
