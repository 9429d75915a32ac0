import { describe, expect, test } from 'vitest'
import { routes } from '../../src/api/wire'
import { rule, serve } from './support'

const RULES = '/api/waf/ip-rules'

test('every route of the client is served', async () => {
  const { as } = await serve()
  const missing = []
  for (const [name, { method, path }] of Object.entries(routes)) {
    const { status, said } = await as('admin')(method, path.replace('{id}', '999'), method === 'GET' ? undefined : {})
    if (status >= 500 || /No route found/.test(said)) missing.push(name)
  }
  expect(missing).toEqual([])
})

describe('paging', () => {
  test('gives 30 rows by default, caps at 100, and only counts at 0', async () => {
    const { call } = await serve({ extraIpRules: 244 })
    const sizes = []
    for (const query of ['', 'itemsPerPage=500', 'itemsPerPage=0', 'itemsPerPage=100&page=3', 'pagination=false']) {
      const { ids, total } = await call('GET', `${RULES}?${query}`)
      sizes.push([ids.length, total])
    }
    expect(sizes).toEqual([30, 100, 0, 50, 250].map((size) => [size, 250]))
  })

  test('links are root-relative, and absent without pagination', async () => {
    const { call } = await serve({ extraIpRules: 40 })
    expect((await call('GET', `${RULES}?site=1`)).json['hydra:view']['hydra:next']).toBe(`${RULES}?site=1&page=2`)
    expect((await call('GET', `${RULES}?page=2`)).json['hydra:view']).not.toHaveProperty('hydra:next')
    expect((await call('GET', `${RULES}?pagination=false`)).json).not.toHaveProperty('hydra:view')
  })

  test('partial pagination has a next page and no total', async () => {
    const { call } = await serve({ extraIpRules: 40, quirks: { partialPagination: true } })
    const { json, total } = await call('GET', RULES)
    expect([total, json['hydra:view']['hydra:next']]).toEqual([undefined, `${RULES}?page=2`])
  })

  test('an unstable order loses rows that tie, until they are ordered by id', async () => {
    const { call } = await serve({ extraIpRules: 114, quirks: { unstableOrder: true } })
    const distinct = async (order: string) => {
      const pages = await Promise.all([1, 2, 3, 4].map((page) => call('GET', `${RULES}?${order}=desc&page=${page}`)))
      return new Set(pages.flatMap(({ ids }) => ids)).size
    }
    expect(await distinct('order[createdAt]')).toBeLessThan(120)
    expect(await distinct('order[id]')).toBe(120)
  })
})

test.each([
  ['site=2', ['6']],
  ['site=/api/waf/sites/2', ['6']],
  ['site=blog', ['1', '2', '3', '4', '5', '6']],
  ['website=2', ['1', '2', '3', '4', '5', '6']],
  ['type=trusted', []],
  ['ipAddress=98.51.100.2', ['2', '6']],
  ['type=block&type=trust', ['1']],
  ['site=1&type[]=block&type[]=trust', ['1', '2', '3', '4', '5']],
])('the filter %s gives %j', async (query, ids) => {
  const { call } = await serve()
  expect((await call('GET', `${RULES}?${query}`)).ids).toEqual(ids)
})

describe('writes', () => {
  test('PATCH ignores unknown fields, and a null field is absent', async () => {
    const { call } = await serve()
    const { status, json } = await call('PATCH', `${RULES}/1`, { comment: 'x', note: null })
    expect(status).toBe(200)
    expect(Object.keys(json).filter((key) => ['comment', 'note'].includes(key))).toEqual([])
  })

  test('bad bodies are refused and change nothing', async () => {
    const { call, sandbox } = await serve()
    const before = structuredClone(sandbox.state)
    const replies = [
      await call('POST', '/api/waf/sites/1/sync'),
      await call('PATCH', `${RULES}/1`, { note: 'x' }, { 'content-type': 'application/json' }),
      await call('POST', RULES, { ...rule('192.0.2.1'), site: '1' }),
      await call('POST', RULES, rule('192.0.2.1/33')),
    ]
    expect(replies.map(({ status }) => status)).toEqual([400, 415, 400, 422])
    expect(replies[3].json.violations[0].propertyPath).toBe('ipAddress')
    expect(sandbox.state).toEqual(before)
  })

  test('DELETE answers 204, then 404, and the id is never given again', async () => {
    const { call } = await serve()
    expect((await call('DELETE', `${RULES}/6`)).status).toBe(204)
    expect(await call('DELETE', `${RULES}/6`)).toMatchObject({ status: 404, said: 'Not Found' })
    expect((await call('POST', RULES, rule('192.0.2.1'))).json.id).toBe('7')
  })

  test('a duplicate rule is refused only under the quirk', async () => {
    const { call, sandbox } = await serve()
    expect((await call('POST', RULES, rule('198.51.100.23'))).status).toBe(201)
    sandbox.quirks.uniqueIpRules = true
    expect((await call('POST', RULES, rule('198.51.100.23'))).status).toBe(422)
  })

  test('an issue moves only along its transitions', async () => {
    const { call } = await serve()
    const move = (state: string) => call('PATCH', '/api/vapt/issues/41/state', { state })
    expect((await move('reject_fix')).status).toBe(422)
    expect((await move('under_review')).status).toBe(400)
    expect((await move('wait_for_review')).json.status).toBe('under_review')
    expect((await move('reject_fix')).json.status).toBe('unsolved')
  })

  test('a dropped connection can follow a committed write', async () => {
    const { call, sandbox } = await serve()
    sandbox.intercept = async (_, next) => (await next(), 'drop')
    await expect(call('POST', RULES, rule('192.0.2.1'))).rejects.toThrow('fetch failed')
    expect(sandbox.state.ipRules.at(-1)?.ipAddress).toBe('192.0.2.1')
  })
})

test('a wrong path and an empty map read as they do in the framework', async () => {
  const { call, sandbox } = await serve()
  expect((await call('GET', '/api/waf/site')).said).toBe(`No route found for "GET ${sandbox.url}/api/waf/site"`)
  expect((await call('GET', '/api/waf/sites/6')).json.options).toEqual([])
})

test('roles decide what is seen and changed', async () => {
  const { as } = await serve()
  expect((await as('newcomer')('GET', '/api/vapt/issues')).total).toBe(0)
  expect((await as('newcomer')('GET', `${RULES}/1`)).status).toBe(404)
  expect((await as('owner')('GET', '/api/users/2/all-auditors')).status).toBe(403)
  expect((await as('waf-readonly')('POST', RULES, rule('192.0.2.1'))).status).toBe(403)
  expect((await as('vapt-readonly')('POST', RULES, rule('192.0.2.1'))).status).toBe(201)
  expect((await as('vapt-readonly')('GET', '/api/vapt/issues/41/mark-all-findings-as-solved')).status).toBe(403)
  expect(JSON.stringify((await as('totp')('GET', '/api/me')).json)).not.toMatch(/password|secret|backup/i)
})
