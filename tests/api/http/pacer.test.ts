import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { Pacer, type Wait } from '../../../src/api/http/pacer'
import { MAX_IN_FLIGHT } from '../../../src/base/async'
import { createRateLimiter, type RateLimit } from '../../../src/sandbox/engine/rate-limit'
import { hosts, withRules } from '../../commands/firewall/ip-rules/support'
import { apiAt } from '../../support/api'
import { setUp } from '../../support/cli'
import { openUi } from '../../support/ui'

const MINUTE = 60_000

/** Runs the pacer against the sandbox's rate limiter on a fake clock, because a test cannot wait for minutes. */
async function simulate(makeServer: () => (item: number) => Response | undefined, items: number, atOnce: number) {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] })
  onTestFinished(() => void vi.useRealTimers())
  const pacer = new Pacer()
  const server = makeServer()
  const started = performance.now()
  const run = { made: 0, failed: 0, refused: 0, ms: 0, waits: [] as (Wait & { at: number })[] }
  pacer.onWait = (wait) => run.waits.push({ ...wait, at: performance.now() - started })
  const request = async (item: number) => {
    await new Promise((done) => setTimeout(done, 20))
    const refusal = server(item)
    if (refusal) run.refused++
    return { status: refusal?.status ?? 200, headers: Object.fromEntries(refusal?.headers ?? []), body: Buffer.of() }
  }
  let next = 0
  const worker = async () => {
    while (next < items) {
      const item = next++
      run[(await pacer.send(() => request(item))).status === 200 ? 'made' : 'failed']++
      pacer.expect(run, items - run.made - run.failed)
      run.ms = performance.now() - started
    }
  }
  await Promise.all([...Array.from({ length: atOnce }, worker), vi.runAllTimersAsync()])
  return run
}

const tooMany = (headers = {}) => new Response(null, { status: 429, headers })

describe('on a fake clock', () => {
  it.each<[string, RateLimit, number, number]>([
    ['a bucket of 60 a minute, 16 at a time', { count: 60, perMs: MINUTE }, 300, 16],
    ['a bucket of 60 a minute, one at a time', { count: 60, perMs: MINUTE }, 300, 1],
    ['a bucket of 60 a minute, all at once', { count: 60, perMs: MINUTE }, 500, 500],
    ['a bucket of 20 a second', { count: 20, perMs: 1000 }, 600, 8],
    ['60 in each minute, with no Retry-After', { count: 60, perMs: MINUTE, kind: 'window' }, 600, 8],
  ])('everything gets through at nine tenths of the rate or more: %s', async (_, limit, items, atOnce) => {
    const { made, ms, refused } = await simulate(() => createRateLimiter(limit), items, atOnce)
    expect(made).toBe(items)
    // A token bucket starts full. A window's allowance may be used at any time within the window.
    const paced = limit.kind === 'window' ? items : items - limit.count
    expect(ms * 0.9).toBeLessThan((paced / limit.count) * limit.perMs)
    // Up to two full batches of concurrent requests are refused before the rate is known.
    expect(refused).toBeLessThan(2 * Math.min(atOnce, MAX_IN_FLIGHT.read) + items / 4)
  })

  it('adds no wait where there is no limit', async () => {
    expect(await simulate(() => () => undefined, 160, 16)).toMatchObject({ made: 160, ms: 200, waits: [] })
  })

  it('reports the wait, the rate and the remaining time', async () => {
    const { waits, ms } = await simulate(() => createRateLimiter({ count: 60, perMs: MINUTE }), 660, 8)
    expect(waits[0].text).toBe('Rate limited by the server. Waiting 1s.')
    const halfWay = waits.find(({ at }) => at > ms / 2)!
    expect(halfWay.text).toMatch(/^Rate limited to about (5[5-9]|6[0-5]) requests a minute: about 5m left\./)
  })

  it.each([{}, { 'retry-after': '0' }, { 'retry-after': '30' }, { 'retry-after': '299' }])(
    'fails every queued request after five minutes without progress: %j',
    async (headers) => {
      const { failed, ms, refused } = await simulate(() => () => tooMany(headers), 20, 8)
      expect(failed).toBe(20)
      expect(ms).toBeGreaterThanOrEqual(4.9 * MINUTE)
      expect(ms).toBeLessThan(5.6 * MINUTE)
      expect(refused).toBeLessThan(70)
    },
  )

  it('lets other requests pass a request that is always refused', async () => {
    const run = await simulate(() => (item) => (item === 3 ? tooMany() : undefined), 100, 8)
    expect(run).toMatchObject({ made: 99, failed: 1 })
  })
})

describe('over HTTP', () => {
  it('allows 32 reads and 16 writes in flight, however many copies of the API ask', async () => {
    const { sandbox } = await setUp()
    const open: Record<string, number> = { GET: 0, DELETE: 0 }
    const most = { ...open }
    let opened = () => {}
    const isFull = new Promise<void>((done) => (opened = done))
    sandbox.intercept = async ({ method, url }) => {
      if (url.endsWith('/me')) return Response.json({ id: 1 })
      most[method] = Math.max(most[method], ++open[method])
      if (open.GET === 32 && open.DELETE === 16) setTimeout(opened, 100)
      await isFull
      open[method]--
      return Response.json({ id: 1 })
    }
    const api = apiAt(sandbox.url)
    await api.users.readMeIfKnown()
    await Promise.all(Array.from({ length: 100 }, () => [api.with({}).sites.view('1'), api.ipRules.delete('1')]).flat())
    expect(most).toEqual({ GET: 32, DELETE: 16 })
  })

  it.each(['bucket', 'window'] as const)('an import and its undo complete under a %s', async (kind) => {
    const { astra, sandbox, addresses } = await withRules()
    const limiter = createRateLimiter({ count: 30, perMs: 600, kind })
    sandbox.intercept = async (_, next) => limiter() ?? next()
    const imported = await astra('ip-rules import - --yes', { stdin: hosts(100).join('\n') })
    expect([imported.code, addresses()]).toEqual([0, hosts(100)])
    expect([(await astra('ip-rules undo --yes --json')).code, addresses()]).toEqual([0, []])
    expect(sandbox.requests.some(({ status }) => status === 429)).toBe(true)
  })

  it('a command reports the wait on stderr, but not with --json', async () => {
    const { astra, sandbox } = await setUp()
    let count = 0
    sandbox.intercept = async (_, next) => (count++ % 2 === 0 ? tooMany() : next())
    expect(await astra('sites view 1 --json')).toMatchObject({ code: 0, stderr: '' })
    expect(await astra('sites list')).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('Rate limited by the server. Waiting 1s.'),
    })
  })

  it('the interface shows the wait in its status line', async () => {
    const ui = await openUi('/waf/1/ip-rules')
    await ui.see('Firewall')
    ui.sandbox.intercept = async () => tooMany({ 'retry-after': '200' })
    const interrupt = new AbortController()
    const request = ui.ctx.api.with({ signal: interrupt.signal }).sites.view('1')
    await ui.see('Rate limited by the server. Waiting 3m.')
    interrupt.abort()
    await expect(request).rejects.toMatchObject({ code: 'interrupted' })
  })

  it('an interrupt ends the wait', async () => {
    const { sandbox } = await setUp()
    sandbox.intercept = async () => tooMany({ 'retry-after': '200' })
    const interrupt = new AbortController()
    const api = apiAt(sandbox.url, { signal: interrupt.signal })
    api.client.pacer.onWait = () => setImmediate(() => interrupt.abort())
    await expect(api.sites.view('1')).rejects.toMatchObject({ code: 'interrupted' })
    expect(sandbox.requests).toHaveLength(1)
  })
})
