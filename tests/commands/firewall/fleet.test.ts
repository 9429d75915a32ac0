import { describe, expect, test } from 'vitest'
import { setUp } from './support'

type Sandbox = Awaited<ReturnType<typeof setUp>>['sandbox']

const SHOP = { id: '1', domain: 'shop.example.com' }
const BLOG = { id: '2', domain: 'blog.example.com' }
const idsOf = (records: { site: { id: string } }[]) => records.map(({ site }) => site.id).sort()

/** Refuses the requests about one site, or only its writes. */
function breakSite(sandbox: Sandbox, id: string, only?: 'writes') {
  sandbox.intercept = async (request, next) => {
    const text = decodeURIComponent(request.url) + (await request.text())
    const isAbout = new RegExp(`sites/${id}/|site=(/api/waf/sites/)?${id}\\b|sites/${id}"`).test(text)
    return isAbout && (!only || request.method !== 'GET') ? Response.json({ detail: 'No' }, { status: 403 }) : next()
  }
}

describe('naming sites', () => {
  test('globs and names add up, each site once, and a glob that fits none changes nothing', async () => {
    const { astra, writes } = await setUp()
    expect(idsOf((await astra("malware status -s 'S*.example.com' -s 1 -s blog.example.com --json")).json)).toEqual([
      '1',
      '2',
      '3',
      '4',
    ])
    const none = await astra("boosters add --country BV -s 1 -s '*.example.org' --yes")
    expect(none).toMatchObject({ code: 4, stderr: expect.stringContaining('*.example.org') })
    expect(writes()).toEqual([])
  })

  test('one named site gives single-site output, and a glob that matches one site gives fleet output', async () => {
    const { astra } = await setUp()
    for (const command of ['malware status', 'sites settings']) {
      const one = (await astra(`${command} -s 1 --json`)).json
      expect(one).not.toHaveProperty('site')
      expect((await astra(`${command} -s - --json`, { stdin: '1\n' })).json).toEqual(one)
      expect((await astra(`${command} -s 'shop.*' --json`)).json).toEqual([{ ...one, site: SHOP }])
    }
    expect((await astra("protection status -s 'shop.*' --json")).json).toMatchObject([SHOP])
  })
})

describe.each([
  'boosters list',
  'ip-rules list',
  'threats top',
  'threats origins',
  'threats list',
  'logins list',
  'malware findings',
  'plugin jobs',
])('%s', (command) => {
  test("gives each site's rows with their site, and goes on past a site that fails", async () => {
    const { astra, sandbox } = await setUp({ quirks: { ignoreFilters: true } })
    if (command === 'plugin jobs') await astra('plugin update -s 2 --wait 1m')
    const own = async (id: string, domain: string) =>
      (await astra(`${command} -s ${id}`)).rows.map((row) => [...row, domain])
    const shop = await own('1', SHOP.domain)
    const blog = await own('2', BLOG.domain)
    const both = await astra(`${command} -s 1 -s 2`)
    expect(both.rows.length).toBeGreaterThan(0)
    expect([both.code, both.rows.sort()]).toEqual([0, [...shop, ...blog].sort()])
    for (const { site } of (await astra(`${command} -s 1 -s 2 --json`)).json) expect([SHOP, BLOG]).toContainEqual(site)
    expect((await astra(`${command} -s 1 -s 2 --no-color`, { columns: 200 })).stdout).toMatch(/^\S+ +site /i)

    breakSite(sandbox, '4')
    const partial = await astra(`${command} -s 1 -s 4 -s 2`)
    expect([partial.code, partial.rows.sort()]).toEqual([7, both.rows.sort()])
    expect(partial.stderr).toMatch(/1 of 3 sites failed[^]*staging\.example\.com: /)
    expect((await astra(`${command} -s 1 -s 4 -s 2 --format ndjson --limit 1`)).code).toBe(7)
    expect((await astra(`${command} -s 'staging.*'`)).code).toBe(3)
  })
})

test('the attacks of all sites are one list, with their domains', async () => {
  const { astra } = await setUp()
  const { json } = await astra('threats list --all-sites --json')
  expect(json.find(({ site }: any) => site.id === '2').site).toMatchObject(BLOG)
})

test("a fleet's top attackers can be imported", async () => {
  const { astra } = await setUp()
  const top = await astra('threats top --all-sites --json')
  const { networks } = (await astra('ip-rules parse - --json', { stdin: top.stdout })).json
  expect(new Set(networks)).toEqual(new Set(top.json.map(({ ipAddress }: any) => ipAddress)))
})

test('a site with no finished scan makes the findings of a fleet inconclusive', async () => {
  const { astra, sandbox } = await setUp()
  breakSite(sandbox, '3')
  const result = await astra('malware findings --all-sites')
  expect([result.code, result.rows.length]).toEqual([6, 2])
  expect(result.stderr).toContain('staging.example.com: No malware scan of the site has finished')
})

test('however many sites fail for a reason of their own, the rest are tried, and the reason is said once', async () => {
  const { astra } = await setUp({ extraSites: 30 })
  const { code, rows, stderr } = await astra("malware findings -s 'site-1*' -s 'site-2*' -s 2 -s 'site-*'")
  expect([code, rows.length, stderr.match(/No malware scan of/g)?.length]).toEqual([6, 2, 1])
  expect(stderr).not.toContain('Stopped early')
  expect(stderr).toMatch(
    /^ {2}No malware scan of the site has finished\. That goes for site-.*\n {2}For site-19\.example\.net: Run/m,
  )
})

test('an identical change to twelve sites is shown once', async () => {
  const { astra } = await setUp({ extraSites: 12 })
  for (const command of [
    'protection set monitoring --yes',
    'boosters add --country BV --name Embargo --yes',
    'boosters delete Embargo --yes',
    'malware scan --yes',
    'ip-rules add 192.0.2.1 --yes',
    'ip-rules check 192.0.2.1',
  ]) {
    const { code, stdout, stderr } = await astra(`${command} -s 'site-*'`)
    expect([code, (stdout + stderr).split('\n').length < 12], stdout + stderr).toEqual([0, true])
    expect(stdout + stderr).toMatch(/and [67] more/)
  }
})

describe('a change to a fleet', () => {
  test('asks once, shows the same change once, pushes once to each site, and settles', async () => {
    const { astra, writes } = await setUp()
    const line = 'boosters add --country BV -s 1 -s 2 -s 4'
    const refused = await astra(line)
    expect(refused.code).toBe(2)
    expect(refused.stderr.match(/This would/g)).toHaveLength(1)
    expect(refused.stderr).toContain('The same for 2 more sites: blog.example.com, staging.example.com')
    expect(idsOf((await astra(`${line} --dry-run --json`)).json.changed)).toEqual(['1', '2', '4'])
    expect((await astra(`${line} --yes --read-only`)).code).toBe(3)
    expect(writes()).toEqual([])

    const done = await astra(`${line} --yes --json`)
    expect([done.code, idsOf(done.json.changed)]).toEqual([0, ['1', '2', '4']])
    expect(
      writes()
        .map(({ path }) => path)
        .sort(),
    ).toEqual([...Array(3).fill('/api/waf/boosters'), ...[1, 2, 4].map((id) => `/api/waf/sites/${id}/sync`)])
    expect(idsOf(done.json.pushes)).toEqual(['1', '2', '4'])
    expect((await astra(`${line} --json`)).json).toMatchObject({ changed: [], unchanged: { length: 3 }, pushes: [] })
  })

  test('a missed push is retried without a question, and does not count as a change', async () => {
    const { astra } = await setUp()
    const line = 'boosters add --country BV -s 1 -s 2 --json'
    await astra(`${line} --yes --no-sync`)
    const { json } = await astra(line)
    expect([json.changed, idsOf(json.unchanged), idsOf(json.pushes)]).toEqual([[], ['1', '2'], ['1', '2']])
  })

  test.each([undefined, 'writes'] as const)('goes on past a site that fails (%s)', async (only) => {
    const { astra, sandbox } = await setUp()
    breakSite(sandbox, '2', only)
    const line = 'sites settings 1 2 4 --security-level low --yes --no-sync --json'
    const result = await astra(line)
    expect([result.code, result.error.code, idsOf(result.json.changed)]).toEqual([7, 'partial', ['1', '4']])
    expect(result.json.failed).toMatchObject([{ site: BLOG, code: 'forbidden' }])
    sandbox.intercept = undefined
    expect(idsOf((await astra(line)).json.changed)).toEqual(['2'])
    expect((await astra('sites settings 1 2 4')).rows.map((row) => row[2])).toEqual(['low', 'low', 'low'])
  })

  test.each(['sites settings --security-level low --no-sync', 'protection set monitoring --no-sync', 'sites sync'])(
    '%s exits 6, not 7, when a write cannot be confirmed',
    async (command) => {
      const { astra, sandbox } = await setUp()
      sandbox.intercept = async (request, next) => {
        if (request.method !== 'POST' || request.url.includes('sites/1/')) return next()
        return request.url.includes('sites/5/') ? Response.json({}) : Response.json({}, { status: 403 })
      }
      const { code, json, error } = await astra(`${command} -s 1 -s 4 -s 5 --yes --json`)
      expect([code, error.code, (json.changed ?? json.synced).length, json.failed.length]).toEqual([
        6,
        'unconfirmed',
        1,
        2,
      ])
    },
  )

  test.each([
    ['protection status', (json: any) => json],
    ['protection set monitoring --dry-run', (json: any) => json.changed],
    ['protection set monitoring --yes', (json: any) => json.changed],
    ['sites sync --yes', (json: any) => json.synced],
  ])('%s goes on past a site that cannot be read', async (command, doneIn) => {
    const { astra, sandbox, writes } = await setUp()
    breakSite(sandbox, '5')
    const { code, json, error } = await astra(`${command} -s 1 -s 5 -s 4 --json`)
    expect([code, doneIn(json).map(({ id }: any) => id)]).toEqual([7, ['1', '4']])
    expect(error.hint).toContain('docs.example.com: ')
    expect(writes().filter(({ path }) => path.includes('/5/'))).toEqual([])
  })

  test('--unignore skips the sites that lack the path, unless all do', async () => {
    const { astra } = await setUp()
    await astra('sites settings 2 --ignore-path aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa --no-sync')
    const line = 'sites settings 1 2 4 --unignore aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa --yes --no-sync --json'
    const { code, json } = await astra(line)
    expect([code, idsOf(json.changed), idsOf(json.unchanged)]).toEqual([0, ['2'], ['1', '4']])
    expect(await astra(line)).toMatchObject({ code: 2, error: { message: expect.stringContaining('on any of') } })
  })

  test.each(['boosters add --country BV', 'ip-rules add 192.0.2.1', 'sites settings --attacks 3'])(
    '%s says once that a site has no plugin',
    async (command) => {
      const { astra } = await setUp()
      expect(await astra(`${command} -s 6`)).toMatchObject({
        code: 0,
        stderr: expect.stringMatching(/^.*has no plugin yet.*\n$/),
      })
    },
  )

  test('reports bad input once, and keeps the guard of a single site', async () => {
    const { astra, writes } = await setUp()
    const bad = await astra('boosters add --path admin --all-sites --yes')
    expect([bad.code, bad.stderr.match(/not a path/g)?.length]).toEqual([2, 1])
    const broad = await astra("boosters add --method GET -s 'shop.*'")
    expect(broad).toMatchObject({ code: 2, stderr: expect.stringContaining('block ordinary visitors') })
    expect(writes()).toEqual([])
  })

  test('a pattern leaves out a site with no plugin, but a disconnected or a named one fails', async () => {
    const { astra } = await setUp()
    const all = await astra('malware scan --all-sites --yes --wait 1m --json')
    expect([all.code, idsOf(all.json.skipped), idsOf(all.json.failed)]).toEqual([7, ['6'], ['3']])
    expect(all.json.changed.map(({ latest }: any) => latest.state)).toEqual(Array(4).fill('completed'))
    expect((await astra('sites reconnect 1 6 --yes')).code).toBe(7)
    const again = await astra('sites reconnect --all-sites --yes --json')
    expect([again.code, idsOf(again.json.changed), idsOf(again.json.skipped)]).toEqual([0, ['3'], ['6']])
    expect(idsOf((await astra('plugin update --all-sites --yes --json')).json.changed)).toEqual(['2'])
    expect((await astra("malware scan -s 'careers.*' --yes")).code).toBe(2)
  })

  test('a wait that runs out is inconclusive, and every scan has started', async () => {
    const { astra, sandbox } = await setUp({ scanSeconds: 600 })
    expect((await astra('malware scan -s 1 -s 2 -s 3 --yes --wait 50ms')).code).toBe(6)
    expect(sandbox.state.malwareScans.filter(({ state }) => state === 'running')).toHaveLength(2)
  })

  test('finds a booster on the sites that have it', async () => {
    const { astra, sandbox, writes } = await setUp()
    expect((await astra("boosters delete 'Block AQ' Typo --all-sites --yes")).code).toBe(4)
    expect(writes()).toEqual([])
    await astra("boosters add --country AQ --name 'Block AQ' -s 2 --no-sync")
    const off = await astra("boosters disable 'block aq' --all-sites --yes --no-sync --json")
    expect([off.code, idsOf(off.json.changed), off.json.skipped.length]).toEqual([0, ['1', '2'], 4])
    expect(off.json.changed[0]).toMatchObject({ name: 'Block AQ', status: false })
    const on = await astra("boosters enable 'Block AQ' -s 1 -s 4 --yes --no-sync --json")
    expect([on.code, idsOf(on.json.changed), idsOf(on.json.failed)]).toEqual([7, ['1'], ['4']])
    const stdin = (await astra('boosters list --all-sites')).stdout
    expect((await astra('boosters delete - --all-sites --yes --no-sync', { stdin })).code).toBe(0)
    expect(sandbox.state.boosters).toEqual([])
  })
})

describe('malware status --fail-on', () => {
  test.each([
    ['-s 1 --fail-on info', 0],
    ['-s 2', 0],
    ['-s 2 --fail-on critical', 1],
    ['-s 4 --fail-on low', 6],
    ['-s 1 -s 4 --fail-on low', 6],
    ['--all-sites --fail-on low', 1],
  ])('%s exits %i', async (flags, code) => {
    const { astra } = await setUp()
    expect((await astra(`malware status ${flags}`)).code).toBe(code)
  })

  test('judges by severity, and cannot tell from a word that it does not know', async () => {
    const { astra, sandbox } = await setUp()
    const verdict = async (level: string) => (await astra(`malware status -s 2 --fail-on ${level} --json`)).json.verdict
    sandbox.state.malwareIssues[0].severity = 'low'
    expect([await verdict('high'), await verdict('medium')]).toEqual(['pass', 'fail'])
    sandbox.state.malwareIssues[0].severity = 'severe'
    expect([await verdict('high'), await verdict('medium')]).toEqual(['inconclusive', 'fail'])
  })

  test('an older clean scan hides neither what a stopped one found nor one in an unknown state', async () => {
    const { astra, sandbox } = await setUp()
    const newest = sandbox.state.malwareScans[2]
    const code = async () => (await astra('malware status -s 1 --fail-on high')).code
    newest.state = 'stopped'
    expect(await code()).toBe(0)
    newest.state = 'infected'
    expect(await code()).toBe(6)
    newest.state = 'stopped'
    sandbox.state.malwareIssues[0].scan = newest.id
    expect(await code()).toBe(1)
  })

  test('a site that cannot be read is inconclusive, unless another site has a finding', async () => {
    const { astra, sandbox } = await setUp()
    breakSite(sandbox, '4')
    expect((await astra('malware status -s 1 -s 4')).code).toBe(7)
    expect((await astra('malware status -s 1 -s 4 --fail-on high')).code).toBe(6)
    expect((await astra('malware status -s 2 -s 4 --fail-on high')).code).toBe(1)
  })
})
