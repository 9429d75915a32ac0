import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { setUp } from '../../support/cli'

const MINUTE = 60_000
const recordsIn = (stdout: string) =>
  stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line))
const idsIn = (stdout: string) => recordsIn(stdout).map(({ id }) => Number(id))

async function watching(options: Parameters<typeof setUp>[0] = {}) {
  const world = await setUp(options)
  const { sandbox, astra, dir } = world
  const [model] = sandbox.state.threats.splice(0)
  const looks = () => sandbox.requests.filter(({ path, status }) => path === '/api/waf/threats' && status).length
  return {
    ...world,
    cursor: join(dir, 'place'),
    attack(id: number, site = '1', time = Date.now(), payload = '<script>') {
      const createdAt = new Date(time).toISOString().replace(/\.\d+Z/, '+00:00')
      const attackVector = btoa(payload)
      sandbox.state.threats.push({ ...model, id: String(id), site, createdAt, attackVector })
    },
    once: (flags = '') => astra(`threats watch -s 1 -s 2 --once --cursor place ${flags}`),
    async looked(times: number) {
      const before = looks()
      await expect.poll(looks).toBeGreaterThanOrEqual(before + times)
    },
  }
}

test('starts now, and streams each attack once through an outage, from a new site too', async () => {
  const { astra, sandbox, attack, looked } = await watching()
  attack(1, '1', Date.now() - MINUTE)
  // This also loads the command, which on a busy machine takes longer than a wait allows.
  expect(await astra('threats watch -s 1 --once')).toMatchObject({ code: 0, stdout: '' })
  const run = astra("threats watch -s 'shop*' --interval 10ms --limit 3")
  await looked(2)
  attack(2)
  attack(9, '2')
  await looked(3)
  sandbox.intercept = async () => new Response('down', { status: 503, headers: { 'retry-after': '0' } })
  attack(3)
  const before = sandbox.requests.length
  await expect.poll(() => sandbox.requests.length).toBeGreaterThan(before + 12)
  sandbox.intercept = undefined
  await looked(3)
  sandbox.state.sites.push({ ...sandbox.state.sites[0], id: '77', domain: 'shop2.example.com' })
  attack(4, '77')
  const { code, stdout, stderr } = await run
  expect([code, idsIn(stdout)]).toEqual([0, [2, 3, 4]])
  expect(recordsIn(stdout)[0]).toMatchObject({
    site: { id: '1', domain: 'shop.example.com' },
    payload: '<script>',
    rawHttpRequest: '[redacted]',
  })
  expect(stderr).toMatch(/Still watching[^]*is back/)
})

test('a terminal gets one escaped line for each attack', async () => {
  const { astra, attack } = await watching()
  attack(1, '1', Date.now(), `a\nb\x1b[2J${'x'.repeat(500)}`)
  const { stdout } = await astra('threats watch -s 1 --once --since 1h', { columns: 80 })
  expect(stdout).toMatch(/^1 .* shop\.example\.com .*a\\\w+b\\x1b\[2Jx+…\n$/)
})

describe('with a cursor', () => {
  test.each([{}, { ignoreFilters: true }, { pageCap: 5, unstableOrder: true }])(
    'misses none and repeats none: %j',
    async (quirks) => {
      const { attack, once } = await watching({ quirks })
      const now = Date.now()
      attack(1, '1', now - 300 * MINUTE)
      attack(2, '2', now - 200 * MINUTE)
      attack(3, '1', now - MINUTE)
      expect(await once('--since 4h')).toMatchObject({ code: 0, stderr: '', rows: { length: 2 } })
      const burst = Array.from({ length: 17 }, (_, n) => 10 + n)
      for (const id of burst) attack(id, '1', now - MINUTE)
      attack(4, '1', now - 30 * MINUTE)
      attack(5, '2', now - 190 * MINUTE)
      const first = idsIn((await once('--since 4h --limit 6')).stdout)
      expect(first.slice(0, 2)).toEqual([5, 4])
      expect([...first, ...idsIn((await once()).stdout)].sort((a, b) => a - b)).toEqual([4, 5, ...burst])
      expect((await once('--since all')).stdout).toBe('')
    },
  )

  test.each([{}, { ignoreFilters: true }, { partialPagination: true }, { pageCap: 2, unstableOrder: true }])(
    'prints an attack that is listed days late, once: %j',
    async (quirks) => {
      const { sandbox, attack, once } = await watching({ quirks })
      const ago = (hours: number) => Date.now() - hours * 60 * MINUTE
      for (const [at, hours] of [90, 50, 49, 3, 0].entries()) attack(1 + at, '1', ago(hours))
      expect(idsIn((await once('--since 7d')).stdout)).toEqual([1, 2, 3, 4, 5])
      attack(10, '1', ago(49))
      attack(11, '1', ago(2))
      expect(await once('--limit 1')).toMatchObject({ code: 0, stderr: '', json: { id: '10' } })
      expect([idsIn((await once()).stdout), (await once()).stdout]).toEqual([[11], ''])
      // The server drops an old attack at the same time, so the count stays as it was.
      sandbox.state.threats.shift()
      attack(12, '1', ago(5))
      expect([idsIn((await once()).stdout), (await once()).stdout]).toEqual([[12], ''])
    },
  )

  test('prints a day again, and says so, when a late attack cannot be identified by its id', async () => {
    const { sandbox, attack, once } = await watching()
    attack(20, '1', Date.parse('2020-03-01T10:00:00Z'))
    attack(21, '1', Date.parse('2020-03-02T10:00:00Z'))
    attack(22)
    await once('--since all')
    attack(15, '1', Date.parse('2020-03-02T09:00:00Z'))
    const { code, stdout, stderr } = await once()
    expect([code, idsIn(stdout), stderr]).toEqual([
      0,
      [15, 21],
      expect.stringContaining('2020-03-02 are printed again'),
    ])
    sandbox.requests.length = 0
    expect((await once()).stdout).toBe('')
    expect(sandbox.requests.filter(({ query }) => /^site=1&.*1970/.test(query))).toMatchObject([
      { query: expect.stringContaining('itemsPerPage=1') },
    ])
  })

  test('a site that failed catches up, and so does a first run that failed', async () => {
    const { sandbox, attack, once } = await watching()
    attack(1, '2', Date.now() - 200 * MINUTE)
    attack(2, '1')
    sandbox.intercept = async () => new Response('', { status: 403 })
    expect((await once('--since 4h')).code).toBe(3)
    sandbox.intercept = async (request, next) =>
      /site=[^&]*2(&|$)/.test(request.url) ? new Response('', { status: 403 }) : next()
    const partial = await once()
    expect([partial.code, idsIn(partial.stdout)]).toEqual([7, [2]])
    sandbox.intercept = undefined
    expect(idsIn((await once()).stdout)).toEqual([1])
  })

  test('neither a short list nor a date in the future moves it past an attack', async () => {
    const { sandbox, attack, once } = await watching()
    attack(1, '1', Date.now() - 200 * MINUTE)
    attack(2)
    attack(3, '1', Date.now() + 900 * MINUTE)
    sandbox.intercept = async (request, next) => {
      if (!request.url.includes('/threats?')) return next()
      const body: any = await (await next()).json()
      return Response.json({
        ...body,
        'hydra:member': body['hydra:member'].filter(({ id }: any) => String(id) !== '1'),
      })
    }
    const short = await once('--since 4h')
    expect([short.code, idsIn(short.stdout)]).toEqual([6, [2, 3]])
    sandbox.intercept = undefined
    expect(idsIn((await once()).stdout)).toEqual([1])
    attack(4)
    expect(idsIn((await once()).stdout)).toEqual([4])
  })

  test('Ctrl-C saves the position, and two runs at once print an attack once', async () => {
    const { astra, attack, once, looked, cursor } = await watching()
    attack(1)
    const interrupt = new AbortController()
    const run = astra('threats watch -s 1 --cursor place --since 1h --interval 10ms', { signal: interrupt.signal })
    await looked(3)
    interrupt.abort()
    expect(await run).toMatchObject({ code: 130, rows: { length: 1 } })
    expect(existsSync(`${cursor}.lock`)).toBe(false)
    attack(2)
    expect((await Promise.all([once(), once()])).flatMap(({ stdout }) => idsIn(stdout))).toEqual([2])
  })

  test('an attack that nobody read is not counted as printed', async () => {
    const { start, attack, once } = await watching()
    attack(1)
    const { child, done } = start('threats watch -s 1 --once --cursor place --since 1h')
    child.stdout.destroy()
    expect((await done).code).toBe(0)
    expect(idsIn((await once()).stdout)).toEqual([1])
  })

  const sample = readFileSync(join(import.meta.dirname, '../../fixtures/threat-cursor.json'), 'utf8')

  test('version 1 opens whole', async () => {
    const { sandbox, attack, once, cursor } = await watching()
    writeFileSync(cursor, sample.replace('http://127.0.0.1:4680', sandbox.url))
    attack(900, '2', Date.parse('2020-02-01T00:00:00Z'))
    for (const [at, time] of ['10:00', '12:00', '11:30'].entries())
      attack(901 + at, '1', Date.parse(`2020-03-01T${time}:00Z`))
    attack(905)
    expect(idsIn((await once()).stdout)).toEqual([900, 903])
  })

  test.each([
    [sample, 'is a cursor for'],
    [sample.replace('"version": 1', '"version": 2'), 'newer astra'],
    ['{"id":"1"}\n{"id":"2"}\n', 'damaged'],
  ])('a file that is not a cursor for this server is refused and left unchanged (%#)', async (text, cause) => {
    const { once, cursor } = await watching()
    writeFileSync(cursor, text)
    expect(await once()).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) })
    expect(readFileSync(cursor, 'utf8')).toBe(text)
  })
})

describe('--since', () => {
  test.each(['threats list', 'threats watch --once'])(
    'of %s takes a day or a time, and includes its first second',
    async (command) => {
      const { astra, attack } = await watching()
      attack(1, '1', Date.parse('2020-02-29T23:59:59Z'))
      attack(2, '1', Date.parse('2020-03-01T00:00:00Z'))
      const ids = async (since: string) =>
        idsIn((await astra(`${command} -s 1 --since ${since} --format ndjson`)).stdout).sort()
      expect([await ids('2020-03-01'), await ids('2020-03-01T01:59:59+02:00')]).toEqual([[2], [1, 2]])
    },
  )

  test('of ip-rules check takes a date too', async () => {
    const { astra, attack, sandbox } = await watching()
    attack(1, '1', Date.parse('2020-02-29T12:00:00Z'))
    attack(2, '1', Date.parse('2020-03-01T12:00:00Z'))
    const { json } = await astra(`ip-rules check ${sandbox.state.threats[0].ipAddress} --since 2020-03-01 --json`)
    expect(json.threats).toMatchObject([{ id: '2' }])
  })

  test('of threats top reaches back to a date in whole days', async () => {
    const { astra, sandbox } = await watching()
    const asked: (string | null)[] = []
    sandbox.intercept = (request, next) => (asked.push(new URL(request.url).searchParams.get('dateOffset')), next())
    await astra(`threats top -s 1 --since ${new Date(Date.now() - 60 * 60 * MINUTE).toISOString()}`)
    expect(asked.filter(Boolean)).toEqual(['3'])
  })

  test.each([
    ['2020-02-30', 'not an unambiguous date'],
    ['03/04/2020', 'not an unambiguous date'],
    ['2020-03-01T10:00', 'with its zone'],
    ['2999-01-01', 'in the future'],
  ])('refuses %s', async (since, cause) => {
    const { astra } = await watching()
    expect(await astra(`logins list -s 1 --since ${since}`)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(cause),
    })
  })
})
