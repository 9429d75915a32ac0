// Tests what can go wrong between a plan and its last write, and input that is easy to misread.
import { http, HttpResponse } from 'msw'
import { describe, expect, test } from 'vitest'
import { setUp } from '../../../support/cli'
import { serveHandlers } from '../../../support/server'
import { hosts, inDays, isRuleWrite, refusal, withRules } from './support'

const list = (...lines: string[]) => ({ stdin: lines.join('\n') })
const SYNC = 'ip-rules sync - --tag feed --yes --allow-mass-removal'

describe('a removal', () => {
  test.each([1, 12])('keeps a rule that a colleague took over while the additions ran, among %i', async (count) => {
    const { astra, sandbox, seed, addresses } = await withRules()
    const [kept] = hosts(count).map((address) => seed(address, { note: '[feed]' }))
    sandbox.intercept = (request, next) => {
      if (isRuleWrite(request)) kept.note = 'Keep: incident 7'
      return next()
    }
    const { code, json } = await astra(`${SYNC} --json`, list('192.0.2.9'))
    expect([code, addresses()]).toEqual([7, ['192.0.2.9', kept.ipAddress]])
    expect(json.failed).toMatchObject([{ id: kept.id, reason: expect.stringContaining('changed since the plan') }])
  })

  test.each([
    ['a web page', () => new Response('<h1>Not Found</h1>', { status: 404 })],
    ['JSON', () => refusal(404, 'Not Found')],
  ])('is not done when its path answers 404 with %s', async (_, reply) => {
    const { astra, sandbox, seed, addresses } = await withRules()
    seed('192.0.2.1')
    sandbox.intercept = async (request, next) => (/ip-rules\/\d/.test(request.url) ? reply() : next())
    const { code, stdout } = await astra('ip-rules remove 192.0.2.1 --yes')
    expect(code).toBeGreaterThan(0)
    expect(stdout).not.toMatch(/removed/i)
    expect(addresses()).toEqual(['192.0.2.1'])
  })

  test('waits when a quota refuses the additions', async () => {
    const { astra, sandbox, seed, addresses } = await withRules()
    seed('192.0.2.1', { note: '[feed]' })
    sandbox.intercept = async (request, next) =>
      isRuleWrite(request) ? refusal(422, 'Your plan has reached its limit of addresses.') : next()
    expect((await astra(SYNC, list('192.0.2.9'))).code).toBeGreaterThan(0)
    expect(addresses()).toEqual(['192.0.2.1'])
  })

  test('of an address that is both blocked and trusted has to say which', async () => {
    const { astra, seed, rules } = await withRules()
    const [block, trust] = ['block', 'trust'].map((type) => seed('192.0.2.1', { type }))
    const { code, stderr } = await astra('ip-rules remove 192.0.2.1 --yes')
    expect([code, rules().length]).toEqual([4, 2])
    expect(stderr).toContain(`${block.id} (block)`)
    await astra('ip-rules remove 192.0.2.1 --type block --yes')
    expect(rules()).toEqual([trust])
  })
})

test('a rule that the server stored without its expiry is removed again', async () => {
  const { astra, sandbox, rules } = await withRules()
  sandbox.intercept = async (request, next) => {
    const reply = await next()
    if (!isRuleWrite(request)) return reply
    rules()[0].expiresAt = undefined
    return Response.json({ ...(await reply.json()), expiresAt: null }, { status: 201 })
  }
  const { code, stderr } = await astra('ip-rules add 192.0.2.1 --expires 1d')
  expect(code).toBe(6)
  expect(stderr).toContain('was made, but the server did not keep its expiry. It has been removed again.')
  expect([rules(), (await astra('ip-rules undo --yes')).stderr]).toEqual([
    [],
    expect.stringContaining('no run to undo'),
  ])
})

describe('a warning', () => {
  test.each([
    ['ip-rules import - --yes', [{ note: '[drop]' }], 'belongs to a feed'],
    ['ip-rules import - --yes', [{ expiresAt: inDays(1) }], 'expires much sooner'],
    [`${SYNC} --expires 7d`, [{ note: '[feed]' }], 'never expires'],
  ])('follows %s when the rule that is there is %j', async (command, seeds, text) => {
    const { astra, seed, ruleWrites } = await withRules()
    for (const fields of seeds) seed('192.0.2.1', fields)
    const { code, stderr } = await astra(command, list('192.0.2.1'))
    expect([code, ruleWrites()]).toEqual([0, []])
    expect(stderr).toContain(`for 192.0.2.1 on shop.example.com ${text}`)
  })

  test('does not follow an import that is only run again', async () => {
    const { astra, seed } = await withRules()
    seed('192.0.2.1', { expiresAt: inDays(6) })
    expect((await astra('ip-rules import - --yes --expires 7d', list('192.0.2.1'))).stderr).not.toContain('192.0.2.1')
  })

  test('says that the rule for a skipped line may be removed', async () => {
    const { astra, seed } = await withRules()
    seed('192.0.2.1', { note: '[feed]' })
    const { stderr } = await astra(`${SYNC} --skip-invalid`, list('192.0.2.1x', '192.0.2.2'))
    expect(stderr).toContain('A skipped line counts as removed')
  })

  test('counts the rules that came without a site, and check cannot tell', async () => {
    const { astra, sandbox, seed } = await withRules()
    seed('192.0.2.1')
    sandbox.intercept = async (request, next) => {
      if (!request.url.includes('ip-rules')) return next()
      const body = JSON.stringify(await (await next()).json(), (key, value) => (key === 'site' ? undefined : value))
      return Response.json(JSON.parse(body))
    }
    for (const command of ['export', 'import - --dry-run'])
      expect((await astra(`ip-rules ${command}`, list('192.0.2.1'))).stderr).toContain('1 rule listed for shop')
    const { code, json } = await astra('ip-rules check 192.0.2.1 --site 1 --json')
    expect([code, json.sites[0].verdict]).toEqual([6, 'unknown'])
  })
})

test('check shows the rules inside a network', async () => {
  const { astra, seed } = await withRules()
  const { id } = seed('192.0.2.7')
  const { json } = await astra('ip-rules check 192.0.2.0/24 --site 1 --json')
  expect(json.sites).toMatchObject([{ verdict: 'partly', rules: [{ id }] }])
})

test("a downloaded note cannot give a rule a sync's tag", async () => {
  const { astra, rules } = await withRules()
  const { url } = await serveHandlers(http.get('*/feed', () => HttpResponse.text('ip,note\n192.0.2.1,[drop] spam')))
  await astra(`ip-rules import ${url}/feed --yes`)
  expect(rules()).toMatchObject([{ note: '(drop) spam' }])
})

test.each([
  ['add -', '192.0.2.1 192.0.2.2', 'more than one address'],
  ['remove - --yes', '192.0.2.1,192.0.2.2', 'more than one address'],
  ['import - --yes', '192.0.2.0 255.255.255.0', 'need a slash'],
  ['import - --yes', '192.0.2.0 0.0.0.255', 'need a slash'],
  ['import - --yes', '[{"ip":null}]', 'its address is empty'],
  ['import - --yes', '[\n"192.0.2.1"\n"192.0.2.2"\n]', 'valid JSON (line 3)'],
])('%s refuses %j', async (command, stdin, text) => {
  const { astra, ruleWrites } = await withRules()
  const { code, stderr } = await astra(`ip-rules ${command}`, { stdin })
  expect([code, ruleWrites()]).toEqual([2, []])
  expect(stderr).toContain(text)
})

test('a rule that slips between two pages is still removed by a sync', async () => {
  const { astra, sandbox } = await setUp({ quirks: { pageCap: 2 } })
  const { ipRules } = sandbox.state
  ipRules.length = 0
  const sync = (last: number) => {
    const stdin = Array.from({ length: last }, (_, at) => `203.0.113.${2 * at + 1}`).join('\n')
    return astra('ip-rules sync - -s 1 --tag feed --yes', { stdin })
  }
  expect((await sync(4)).code).toBe(0)
  // The list is sorted newest first, so the third row is the rule that the sync must remove.
  const order = ['203.0.113.1', '203.0.113.9', '203.0.113.7', '203.0.113.3', '203.0.113.5']
  ipRules.push({ ...ipRules[0]!, id: '9001', ipAddress: '203.0.113.9', note: 'By hand' })
  for (const rule of ipRules) rule.createdAt = new Date(1e12 - order.indexOf(rule.ipAddress) * 1000).toISOString()
  let hasSlipped = false
  sandbox.intercept = async (request, next) => {
    if (!hasSlipped && request.url.includes('page=')) {
      hasSlipped = true
      Object.assign(ipRules.at(-1)!, { id: '9002', createdAt: new Date(0).toISOString() })
    }
    return next()
  }
  expect((await sync(3)).code).toBe(0)
  expect(ipRules.map(({ ipAddress }) => ipAddress)).not.toContain('203.0.113.7')
})
