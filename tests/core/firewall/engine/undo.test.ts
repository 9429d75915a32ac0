import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { FIXTURES } from '../../../commands/firewall/file/support'
import { refusal } from '../../../commands/firewall/ip-rules/support'
import { withColleague } from './support'

test.each([
  ['protection set monitoring -s 1 -s 2 -s 3 -s 4 -s 5', 'protection set'],
  ['sites settings --all-sites --security-level high --attacks 7 --upload-scanner off', 'sites settings'],
  ['boosters add --country BV --all-sites', 'boosters add'],
  ["boosters update 'Block AQ' --name Embargo --add --country BV", 'boosters update'],
  ['boosters disable 1 2', 'boosters disable'],
  ['boosters enable 3', 'boosters enable'],
  ['boosters delete 1 2', 'boosters delete'],
  ['ip-rules add 203.0.113.9 --all-sites', 'add'],
])('%s is one run, which undo reverses in place of an older apply', async (line, command) => {
  const { succeeds, policy, apply, undo, exported, sandbox } = await withColleague()
  policy({ block: ['203.0.113.7'] })
  await apply()
  const switches = () =>
    sandbox.state.sites.map(({ options }: any) => options.protectionEnabled && options.protectionMode)
  const before = [await exported(), switches()]
  expect((await succeeds(`${line} --yes --no-sync`)).stdout).toMatch(/To reverse it: astra \S+ undo 2/)
  expect(await exported()).not.toBe(before[0])
  await undo()
  expect([await exported(), switches()]).toEqual(before)
  expect((await succeeds('firewall history --json')).json).toMatchObject([
    { command: 'undo', undoes: '2' },
    { command, status: 'done', undoneBy: '3' },
    { command: 'apply', undoneBy: null },
  ])
  expect((await succeeds('firewall undo --yes')).stdout).toContain('already undone')
})

test.each(['blocking', 'monitoring'])('a site that was off gets its mode back, which was %s', async (mode) => {
  const { succeeds, undo, site } = await withColleague()
  const off = { protectionEnabled: false, protectionMode: mode }
  Object.assign(site().options, off)
  await succeeds(`protection set ${mode === 'blocking' ? 'monitoring' : 'blocking'} --yes`)
  expect((await succeeds('firewall history --json')).json).toMatchObject([{ updated: 1 }])
  await undo()
  expect(site().options).toMatchObject(off)
})

test.each([
  [null, null, 'blocking'],
  [null, null, 'off'],
  [true, null, 'monitoring'],
  [false, null, 'blocking'],
  [null, 'blocking', 'monitoring'],
])('protection of enabled %s and mode %s comes back after %s', async (protectionEnabled, protectionMode, level) => {
  const { succeeds, undo, site } = await withColleague()
  site().options = { protectionEnabled, protectionMode }
  await succeeds(`protection set ${level} --yes --no-sync`)
  const changed = { ...site().options }
  expect((await undo()).skipped).toEqual([])
  expect(site().options).toEqual({ protectionEnabled, protectionMode })
  expect((await succeeds('firewall history --json')).json[0]).toMatchObject({ updated: 1, removed: 0 })
  await undo('2')
  expect(site().options).toEqual(changed)
})

test('settings that were never set are unset again', async () => {
  const { succeeds, undo, site } = await withColleague()
  delete site().settings.securityLevel
  site().settings.uploadScanner = { maxUploadSizeMB: 5 }
  await succeeds('sites settings --security-level high --upload-scanner on --no-sync')
  await undo()
  expect([site().settings.securityLevel, site().settings.uploadScanner]).toEqual([null, { maxUploadSizeMB: 5 }])
})

test.each(['update 1 --country BV', 'delete 1'])('a booster without a condition comes back after %s', async (line) => {
  const { succeeds, undo, booster } = await withColleague()
  booster('Block AQ').jsonLogicFormat = { rule: null }
  await succeeds(`boosters ${line} --yes --no-sync`)
  expect((await undo()).skipped).toEqual([])
  expect(booster('Block AQ').jsonLogicFormat.rule ?? null).toBeNull()
})

test('if the server refuses to unset a value, the undo names it and reverses the rest', async () => {
  const { astra, policy, apply, site, sandbox, addresses } = await withColleague()
  site().options = {}
  delete site().settings.securityLevel
  policy({ protection: 'monitoring', settings: { securityLevel: 'high', uploadScanner: false }, block: ['192.0.2.77'] })
  await apply()
  sandbox.intercept = async (request, next) => ((await request.text()).endsWith(':null}') ? refusal(422) : next())
  const { code, stderr } = await astra('firewall undo --yes')
  expect([code, addresses(), site().settings.uploadScanner.enabled]).toEqual([7, [], true])
  expect(stderr).toContain('had no protectionEnabled before, and the server refuses to unset it, so it stays true.')
  expect(stderr).toContain('had no securityLevel before, and the server refuses to unset it, so it stays high.')
  expect(stderr).toContain('astra protection set off --site 1')
})

test('the mode comes back after a run that could not turn protection on', async () => {
  const { astra, undo, site, sandbox } = await withColleague()
  Object.assign(site().options, { protectionEnabled: false, protectionMode: 'blocking' })
  sandbox.intercept = async (request, next) => ((await request.text()).includes('Enabled') ? refusal(422) : next())
  expect((await astra('protection set monitoring')).code).toBe(7)
  expect((await undo()).changes).toMatchObject([{ name: 'protectionMode', from: 'monitoring', to: 'blocking' }])
  expect(site().options).toMatchObject({ protectionEnabled: false, protectionMode: 'blocking' })
})

test('--site chooses the newest run on that site, and reverses only its part there', async () => {
  const { astra, succeeds, undo, addresses } = await withColleague()
  const undoneBy = async (flags = '') =>
    (await succeeds(`firewall history --json ${flags}`)).json.find(({ id }: any) => id === '1').undoneBy
  await succeeds('ip-rules add 203.0.113.7 -s 1 -s 2 --yes --no-sync')
  await succeeds('ip-rules add 203.0.113.8 -s 2 --no-sync')
  await undo('--site 1')
  expect([addresses('1'), addresses('2')]).toEqual([[], ['203.0.113.7', '203.0.113.8']])
  expect([await undoneBy(), await undoneBy('-s 1'), await undoneBy('-s 2')]).toEqual([null, '3', null])
  expect(await astra('firewall undo 2 --site 1 --yes')).toMatchObject({
    code: 4,
    stderr: expect.stringContaining('did not change shop'),
  })
  expect(await astra('firewall undo --site 4 --yes')).toMatchObject({
    code: 4,
    stderr: expect.stringContaining('no run to undo on staging'),
  })
  await undo('1 --site 2')
  expect([addresses('2'), await undoneBy()]).toEqual([['203.0.113.8'], '4'])
})

test('the default site does not narrow an undo', async () => {
  const { succeeds, undo, addresses } = await withColleague()
  await succeeds('ip-rules add 203.0.113.7 -s 2 --no-sync')
  await undo()
  expect(addresses('2')).toEqual([])
})

test('ip-rules history and undo skip runs that are not about rules', async () => {
  const { succeeds, addresses, site } = await withColleague()
  await succeeds('ip-rules add 203.0.113.7 --no-sync')
  await succeeds('protection set monitoring --no-sync')
  expect((await succeeds('ip-rules history --json')).json).toMatchObject([{ id: '1' }])
  await succeeds('ip-rules undo --yes')
  expect([addresses(), site().options.protectionMode]).toEqual([[], 'monitoring'])
})

test('a journal of version 3 is undone exactly', async () => {
  const { succeeds, policy, apply, undo, site, stored, booster } = await withColleague()
  Object.assign(site().options, { protectionEnabled: false, protectionMode: 'blocking' })
  policy({ protection: 'monitoring', boosters: [{ name: 'Embargo', action: 'block', countries: ['BV'] }] })
  await apply()
  booster('Embargo').priority = 40
  writeFileSync(stored('/1.ndjson')[0]!, readFileSync(join(FIXTURES, 'journal/version-3.ndjson')))
  expect((await succeeds('firewall history --json')).json).toMatchObject([{ added: 1, updated: 1 }])
  await undo()
  expect([site().options, booster('Embargo')]).toMatchObject([
    { protectionEnabled: false, protectionMode: 'blocking' },
    undefined,
  ])
})

test('a removed rule comes back although the server has given its id to another rule', async () => {
  const { succeeds, seed, undo, addresses } = await withColleague()
  const { id } = seed('203.0.113.7')
  await succeeds('ip-rules remove 203.0.113.7 --yes --no-sync')
  seed('203.0.113.8', { id })
  await undo()
  expect(addresses()).toEqual(['203.0.113.7', '203.0.113.8'])
})
