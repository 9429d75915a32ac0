import { execFile } from 'node:child_process'
import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, it } from 'vitest'
import { setUp } from '../support/cli'

it('keeps the compiled HTTP library, uses it again, and replaces one that V8 refuses', async () => {
  const { dir, env } = await setUp()
  for (const part of ['bin', 'dist', 'package.json'])
    cpSync(join(import.meta.dirname, '../..', part), join(dir, part), {
      recursive: true,
      filter: (path) => !/\.cache[.\d]*$/.test(path),
    })
  const run = async () =>
    (await promisify(execFile)(process.execPath, ['bin/astra.js', 'sites', 'view', '1', '--json'], { cwd: dir, env }))
      .stdout

  expect(await run()).toContain('shop.example.com')
  const caches = readdirSync(join(dir, 'dist')).filter((name) => name.includes('.cache'))
  expect(caches).toHaveLength(1)
  const cache = join(dir, 'dist', caches[0])
  const { ino } = statSync(cache)
  await run()
  expect(statSync(cache).ino).toBe(ino)

  writeFileSync(cache, 'damaged')
  expect(await run()).toContain('shop.example.com')
  expect(readFileSync(cache).length).toBeGreaterThan(10_000)
})
