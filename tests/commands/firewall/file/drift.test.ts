// Tests the drift that `firewall plan --check` detects, and how export and restore handle that drift.
import { expect, test } from 'vitest'
import { hosts } from '../ip-rules/support'
import { names, SHOP, withFile } from './support'

const BLOG = 'blog.example.com'

test.each([
  ['trust', '0.0.0.0/0'],
  ['block', '104.16.0.0/13'],
  ['block', '198.51.100.7/24'],
])('a %s rule for %s is an extra, and a restore removes it', async (type, address) => {
  const { astra, file, exported, apply, seed, addresses } = await withFile()
  file('f.yml', await exported())
  seed(address, { type })
  const { code, json } = await astra('firewall plan f.yml --check --json')
  expect([code, names(json.extras)]).toEqual([1, [`remove ${address}`]])
  await apply('--prune --allow-mass-removal')
  expect(addresses()).toEqual([])
})

test('an exported rule in a held-back range shows no drift until that rule is removed', async () => {
  const { astra, file, exported, plan, seed, sandbox } = await withFile()
  seed('0.0.0.0/0', { type: 'trust' })
  file('f.yml', await exported())
  expect(await plan('--check')).toMatchObject({ changes: [], extras: [], held: [] })
  sandbox.state.ipRules.length = 0
  expect(await astra('firewall plan f.yml --check --json')).toMatchObject({
    code: 1,
    json: { changes: [], held: [{ ipAddress: '0.0.0.0/0' }] },
  })
})

test('an unknown tag is drift until the file lists it, and --prune leaves its rules', async () => {
  const { astra, file, exported, policy, apply, plan, seed, addresses } = await withFile()
  for (const address of hosts(2)) seed(address, { note: '[temp] for now' })
  seed('203.0.113.9', { note: '[gone]', expiresAt: '2020-01-01T00:00:00+00:00' })
  for (const entry of [{ block: [] }, { feeds: {} }]) {
    policy(entry)
    const { code, stdout } = await astra('firewall plan f.yml --check --prune')
    expect([code, stdout]).toEqual([1, expect.stringMatching(/\[temp\] +2 rules +on shop/)])
  }
  expect((await apply('--prune')).unknownTags).toEqual([{ site: { id: '1', domain: SHOP }, tag: 'temp', count: 2 }])
  expect(addresses()).toHaveLength(3)
  const text = await exported()
  expect(text).toContain('externalTags:\n  - temp\n')
  file('f.yml', text)
  expect((await plan('--check')).unknownTags).toEqual([])
})

test("a feed's held-back entry is not drift", async () => {
  const { file, policy, plan } = await withFile()
  policy({ feeds: { a: { sources: file('a.txt', '10.0.0.0/8') } } })
  expect((await plan('--check')).held).toMatchObject([{ ipAddress: '10.0.0.0/8', feed: 'a' }])
})

test('a site in an unknown state, or with a rule of an unknown type, exits 6', async () => {
  const { astra, policy, seed, sandbox } = await withFile()
  policy({ match: '*', block: [] })
  const blog = sandbox.state.sites.find(({ id }) => id === '2')!
  Object.assign(blog, { state: 'suspended' })
  for (const command of ['plan f.yml --check', 'plan f.yml -s 2', 'apply f.yml --yes', 'export', 'export -s 2'])
    expect(await astra(`firewall ${command}`)).toMatchObject({ code: 6, stderr: expect.stringContaining('suspended') })
  blog.state = 'connected'
  const { id } = seed('203.0.113.1', { type: 'allow' })
  expect(await astra('firewall plan f.yml --check')).toMatchObject({ code: 6, stderr: expect.stringContaining(id) })
})

test("without priorities, the file's order is each site's order, reached with few changes", async () => {
  const { policy, apply, plan, sandbox } = await withFile()
  const order = () =>
    sandbox.state.boosters
      .filter(({ site }) => site === '2')
      .sort((a, b) => a.priority - b.priority)
      .map(({ name }) => name)
      .join('')
  for (const [wanted, changes] of [
    ['ABCD', 4],
    ['DABC', 1],
    ['ABCD', 1],
    ['AEBCD', 2],
    ['DCBEA', 4],
  ] as const) {
    policy({ match: BLOG, boosters: [...wanted].map((name) => ({ name, action: 'block', paths: `/${name}` })) })
    expect([(await apply()).changes.length, order()]).toEqual([changes, wanted])
    expect((await plan('--check')).changes).toEqual([])
  }
})

test('pruning most boosters is a mass removal', async () => {
  const { astra, policy, writes } = await withFile()
  policy({ boosters: [] })
  const { code, stderr } = await astra('firewall apply f.yml --prune --yes')
  expect([code, stderr, writes()]).toEqual([2, expect.stringContaining('3 of the 3 boosters'), []])
})

test.each([
  ['blgo.example.com', 'monitoring'],
  ['blog.exmple.com', 'monitoring'],
  ['blogg.*', 'monitoring'],
  ['gone.example.com', 'off'],
])('with a match for %s, the blog is left %s by an entry for every site', async (match, level) => {
  const { astra, policy, succeeds } = await withFile()
  policy({ match: '*', protection: 'off' }, { match, protection: 'blocking' })
  expect((await astra('firewall apply f.yml --yes --no-sync')).code).toBe(4)
  const { json } = await succeeds('protection status -s 1 -s 2 --json')
  expect(json.map(({ protection }: any) => protection)).toEqual(['off', level])
})

test('a deleted site does not stop the others from being restored', async () => {
  const { astra, file, exported, apply, seed, addresses, sandbox } = await withFile()
  seed('203.0.113.7')
  file('f.yml', await exported())
  sandbox.state.sites = sandbox.state.sites.filter(({ domain }) => domain !== BLOG)
  expect((await astra('firewall plan f.yml --check')).code).toBe(4)
  sandbox.state.ipRules.length = 0
  expect(await astra('firewall plan f.yml --json')).toMatchObject({ code: 4, json: { changes: [{ action: 'add' }] } })
  expect(await astra('firewall apply f.yml --yes')).toMatchObject({ code: 4, stderr: expect.stringContaining(BLOG) })
  expect(addresses()).toEqual(['203.0.113.7'])
  for (const sites of [SHOP, "'*'"]) {
    sandbox.state.ipRules.length = 0
    expect((await apply(`--site ${sites}`)).unmatched).toEqual([BLOG])
    expect(addresses()).toEqual(['203.0.113.7'])
  }
})

test.each([
  ['an unknown action', { action: 'challenge' }, 6],
  ['no status', { status: null }, 6],
  ['two operators', { jsonLogicFormat: { rule: { a: 1, b: 2 }, data: {} } }, 1],
  ['a list as its rule', { jsonLogicFormat: { rule: [], data: {} } }, 1],
])('a booster with %s is left out of an export by name, and is never reported as clean', async (_, fields, code) => {
  const { astra, file, succeeds, sandbox } = await withFile()
  Object.assign(sandbox.state.boosters[1]!, fields)
  const { stdout, stderr } = await succeeds('firewall export')
  expect([stdout, stderr]).toEqual([
    expect.stringContaining('Payment callbacks'),
    expect.stringContaining('"Block AQ" is left out'),
  ])
  expect((await astra(`firewall plan ${file('f.yml', stdout)} --check`)).code).toBe(code)
})

test('400 extras are folded, and the widest is still shown', async () => {
  const { policy, plan, succeeds, seed } = await withFile()
  for (const address of [...hosts(399), '2400:cb00::/32']) seed(address)
  policy({ block: ['203.0.113.7'] })
  const { stdout } = await succeeds('firewall plan f.yml')
  expect(stdout).toMatch(/\+ block 203\.0\.113\.7[^]*2400:cb00::\/32[^]*and 390 more +block rules/)
  expect([stdout.split('\n').length < 25, (await plan()).extras.length]).toEqual([true, 400])
})
