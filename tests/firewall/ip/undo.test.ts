import { appendFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { hosts, inDays, withRules } from './support'

function journalFile(configDir: string, run: number) {
  const names = readdirSync(configDir, { recursive: true, encoding: 'utf8' })
  return join(
    configDir,
    names.find((name) => name.endsWith(`/${run}.ndjson`))!,
  )
}

test('undo restores notes and expiries, names its run, and is safe to repeat', async () => {
  const { astra, seed, snapshot } = await withRules()
  hosts(3).forEach((address, at) => seed(address, { note: `[feed] number ${at}`, expiresAt: inDays(1 + at * 9) }))
  const before = snapshot()
  await astra('ip-rules sync - --tag feed --expires 8d --yes', { stdin: [...hosts(2), '192.0.2.1'].join('\n') })
  const after = snapshot()
  expect((await astra('ip-rules history --json')).json).toMatchObject([
    { id: '1', command: 'sync', tag: 'feed', sources: ['stdin'], added: 1, updated: 1, removed: 1, status: 'done' },
  ])
  expect(await astra('ip-rules undo')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/Run 1, just now: sync \[feed\]/),
  })
  expect((await astra('ip-rules undo --yes')).code).toBe(0)
  expect(snapshot()).toEqual(before)
  expect((await astra('ip-rules undo --yes')).stdout).toMatch(/Nothing to change/)
  expect((await astra('ip-rules history --json')).json).toMatchObject([{ undoes: '1' }, { undoneBy: '2' }])
  await astra('ip-rules undo 2 --yes')
  expect(snapshot()).toEqual(after)
})

test('undo leaves alone what others have changed since', async () => {
  const { astra, seed, rules, snapshot } = await withRules()
  seed('192.0.2.1', { note: 'mine' })
  await astra('ip-rules sync - --all-rules --allow-mass-removal --yes', { stdin: hosts(2).join('\n') })
  rules().find((rule) => rule.ipAddress === hosts(1)[0])!.note = 'keep this'
  seed('192.0.2.1', { note: 'theirs' })
  const { json } = await astra('ip-rules undo --yes --json')
  expect(json.skipped.map((row: any) => row.reason)).toEqual(['it has been changed since', 'it has another rule now'])
  expect(snapshot()).toEqual(['1|block|192.0.2.1|theirs|', `1|block|${hosts(1)[0]}|keep this|`])
})

test('runs can be undone one after another, though a restored rule has a new id', async () => {
  const { astra, snapshot } = await withRules()
  for (const line of ['add 192.0.2.1 --note a', 'update 192.0.2.1 --type trust --note b', 'remove 192.0.2.1'])
    await astra(`ip-rules ${line} --yes`)
  const states = []
  for (const run of [3, 2, 1]) states.push((await astra(`ip-rules undo ${run} --yes`), snapshot()))
  expect(states).toEqual([['1|trust|192.0.2.1|b|'], ['1|block|192.0.2.1|a|'], []])
})

test('a journal belongs to its origin and its profile', async () => {
  const [here, there] = [await withRules(), await withRules()]
  await here.astra('ip-rules add 192.0.2.1')
  expect((await there.astra('ip-rules undo --yes', { env: { ASTRA_CONFIG_DIR: here.configDir } })).code).toBe(4)
  expect((await here.astra('ip-rules undo --yes --profile other')).code).toBe(4)
  expect((await here.astra('ip-rules undo ../1 --yes')).code).toBe(4)
  expect((await here.astra('ip-rules history --site 2')).rows).toEqual([])
  expect(here.addresses()).toEqual(['192.0.2.1'])
})

test('a damaged run is reported and kept; a last line that was cut short is not damage', async () => {
  const { astra, configDir, addresses } = await withRules()
  for (const address of hosts(3)) await astra(`ip-rules add ${address}`)
  appendFileSync(journalFile(configDir, 1), '{"step":2,"at')
  writeFileSync(journalFile(configDir, 2), '{"version":2}\n')
  appendFileSync(journalFile(configDir, 3), 'garbage\n\n')
  const damaged = readFileSync(journalFile(configDir, 3), 'utf8')
  const history = await astra('ip-rules history --json')
  expect(history.json.map((run: any) => run.status)).toEqual(['damaged', 'damaged', 'done'])
  expect(history.stderr).toMatch(/3\.ndjson is damaged at line 5[^]*newer astra/)
  expect((await astra('ip-rules undo --yes --json')).error.code).toBe('damaged_file')
  await astra('ip-rules undo 1 --yes')
  expect(addresses()).toEqual(hosts(2, 1))
  expect(readFileSync(journalFile(configDir, 3), 'utf8')).toBe(damaged)
})

test('nothing is written when the journal cannot be', async () => {
  const { astra, configDir, writes } = await withRules()
  await astra('sites use 1')
  writeFileSync(join(configDir, 'journal'), '')
  expect((await astra('ip-rules add 192.0.2.1 --json')).error.code).toBe('storage')
  expect(writes()).toEqual([])
})
