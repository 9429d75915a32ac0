import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { among, decidingBooster, seedBooster } from '../../support/plugin'
import { openUi } from '../../support/ui'
import { setUp } from './support'

const EDITOR = { site: { id: '2', domain: 'blog.example.com' }, ipAddress: '192.0.2.10', username: 'editor' }
const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000).toISOString()

/** Sets up the blog, with an editor who signs in from 192.0.2.10 and with 40 monitored attacks. */
async function setUpBlog(mode: 'blocking' | 'monitoring' = 'blocking') {
  const user = await setUp()
  const state: any = user.sandbox.state
  state.sites[1].cms = 'wordpress'
  if (mode === 'blocking') await user.astra('protection set blocking -s 2 --no-sync')
  const impactOf = async (line: string) => (await user.astra(`${line} --dry-run --json`)).json.impact
  return { ...user, state, impactOf }
}

test('turning on blocking names whom an existing rule would lock out, and needs consent', async () => {
  const { astra, impactOf, writes } = await setUpBlog('monitoring')
  const line = 'protection set blocking -s 2'
  expect(await impactOf(line)).toEqual({ lockedOut: [], stopped: 40 })
  expect((await astra('ip-rules add 192.0.2.0/24 -s 2 --json')).json.impact).toEqual({ lockedOut: [], stopped: 0 })
  const before = writes().length
  const { code, stderr } = await astra(line)
  expect([code, writes().length]).toEqual([2, before])
  expect(stderr).toMatch(
    /Would have stopped 40 requests\. Would lock out 192\.0\.2\.10, where editor signed in \d days ago\./,
  )
  const { json } = await astra(`${line} --yes --json`)
  expect(json.impact).toEqual({ lockedOut: [{ ...EDITOR, lastLoginAt: expect.any(String) }], stopped: 40 })
  expect((await astra('ip-rules list -s 2 --type trust')).rows).toEqual([])
})

test.each([
  ['ip-rules add 192.0.2.0/24 -s 2', true],
  ['ip-rules add 192.0.2.10 192.0.2.11 -s 2', true],
  ['ip-rules import list.txt -s 2', true],
  ['ip-rules sync list.txt --tag feed -s 2', true],
  ['firewall apply firewall.yml', true],
  ['boosters add --country GB -s 2', true],
  ['boosters add --country GB -s 1 -s 2', true],
  ['boosters add --path /wp-login.php -s 2', true],
  ['boosters add --user-agent Macintosh --method POST -s 2', true],
  ['boosters add --path /xmlrpc.php -s 2', false],
  ['boosters add --country BV -s 2', false],
  ['ip-rules add 192.0.2.128/25 -s 2', false],
  ['ip-rules add 192.0.2.0/24 -s 1', false],
])('%s locks out the editor: %s', async (line, locksOut) => {
  const { dir, impactOf } = await setUpBlog()
  writeFileSync(join(dir, 'list.txt'), '192.0.2.10\n')
  writeFileSync(
    join(dir, 'firewall.yml'),
    'version: 1\nsites:\n  - match: blog.example.com\n    block: [192.0.2.0/28]\n',
  )
  expect((await impactOf(line)).lockedOut).toMatchObject(locksOut ? [EDITOR] : [])
})

test.each([
  ['a condition', { in: [{ var: 'ip.address' }, ['45.0.0.2']] }, ['45.0.0.2']],
  ['a negated condition', { '!': { in: [{ var: 'ip.address' }, ['45.0.0.2']] } }, ['45.0.0.1', '45.0.0.3']],
])('logins that differ only by an address that %s names are judged separately', async (_, rule, lockedOut) => {
  const { dir, state, impactOf } = await setUpBlog()
  const login = state.logins.find(({ site, success }: any) => site === '2' && success)
  state.logins.splice(0, Infinity, ...[1, 2, 3].map((n) => ({ ...login, id: `${n}`, ipAddress: `45.0.0.${n}` })))
  const sites = [{ match: 'blog.example.com', boosters: [{ name: 'Named', action: 'block', rule }] }]
  writeFileSync(join(dir, 'firewall.yml'), JSON.stringify({ version: 1, sites }))
  const impact = await impactOf('firewall apply firewall.yml')
  expect(impact.lockedOut.map(({ ipAddress }: any) => ipAddress).sort()).toEqual(lockedOut)
})

test("a site in a folder is judged on that folder's sign-in page", async () => {
  const { state, impactOf } = await setUpBlog()
  const line = 'boosters add --path /news/wp-login.php -s 2'
  expect((await impactOf(line)).lockedOut).toEqual([])
  state.sites[1].url = 'https://blog.example.com/news/'
  expect((await impactOf(line)).lockedOut).toMatchObject([EDITOR])
})

test.each(['ip-rules import list.txt -s 2', 'firewall apply firewall.yml'])(
  'with --yes, %s says each thing once',
  async (line) => {
    const { astra, dir } = await setUpBlog()
    writeFileSync(join(dir, 'list.txt'), '192.0.2.0/28\n10.0.0.1\n')
    const entry = '{ match: blog.example.com, block: [192.0.2.0/28, 10.0.0.1] }'
    writeFileSync(join(dir, 'firewall.yml'), `version: 1\nsites: [${entry}]\n`)
    const { stdout, stderr } = await astra(`${line} --yes --no-sync`)
    const parts = ['+ block 192.0.2.0/28', 'lock out 192.0.2.10', '10.0.0.1', 'to add']
    expect(parts.map((part) => (stdout + stderr).split(part).length - 1)).toEqual([1, 1, 1, 0])
  },
)

test('a plan and its pull-request report name the lock-out, with the user name as plain text', async () => {
  const { astra, dir, state } = await setUpBlog('monitoring')
  for (const login of state.logins) login.username = '<b>ed</b>'
  const entry = '{ match: blog.example.com, protection: blocking, block: [192.0.2.0/28] }'
  writeFileSync(join(dir, 'firewall.yml'), `version: 1\nsites: [${entry}]\n`)
  const { json } = await astra('firewall plan firewall.yml --report markdown=plan.md --out plan.json --json')
  expect(json.impact).toMatchObject({ lockedOut: [{ ipAddress: '192.0.2.10' }], stopped: 40 })
  const report = readFileSync(join(dir, 'plan.md'), 'utf8')
  expect(report).toMatch(/Who is affected\s+- Would have stopped 40 requests\. Would lock out /)
  expect(report).not.toContain('<b>')
  expect((await astra('firewall apply --plan plan.json --dry-run --json')).json.impact).toEqual(json.impact)
})

test('lifting trust can lock out too, by a removal or by an undo', async () => {
  const { astra, impactOf } = await setUpBlog()
  await astra('ip-rules add 192.0.2.0/24 -s 2 --yes')
  await astra('ip-rules add 192.0.2.10 --type trust -s 2')
  for (const line of ['ip-rules remove 192.0.2.10 -s 2', 'firewall undo'])
    expect((await impactOf(line)).lockedOut).toMatchObject([EDITOR])
})

test('old, failed and whitelisted logins lock nobody out, even if the server ignores filters', async () => {
  const { astra, sandbox } = await setUp({ quirks: { ignoreFilters: true } })
  const state: any = sandbox.state
  const login = { site: '1', username: 'a', success: true, blocked: false, loggedAt: daysAgo(29) }
  state.logins.push(
    { ...login, id: '101', ipAddress: '203.0.113.201', loggedAt: daysAgo(31) },
    { ...login, id: '102', ipAddress: '203.0.113.202', success: false },
    { ...login, id: '103', ipAddress: '203.0.113.203' },
    { ...login, id: '104', ipAddress: '203.0.113.204', site: '2' },
    { ...login, id: '105', ipAddress: '::ffff:203.0.113.205' },
  )
  state.sites[0].settings.astraWhitelist = ['203.0.113.203']
  const { impact } = (await astra('ip-rules add 203.0.113.192/26 -s 1 --dry-run --json')).json
  expect(impact.lockedOut).toMatchObject([{ ipAddress: '203.0.113.205' }])
})

test('one exact address, and a change that blocks no more, read no traffic', async () => {
  const { astra, sandbox } = await setUpBlog()
  const before = sandbox.requests.length
  for (const line of ['ip-rules add 192.0.2.10 -s 1 -s 2 --yes', 'ip-rules add 192.0.2.0/24 --type trust -s 2 --yes'])
    expect((await astra(`${line} --json`)).json).not.toHaveProperty('impact')
  expect(sandbox.requests.slice(before).filter(({ path }) => /logins|threats/.test(path))).toEqual([])
})

test.each(['logins', 'boosters'])(
  'if the %s cannot be read, the impact is unknown and the change goes on',
  async (noun) => {
    const { astra, sandbox } = await setUpBlog()
    sandbox.intercept = async (request, next) =>
      request.url.includes(`/${noun}`) ? Response.json({ detail: 'No' }, { status: 403 }) : next()
    const { code, json, stderr } = await astra('ip-rules add 192.0.2.0/24 -s 2 --json')
    expect([code, json.add.length, json.impact.lockedOut]).toEqual([0, 1, null])
    expect(stderr).toContain('The impact is unknown')
  },
)

test('a login without its country is not taken to be safe from a country block', async () => {
  const { state, impactOf } = await setUpBlog()
  for (const login of state.logins) login.country = null
  expect((await impactOf('boosters add --country BV -s 2')).lockedOut).toBeNull()
})

test('the interface asks before a lock-out', async () => {
  const { see, press, writes } = await openUi('/waf/1/boosters', {
    before({ sandbox }) {
      const state: any = sandbox.state
      state.ipRules.shift()
      seedBooster(state, among('ip.country', 'GB'), { data: { ip: { country: '' } }, status: false, priority: 0 })
    },
  })
  await see('Seed')
  await press('t')
  await see(/Would lock out 192\.0\.2\.10[^]*This locks out editor/)
  expect(writes()).toEqual([])
})

test('lock-outs agree with a separate model of the plugin', async () => {
  const { state, impactOf } = await setUpBlog('monitoring')
  const users = [1, 2, 130, 131].map((host, index) => ({
    address: `192.0.2.${host}`,
    country: index % 2 ? 'GB' : 'FR',
  }))
  const loggedAt = daysAgo(1)
  state.logins.splice(
    0,
    Infinity,
    ...users.map(({ address, country }, index) => ({
      id: `${index + 1}`,
      site: '2',
      ipAddress: address,
      country,
      userAgent: 'Firefox',
      success: true,
      loggedAt,
    })),
  )
  const ranges = { '192.0.2.0/24': [0, 1, 2, 3], '192.0.2.0/25': [0, 1], '192.0.2.130': [2], '192.0.2.2/31': [1] }
  const action = fc.constantFrom('block', 'trust')
  const rule = fc.record({
    type: action,
    ipAddress: fc.constantFrom(...Object.keys(ranges)),
    expiresAt: fc.constantFrom(null, null, loggedAt),
  })
  const condition = fc.constantFrom(among('ip.country', 'GB'), among('ip.address', '192.0.2.1', '192.0.2.131'), {
    '!': among('ip.country', 'GB'),
  })
  const booster = fc.record({ condition, action, status: fc.boolean() })
  await fc.assert(
    fc.asyncProperty(fc.array(rule, { maxLength: 3 }), fc.array(booster, { maxLength: 3 }), async (rules, boosters) => {
      state.ipRules.splice(0, Infinity, ...rules.map((fields, index) => ({ ...fields, id: `${index + 1}`, site: '2' })))
      state.boosters.length = 0
      boosters.forEach(({ condition, ...fields }, priority) =>
        seedBooster(state, condition, { ...fields, priority, site: '2', data: { ip: { address: '', country: '' } } }),
      )
      const expected = users.filter((user, index) => {
        const types = rules
          .filter((one) => !one.expiresAt && (ranges as any)[one.ipAddress].includes(index))
          .map(({ type }) => type)
        return types.length > 0 ? !types.includes('trust') : decidingBooster(state.boosters, user)?.action === 'block'
      })
      const { lockedOut } = await impactOf('protection set blocking -s 2')
      expect(lockedOut.map(({ ipAddress }: any) => ipAddress).sort()).toEqual(
        expected.map(({ address }) => address).sort(),
      )
    }),
    { seed: 25, numRuns: 40 },
  )
})

test('ip-rules check suggests an expiring trust rule, on the site that saw the visitor', async () => {
  const { astra, state } = await setUpBlog()
  await astra('ip-rules add 203.0.113.222 --all-sites --yes --no-sync')
  const suggest = async () => (await astra('ip-rules check 203.0.113.222')).stdout.trim().split('\n').at(-1)?.trim()
  expect(await suggest()).toBe('astra ip-rules add 203.0.113.222 --type trust --expires 1d --site SITE')
  state.logins.push({ id: '100', site: '2', ipAddress: '203.0.113.222', success: true, loggedAt: daysAgo(1) })
  expect(await suggest()).toBe('astra ip-rules add 203.0.113.222 --type trust --expires 1d --site blog.example.com')
})
