import { cpSync, readFileSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { Journal } from '../../../../src/store/firewall/journal'
import { hosts, isRuleWrite, refusal } from '../ip-rules/support'
import { FIXTURES, names, SAMPLE, SHOP, withFile } from './support'

const BLOG = 'blog.example.com'
const EMBARGO = { name: 'Embargo', action: 'block', countries: ['BV'] }

test('trust comes first, removals after additions, blocking last, and then one push', async () => {
  const { policy, succeeds, seed, sandbox } = await withFile()
  seed('203.0.113.9', { site: '2' })
  policy({ match: BLOG, protection: 'blocking', block: ['203.0.113.7'], trust: ['192.0.2.10'], boosters: [EMBARGO] })
  const sent: string[] = []
  sandbox.intercept = async (request, next) => {
    if (request.method !== 'GET') sent.push(`${request.method} ${request.url} ${await request.text()}`)
    return next()
  }
  const { json } = await succeeds('firewall apply f.yml --prune --allow-mass-removal --yes --json')
  const order = ['192.0.2.10', 'Embargo', '203.0.113.7', 'DELETE', 'protectionMode', '/2/sync']
  expect(sent).toEqual(order.map((part) => expect.stringContaining(part)))
  expect(json).toMatchObject({ failed: [], pushes: [{ site: { id: '2', domain: BLOG }, outcome: 'pushed' }] })
})

test('a site whose trust failed gets no block, the others go on, and a second run finishes', async () => {
  const { astra, policy, apply, sandbox, addresses } = await withFile()
  policy({ match: [SHOP, BLOG], protection: 'blocking', block: ['203.0.113.7'], trust: ['192.0.2.10'] })
  sandbox.intercept = async (request, next) =>
    isRuleWrite(request) && /sites\/2".*trust/.test(await request.text()) ? refusal(422) : next()
  const { code, json } = await astra('firewall apply f.yml --yes --json --no-sync')
  expect([code, addresses('1').length, addresses('2')]).toEqual([7, 2, []])
  expect(names(json.failed)).toEqual(['add 192.0.2.10', 'add 203.0.113.7', 'update protection'])
  sandbox.intercept = undefined
  expect((await apply()).changes).toHaveLength(3)
})

test('nothing is written without consent, with another checksum, or for a mass removal', async () => {
  const { astra, file, policy, plan, apply, seed, writes } = await withFile()
  for (const address of hosts(3)) seed(address)
  for (const address of hosts(3, 10)) seed(address, { note: '[drop]' })
  policy({ block: ['203.0.113.7'] })
  const { checksum } = await plan()
  expect((await astra('firewall apply f.yml --json')).error.code).toBe('consent_required')
  expect((await astra('firewall apply f.yml --dry-run')).code).toBe(0)
  expect(await astra('firewall apply f.yml --yes --prune')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('3 of the 3'),
  })
  policy({ feeds: { drop: { sources: file('drop.txt', hosts(1, 10)) } } })
  expect(await astra('firewall apply f.yml --yes')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('2 of the 3'),
  })
  policy({ block: ['203.0.113.8'] })
  for (const given of [checksum, "''"])
    expect((await astra(`firewall apply f.yml --yes --checksum ${given}`)).code).toBe(2)
  expect(writes()).toEqual([])
  policy({ block: ['203.0.113.7'] })
  expect(names((await apply(`--checksum ${checksum}`)).changes)).toEqual(['add 203.0.113.7'])
})

test('a change that does not last is found by reading back', async () => {
  const { astra, policy, sandbox } = await withFile()
  policy({ trust: ['192.0.2.10'], block: ['203.0.113.7'] })
  sandbox.intercept = async (request, next) => {
    if (isRuleWrite(request)) sandbox.state.ipRules.length = 0
    return next()
  }
  const { code, stderr } = await astra('firewall apply f.yml --yes --no-sync')
  expect([code, stderr]).toEqual([6, expect.stringContaining(`add trust 192.0.2.10 on ${SHOP}`)])
})

test('the read-back does not wait for the push', async () => {
  const { policy, succeeds, sandbox } = await withFile()
  policy({ trust: ['192.0.2.10'], block: ['203.0.113.7'] })
  let hasWritten = false
  let release!: () => void
  const readBack = new Promise<void>((resolve) => (release = resolve))
  sandbox.intercept = async (request, next) => {
    if (isRuleWrite(request)) hasWritten = true
    else if (hasWritten && request.url.includes('/ip-rules')) release()
    if (request.url.endsWith('/sync')) await readBack
    return next()
  }
  expect((await succeeds('firewall apply f.yml --yes --json')).json.pushes).toMatchObject([{ outcome: 'pushed' }])
})

test('a booster that the plugin skips is repaired, and that is shown', async () => {
  const { file, exported, succeeds, apply, plan, undo, sandbox } = await withFile()
  const booster = sandbox.state.boosters[1] as any
  delete booster.jsonLogicFormat.data
  file('f.yml', await exported())
  expect((await succeeds('firewall plan f.yml')).stdout).toContain('~ booster "Block AQ"  repaired')
  expect((await apply()).changes).toMatchObject([{ name: 'Block AQ', repairs: true }])
  expect((await plan()).changes).toEqual([])
  expect(names((await undo()).changes)).toEqual(['update Block AQ'])
})

test('an undo leaves alone what others have changed since, and is safe to repeat', async () => {
  const { astra, policy, apply, undo, succeeds, sandbox, addresses } = await withFile()
  policy({
    protection: 'monitoring',
    settings: { securityLevel: 'high', attacks: 7 },
    block: ['203.0.113.7'],
    boosters: [EMBARGO],
  })
  await apply()
  expect(await astra('ip-rules undo --yes')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('firewall undo 1'),
  })
  await succeeds('protection set off --yes --no-sync')
  await succeeds('sites settings --security-level low --no-sync')
  await succeeds('boosters disable Embargo --no-sync')
  const { changes, skipped } = await undo('1')
  expect(names(changes).sort()).toEqual(['remove 203.0.113.7', 'update attackBlock', 'update attacks'])
  expect([skipped.length, addresses(), sandbox.state.boosters.length]).toEqual([3, [], 4])
  expect((await undo('1')).changes).toEqual([])
})

test('an apply that is killed is finished by running it again, and one undo reverses both', async () => {
  const { astra, start, file, exported, apply, plan, undo, succeeds, sandbox, ageLocks } = await withFile()
  const before = await exported()
  file('f.yml', SAMPLE)
  const { child, done } = start('firewall apply f.yml --yes')
  sandbox.intercept = async (request, next) => {
    const reply = await next()
    if (request.method === 'POST' && request.url.includes('boosters')) child.kill('SIGKILL')
    return reply
  }
  await done
  ageLocks()
  sandbox.intercept = undefined
  await apply()
  expect((await plan()).changes).toEqual([])
  expect(sandbox.state.boosters).toHaveLength(3 + 5 * 2)
  expect((await succeeds('firewall undo --yes --no-sync')).stdout).toContain('It finished run 1')
  expect(await exported()).toBe(before)
  expect((await astra('ip-rules history --json')).json.map(({ undoneBy }: any) => undoneBy)).toEqual([null, '3', '3'])
  expect((await undo()).changes).toEqual([])
})

test.each([
  ['the same file', '', []],
  ['an edited file', '# edited', ['203.0.113.1']],
])('after Ctrl-C and an apply of %s, undo reverses only the runs of the same job', async (_, edit, left) => {
  const { astra, file, apply, succeeds, sandbox, addresses } = await withFile()
  const text = `{ version: 1, sites: [{ match: ${SHOP}, trust: 203.0.113.1, feeds: { a: { sources: a.txt } } }] }\n`
  file('f.yml', text)
  file('a.txt', hosts(2))
  const interrupt = new AbortController()
  let posts = 0
  sandbox.intercept = async (request, next) =>
    isRuleWrite(request) && ++posts === 3 ? (interrupt.abort(), 'drop') : next()
  expect((await astra('firewall apply f.yml --yes --concurrency 1', { signal: interrupt.signal })).code).toBe(130)
  // The feed has dropped the rule that the first run made.
  file('a.txt', hosts(2, 1))
  file('f.yml', text + edit)
  await apply('--allow-mass-removal')
  const { stdout, stderr } = await succeeds('firewall undo --yes --no-sync')
  expect(addresses()).toEqual(edit ? [...hosts(1), ...left] : left)
  expect(stdout + stderr).toContain(edit ? 'does not reverse run 1' : 'It finished run 1')
})

test('an apply that fails on one site and cannot read another exits 6', async () => {
  const { astra, policy, sandbox } = await withFile()
  policy({ match: [SHOP, BLOG, 'staging.*'], settings: { securityLevel: 'medium' }, block: ['203.0.113.7'] })
  sandbox.intercept = async (request, next) =>
    request.url.includes('/sites/2/') || /sites\/4"/.test(await request.text()) ? refusal(403) : next()
  const { code, json } = await astra('firewall apply f.yml --yes --json --no-sync')
  expect([code, json.changes.length, json.failed.length]).toEqual([6, 1, 1])
})

test('"default" lets a threshold follow the security level again, unless a later entry gives it a value', async () => {
  const { policy, succeeds, apply, plan, undo, exported } = await withFile()
  await succeeds('sites settings 1 2 --attacks 7 --attack-block 2h --yes --no-sync')
  const before = await exported()
  policy({ match: [SHOP, BLOG], settings: { attacks: 'default' } }, { match: BLOG, settings: { attacks: 7 } })
  expect((await apply()).changes).toMatchObject([
    { site: { id: '1' }, name: 'attacks', from: 7, to: null },
    { site: { id: '1' }, name: 'attackBlock', from: 120, to: null },
  ])
  expect([(await plan()).changes, await exported('-s 1')]).toEqual([[], expect.stringContaining('attacks: default')])
  await undo()
  expect(await exported()).toBe(before)
})

test('a booster whose first attempt arrives late is not duplicated', async () => {
  const { policy, apply, sandbox } = await withFile()
  policy({ match: BLOG, boosters: [EMBARGO] })
  let late: (() => Promise<Response>) | undefined
  sandbox.intercept = async (request, next) => {
    if (request.method !== 'POST') return next()
    if (!late) return ((late = next), refusal(504))
    await late()
    return next()
  }
  await apply()
  expect(sandbox.state.boosters.filter(({ site }) => site === '2')).toHaveLength(1)
})

test('runs in both journal versions can be undone', async () => {
  const { configDir, sandbox, seed, undo, apply, policy, addresses, exported } = await withFile()
  const before = await exported()
  policy({ protection: 'monitoring', settings: { attacks: 7 }, block: ['203.0.113.9'], boosters: [EMBARGO] })
  await apply()
  const { dir } = new Journal(configDir, 'default', sandbox.url)
  writeFileSync(join(dir, '1.ndjson'), readFileSync(join(FIXTURES, 'journal/version-2.ndjson')))
  await undo()
  expect(await exported()).toBe(before)

  const released = join(FIXTURES, 'v1/state/journal/work')
  cpSync(join(released, readdirSync(released)[0]!, '1.ndjson'), join(dir, '9.ndjson'))
  seed('203.0.113.7', { id: '7', note: 'scraper', expiresAt: '2126-01-01T00:00:00+00:00' })
  expect([names((await undo('9')).changes), addresses()]).toEqual([['remove 203.0.113.7'], []])
})

test('boosters with the same name are each restored once, even when the server reuses ids', async () => {
  const { sandbox, policy, exported, apply, undo } = await withFile()
  const { boosters } = sandbox.state
  const [model] = boosters.splice(0)
  for (const [id, name, priority] of [
    ['4', 'B', 2],
    ['5', 'A', 1],
    ['6', 'B', 3],
  ] as const)
    boosters.push({ ...model!, id, name, priority })
  const before = await exported()
  policy({ boosters: [] })
  await apply('--prune --allow-mass-removal')
  expect(await undo()).toMatchObject({ skipped: [] })
  expect(await exported()).toBe(before)
  expect(sandbox.state.boosters.map(({ id, name }) => id + name)).toEqual(['4A', '5B', '6B'])

  // This is the state after an undo that was stopped before it restored the first booster B.
  sandbox.state.boosters.splice(1, 1)
  expect(await undo()).toMatchObject({ changes: [{ action: 'add', to: { priority: 2 } }], skipped: [] })
  expect(await exported()).toBe(before)
})

test('an apply whose journal has lost its first line is undone whole, once it is named', async () => {
  const { astra, policy, apply, exported, stored } = await withFile()
  const before = await exported()
  policy({ protection: 'monitoring', block: ['203.0.113.9'] })
  await apply()
  const path = stored('/1.ndjson')[0]!
  writeFileSync(path, readFileSync(path, 'utf8').slice(40))
  expect(await astra('firewall undo --yes')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('firewall undo 1'),
  })
  // The journal's first line is lost, and only that line says whether this run finished an earlier apply.
  const { code, json } = await astra('firewall undo 1 --yes --json')
  expect([code, json.changes.length]).toEqual([6, 2])
  expect(await exported()).toBe(before)
})
