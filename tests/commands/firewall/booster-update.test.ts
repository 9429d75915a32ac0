import fc from 'fast-check'
import { expect, test } from 'vitest'
import { buildRule, extractConditions, describeRule } from '../../../src/core/firewall/booster-logic'
import { setUp } from './support'

const ruleOf = (booster: any) => describeRule(booster.jsonLogicFormat.rule)

test('adds a country in place and pushes, and a second run changes nothing', async () => {
  const { astra, sandbox, writes } = await setUp()
  const line = "boosters update 'Block AQ' -s 1 --add --country BV"
  expect((await astra(`${line} --dry-run`)).stdout).toMatch(/Condition: country is Antarctica.* → .*Bouvet/)
  expect((await astra(`${line} --json`)).json).toMatchObject({ id: '2', name: 'Block AQ', priority: 2, fault: null })
  expect(sandbox.state.boosters).toHaveLength(3)
  expect(sandbox.state.boosters[1].jsonLogicFormat).toMatchObject({
    rule: { in: [{ var: 'ip.country' }, ['AQ', 'BV']] },
  })
  expect((await astra(line)).stdout).toContain('needs no change')
  expect(writes().map(({ path }) => path)).toEqual(['/api/waf/boosters/2', '/api/waf/sites/1/sync'])
})

test.each([
  ['--path /pay/v2', 'address is 192.0.2.80 and path is /pay/v2'],
  ['--add --path /pay/v2', 'address is 192.0.2.80 and path is one of /pay/notify, /pay/v2'],
  ['--method post', 'address is 192.0.2.80 and path is /pay/notify and method is POST'],
  ['--without path', 'address is 192.0.2.80'],
  ['--name Payments --priority 9', 'address is 192.0.2.80 and path is /pay/notify'],
])('%s keeps the other conditions', async (flags, rule) => {
  const { astra } = await setUp()
  const { json } = await astra(`boosters update 1 -s 1 ${flags} --no-sync --json`)
  expect([ruleOf(json), json.action, json.fault]).toEqual([rule, 'trust', null])
})

test.each([
  ['2', 'Nothing was given'],
  ['2 --remove --country AQ', '--without country'],
  ['2 --without country', 'no condition'],
  ['2 --add --path /a', 'has no path condition'],
  ['2 --add --remove --country BV', 'cannot be used with'],
  ['2 --country BV --without country', 'both set and dropped'],
  ["2 --name 'block xml-rpc'", 'already'],
  ["2 --name ' '", 'empty'],
  ['2 --ip 104.16.0.1', 'Cloudflare'],
  ['2 --without country --method GET', 'block ordinary visitors'],
])('refuses %s', async (flags, cause) => {
  const { astra, writes } = await setUp()
  expect(await astra(`boosters update -s 1 ${flags}`)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(cause),
  })
  expect(writes()).toEqual([])
})

test('changing trust to block is refused for a held-back address', async () => {
  const { astra } = await setUp()
  expect((await astra('boosters update 1 -s 1 --ip 104.16.0.1 --no-sync')).code).toBe(0)
  expect((await astra('boosters update 1 -s 1 --action block')).stderr).toContain('Cloudflare')
  expect((await astra('boosters update 1 -s 1 --action block --allow-held 104.16.0.1 --no-sync')).code).toBe(0)
})

test('a condition that flags cannot express is never rewritten, and its booster can still be renamed', async () => {
  const { astra, sandbox } = await setUp()
  const logic = { rule: { '!=': [{ var: 'ip.country' }, 'NO'] }, data: { ip: { country: '' } } }
  sandbox.state.boosters[1].jsonLogicFormat = logic
  expect((await astra('boosters update 2 -s 1 --add --country BV')).stderr).toContain('cannot be expressed with flags')
  expect((await astra('boosters update 2 -s 1 --name Abroad --no-sync')).code).toBe(0)
  expect(sandbox.state.boosters[1]).toMatchObject({ name: 'Abroad', jsonLogicFormat: logic })
})

test('a rename that the server ignores is not reported as done', async () => {
  const { astra, sandbox } = await setUp()
  sandbox.intercept = async (request, next) =>
    request.method === 'PATCH' ? Response.json(sandbox.state.boosters[1]) : next()
  expect((await astra('boosters update 2 -s 1 --name Embargo')).code).toBe(6)
})

test("on a fleet, each site's booster keeps its own values", async () => {
  const { astra } = await setUp()
  await astra("boosters add --country HM,BV --name 'Block AQ' -s 2 --no-sync")
  await astra("boosters update 'Block AQ' --all-sites --add --country TF,BV --yes --no-sync")
  const { json } = await astra("boosters update 'Block AQ' -s 1 -s 2 --remove --country BV --yes --no-sync --json")
  expect(json.changed.map((one: any) => one.jsonLogicFormat.rule.in[1])).toEqual([
    ['AQ', 'TF'],
    ['HM', 'TF'],
  ])
})

test('adding under a name that is taken points to update', async () => {
  const { astra } = await setUp()
  expect((await astra("boosters add -s 1 --country BV --name 'Block AQ' --dry-run")).stderr).toContain(
    'astra boosters update 2',
  )
})

test.each(['add', 'update 2'])('%s refuses a path with a wildcard', async (command) => {
  const { astra, writes } = await setUp()
  const { code, stderr } = await astra(`boosters ${command} -s 1 --path '/admin/*' --no-sync`)
  expect([code, stderr, writes()]).toEqual([2, expect.stringContaining('would not work as a wildcard'), []])
})

test('the conditions of any rule built from flags can be parsed back', () => {
  const some = (...values: string[]) => fc.subarray(values, { minLength: 1 })
  const conditions = fc.record(
    {
      'ip.country': some('AQ', 'BV'),
      'ip.address': some('192.0.2.1', '2001:db8::1'),
      'request.uriPath': some('/', '/a', '/a/', '/a/b'),
      'request.method': some('GET', 'POST'),
      'request.userAgent': some('curl', 'sqlmap'),
    },
    { requiredKeys: [] },
  )
  const isReadBack = (given: object) => expect(extractConditions(buildRule(given))).toEqual({ ...given })
  fc.assert(
    fc.property(
      conditions.filter((given) => Object.keys(given).length > 0),
      (given) => void isReadBack(given),
    ),
    { seed: 1 },
  )
})
