import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { marked } from 'marked'
import { describe, expect, it, onTestFinished } from 'vitest'
import { createContext } from '../../../src/core/context'
import { readStatus } from '../../../src/core/status'
import type { Dialect, TestSandbox } from '../../../src/sandbox'
import { argv, setUp } from '../../support/cli'
import { UNSAFE } from '../../support/hostile'
import { fillExtras } from './large-account'

const ago = (days: number) => new Date(Date.now() - days * 86_400_000).toISOString()
const byId = (rows: any[], id: string) => rows.find((row) => row.id === id)
const ofKind = (json: any, kind: string) => json.items.filter((item: any) => item.kind === kind)
const healths = (json: any) => [...json.projects, ...json.sites].map((row) => row.health)

function failing(sandbox: TestSandbox, pattern: RegExp, status: number) {
  sandbox.intercept = async (request, next) =>
    pattern.test(request.url) ? Response.json({ detail: 'No' }, { status, headers: { 'retry-after': '0' } }) : next()
}

/** Reduces the account to the shop and Storefront, with nothing that needs attention. */
async function tidyAccount(options: Parameters<typeof setUp>[0] = {}) {
  const world = await setUp(options)
  const state: any = world.sandbox.state
  const keep = (table: string, test: (row: any) => boolean) =>
    state[table].splice(0, Infinity, ...state[table].filter(test))
  keep('sites', (site) => site.id === '1')
  keep('projects', (project) => project.id === '1')
  keep('audits', (audit) => audit.project === '1')
  keep('issues', (issue) => byId(state.audits, issue.audit))
  keep('subscriptions', (row) => row.status === 'active')
  for (const issue of state.issues) issue.status = 'solved'
  state.certificates[0].expiresAt = ago(-200)
  return { ...world, state, status: (flags = '') => world.astra(`status --json ${flags}`) }
}

describe('on the sample data', () => {
  it('lists what needs the user, worst first, and then every project and site', async () => {
    const { astra, writes } = await setUp()
    const { code, json } = await astra('status --json')
    expect(json.doubts).toEqual([])
    expect(code).toBe(0)
    expect(Object.keys(json)).toEqual(['items', 'projects', 'sites', 'doubts', 'leftOut'])
    expect(json.items.map((item: any) => `${item.severity} ${item.kind} ${item.command}`)).toEqual([
      'critical malware_found astra malware findings --site 2',
      'critical issue astra issues view 41',
      'critical issue astra issues view 42',
      'high issue astra issues view 43',
      'high issue astra issues view 44',
      'high issue astra issues view 55',
      'high protection_off astra protection set blocking --site 4',
      'high plugin_disconnected astra sites reconnect 3',
      'high plugin_not_set_up astra sites setup 6',
      'medium help_requested astra issues view 48',
      'medium protection_monitoring astra protection set blocking --site 2',
      'medium plugin_not_synced astra sites sync 5',
      'medium plugin_outdated astra plugin update --site 2',
      'medium certificate_ending astra certificates view 1',
      'medium audit_unassigned astra auditors assign --audit 17 --to me',
      'low never_scanned astra malware scan --site 5',
      'low never_scanned astra malware scan --site 4',
      'low never_scanned astra sites reconnect 3',
      'low trial_ending astra subscriptions view 2',
    ])
    expect(json.items[1]).toEqual({
      kind: 'issue',
      severity: 'critical',
      summary: 'SQL injection in product search (first seen 20 days ago)',
      site: null,
      project: { id: '1', name: 'Storefront' },
      command: 'astra issues view 41',
    })
    expect(json.items[0]).toMatchObject({ site: { id: '2', domain: 'blog.example.com' }, project: null })
    expect(json.items.at(-1)).toMatchObject({ summary: 'The trial ends in 5 days.', project: { name: 'Mobile API' } })
    expect(byId(json.projects, '1')).toMatchObject({ health: 'attention', open: { critical: 2, high: 2 } })
    expect(['4', '5'].map((id) => byId(json.projects, id).health)).toEqual(['untested', 'untested'])
    expect(json.sites.filter((site: any) => site.health === 'ok')).toMatchObject([{ domain: 'shop.example.com' }])
    expect(writes()).toEqual([])
  })

  it('suggests commands that run, on the same account', async () => {
    const { astra } = await setUp()
    const { json } = await astra('status --json --demo')
    const commands = new Map<string, string>(json.items.map((item: any) => [item.kind, item.command]))
    commands.set('never_scanned', ofKind(json, 'never_scanned')[0].command)
    for (const command of commands.values()) {
      expect(command).toMatch(/^astra --demo /)
      const isWrite = / (set|reconnect|sync|update|scan|assign) /.test(command)
      const { code, stderr } = await astra([...argv(command).slice(1), ...(isWrite ? ['--dry-run'] : [])])
      expect(code, `${command}: ${stderr}`).toBe(0)
    }
  })

  it('gives each item one line in a pipe, and fits a narrow terminal', async () => {
    const { astra } = await setUp()
    expect((await astra('status')).stdout).toMatch(
      /^high +staging.example.com: Protection is off. +astra protection set/m,
    )
    const { stdout } = await astra('status --no-color', { columns: 60 })
    expect(stdout).toMatch(/^ +astra protection set blocking --site 4$/m)
    expect(stdout).toMatch(/^shop.example.com +OK /m)
    expect(stdout.split('\n').filter((line) => line.length > 60)).toEqual([])
  })

  it('takes at most 3 requests a site and 6 a project', async () => {
    const { astra, sandbox } = await setUp({ extraSites: 6, extraProjects: 7 })
    fillExtras(sandbox.state)
    const { json } = await astra('status --json')
    expect([json.sites.length, json.projects.length, json.doubts]).toEqual([12, 12, []])
    const ofSites = sandbox.requests.filter(({ path }) => path.startsWith('/api/waf/')).length
    expect(ofSites).toBeLessThanOrEqual(3 * 12)
    expect(sandbox.requests.length - ofSites).toBeLessThanOrEqual(6 * 12)
    // The issue is listed from the newer scan, with its age taken from the older scan.
    const items = json.items.filter((item: any) => item.project?.name === 'Project 1')
    expect(items).toMatchObject([{ summary: 'Open redirect (first seen 9 days ago)' }])
  })

  it('reports each site and project as it arrives', async () => {
    const { sandbox, env, dir } = await setUp()
    const host = { env, cwd: dir, signal: new AbortController().signal, startDemo: () => Promise.reject(new Error()) }
    const ctx = await createContext(host, {})
    onTestFinished(() => ctx.close())
    let release = () => {}
    const released = new Promise<void>((resolve) => (release = resolve))
    sandbox.intercept = async (request, next) => (/scans\?site=2&/.test(request.url) && (await released), next())
    const arrived: string[] = []
    const note = (name: string | null) => void (arrived.push(name!) === 10 && release())
    const status = await readStatus(ctx, { onSite: (site) => note(site.domain), onProject: (one) => note(one.name) })
    expect(arrived.slice(10)).toEqual(['blog.example.com'])
    expect(status.items[0].command).toEqual({ command: 'malware findings', args: [], options: { site: '2' } })
  })
})

describe('items', () => {
  it('has none for a tidy account', async () => {
    const { astra } = await tidyAccount()
    expect(await astra('status --fail-on info')).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^Nothing needs you/),
    })
  })

  it('keeps an issue that a later scan of another kind does not list, and drops one of a replaced audit', async () => {
    const { status, state } = await tidyAccount()
    state.projects[0].currentAudit = '18'
    for (const id of ['31', '41']) byId(state.issues, id).status = 'unsolved'
    expect((await status()).json.items).toMatchObject([{ command: 'astra issues view 41' }])
  })

  it('exits 1 at --fail-on, and lists the lower issues that decide it', async () => {
    const { status, state } = await tidyAccount()
    Object.assign(byId(state.issues, '41'), { status: 'unsolved', severity: 'medium' })
    expect(await status('--fail-on high')).toMatchObject({ code: 0, json: { items: [] } })
    expect(await status('--fail-on medium')).toMatchObject({ code: 1, json: { items: [{ severity: 'medium' }] } })
  })

  it("lists the user's own issues at any severity, each once, whether or not the server filters", async () => {
    for (const ignoreFilters of [false, true]) {
      const { astra } = await setUp({ as: 'member', quirks: { ignoreFilters } })
      const { json } = await astra('status --json')
      expect(json.items.filter((item: any) => /assigned to you/.test(item.summary))).toMatchObject([
        { kind: 'issue', command: 'astra issues view 44' },
        { kind: 'assigned_issue', command: 'astra issues view 48' },
      ])
      expect(ofKind(json, 'malware_found')).toHaveLength(1)
    }
  })

  it('shows overdue and unassigned audits to analysts alone', async () => {
    const audits = async (as: 'analyst' | 'owner') => {
      const { astra, sandbox } = await setUp({ as })
      byId(sandbox.state.audits, '17').dueAt = ago(2.5)
      return (await astra('status --json')).json.items.filter((item: any) => item.kind.startsWith('audit_'))
    }
    expect(await audits('analyst')).toMatchObject([
      { kind: 'audit_overdue', summary: expect.stringContaining('overdue by 2 days'), project: { id: '3' } },
      { kind: 'audit_unassigned', project: { id: '3' } },
    ])
    expect(await audits('owner')).toEqual([])
  })

  it('ignores a renewed certificate, unless the renewal was revoked', async () => {
    const { status, state } = await tidyAccount()
    state.certificates.push({ id: '2', audit: '16', createdAt: ago(1), expiresAt: ago(-3) })
    expect((await status()).json.items).toEqual([])
    state.certificates[0].revokedAt = ago(1)
    expect((await status()).json.items).toMatchObject([{ summary: 'Its certificate expires in 3 days.' }])
  })

  it('lists a trial that belongs to no project', async () => {
    const { status, state } = await tidyAccount()
    state.subscriptions.push({ ...state.subscriptions[0], id: '90', status: 'trialing', trialEndsAt: ago(-2) })
    expect((await status()).json.items).toMatchObject([{ kind: 'trial_ending', site: null, project: null }])
  })

  it('does not let a running scan hide what the last one found', async () => {
    const { astra } = await setUp()
    expect((await astra('malware scan --site 2')).code).toBe(0)
    expect(ofKind((await astra('status --json')).json, 'malware_found')).toHaveLength(1)
  })
})

describe('malware', () => {
  function addScan(state: any, id: string, scanState: string, paths: string[]) {
    state.malwareScans.push({ id, site: '1', state: scanState, metrics: {}, createdAt: ago(1 / Number(id)) })
    for (const path of paths)
      state.malwareIssues.push({ id: String(state.malwareIssues.length + 100), scan: id, severity: 'critical', path })
  }

  it.each([
    ['a stopped scan found a web shell', [['stopped', ['a.php']]], 1, 1],
    [
      'a running scan found it again',
      [
        ['stopped', ['a.php']],
        ['running', ['a.php', 'b.php']],
      ],
      1,
      2,
    ],
    [
      'a later scan finished clean',
      [
        ['stopped', ['a.php']],
        ['completed', []],
      ],
      0,
      0,
    ],
    [
      'an earlier scan is in an unknown state',
      [
        ['odd', []],
        ['stopped', []],
      ],
      6,
      0,
    ],
  ] as [string, [string, string[]][], number, number][])(
    'has one answer everywhere when %s',
    async (_, scans, code, count) => {
      const { state, status, astra } = await tidyAccount()
      scans.forEach(([scanState, paths], index) => addScan(state, String(100 + index), scanState, paths))
      expect((await status('--fail-on high')).code).toBe(code)
      expect((await astra('malware status -s 1 --fail-on high')).code).toBe(code)
      expect((await astra('malware status -s 1')).stdout.includes('Nothing found')).toBe(code === 0)
      const findings = await astra('malware findings -s 1')
      expect([findings.code, findings.rows.length]).toEqual([code === 6 ? 6 : 0, count])
    },
  )
})

it('does not call a site OK by a malware scan that is months old', async () => {
  const { state, status } = await tidyAccount()
  for (const scan of state.malwareScans) scan.createdAt = ago(90)
  const { items, sites } = (await status()).json
  expect([items, sites]).toMatchObject([[{ kind: 'scan_outdated', severity: 'low' }], [{ health: 'attention' }]])
})

it.each([
  ['30 days ago', ago(30), 'ok', 0],
  ['31 days ago', ago(31), 'attention', 6],
  ['the future', ago(-9), 'unknown', 6],
  ['an unreadable date', 'last spring', 'unknown', 6],
])('agrees with the malware commands about a clean scan of %s', async (_, createdAt, health, code) => {
  const { state, status, astra } = await tidyAccount()
  for (const scan of state.malwareScans) scan.createdAt = createdAt
  expect((await status()).json.sites[0].health).toBe(health)
  for (const line of ['malware status --fail-on critical', 'malware findings'])
    expect([line, (await astra(`${line} --site 1`)).code]).toEqual([line, code])
  expect((await astra('malware status --site 1')).stdout.includes('Nothing found')).toBe(code === 0)
})

it('advises reconnecting a disconnected plugin before any step that needs the plugin', async () => {
  const { state, status, astra } = await tidyAccount()
  await astra('ip-rules add 203.0.113.7 -s 1 --no-sync')
  Object.assign(state.sites[0], { state: 'disconnected', workerVersion: '2.4.0' })
  state.malwareScans.length = 0
  const { items } = (await status()).json
  expect(items.map(({ kind }: any) => kind)).toEqual([
    'plugin_disconnected',
    'push_missed',
    'plugin_outdated',
    'never_scanned',
  ])
  expect(new Set(items.map(({ command }: any) => command))).toEqual(new Set(['astra sites reconnect 1']))
})

describe('a part that cannot be read', () => {
  it.each([
    ['/api/waf/sites', ['ok']],
    ['/api/waf/plugins/scanner/scans', ['ok', 'unknown']],
    ['/api/waf/plugins/scanner/issues', ['ok', 'unknown']],
    ['/api/waf/client/versions', ['ok', 'unknown']],
    ['/api/vapt/projects', ['ok']],
    ['/api/vapt/audits', ['unknown', 'ok']],
    ['/api/vapt/issues', ['unknown', 'ok']],
    ['/api/vapt/certificates', ['unknown', 'ok']],
    ['/api/subscriptions', ['unknown', 'ok']],
    ['/api/me', ['unknown', 'ok']],
  ])('%s makes the status inconclusive, and the other parts are still read', async (path, expected) => {
    const { status, sandbox, astra } = await tidyAccount()
    for (const answer of [500, 404]) {
      failing(sandbox, new RegExp(path), answer)
      const { code, json } = await status('--fail-on info')
      expect([code, healths(json)]).toEqual([6, expected])
      expect(json.doubts[0]).toContain('could not be read')
    }
    expect((await astra('status')).stdout).toMatch(/^Cannot tell[^]*could not be read/)
  })

  it('does not hide a failure at --fail-on, and is reported once for all affected sites', async () => {
    const { astra, sandbox } = await setUp()
    failing(sandbox, /scanner\/scans/, 500)
    expect((await astra('status')).code).toBe(6)
    const { code, json } = await astra('status --json --fail-on critical')
    expect(code).toBe(1)
    expect(json.doubts).toEqual([expect.stringMatching(/ and 3 more: The malware scans could not be read/)])
    expect(ofKind(json, 'never_scanned')).toEqual([])
  })

  it('includes an incomplete list', async () => {
    const { status, sandbox } = await tidyAccount()
    sandbox.intercept = async (request, next) =>
      /waf\/sites\?/.test(request.url)
        ? Response.json({ ...(await (await next()).json()), 'hydra:totalItems': 2 })
        : next()
    expect(await status()).toMatchObject({ code: 6, json: { doubts: [expect.stringContaining('incomplete')] } })
  })

  it.each([
    ['an issue', 'issues', '41', { status: 'unsolved', severity: 'Blocker' }],
    ["an issue's status", 'issues', '43', { status: 'triaged' }],
    ['a scan', 'malwareScans', '3', { state: 'odd' }],
    ['protection', 'sites', '1', { options: { protectionEnabled: true, protectionMode: 'odd' } }],
  ])('includes an unknown value for %s', async (_, table, id, fields) => {
    const { status, state } = await tidyAccount()
    Object.assign(byId(state[table], id), fields)
    const { code, json } = await status('--fail-on high')
    expect([code, healths(json).sort()]).toEqual([6, ['ok', 'unknown']])
  })
})

describe('an area that the account may not list', () => {
  it.each([
    ['waf', 'sites'],
    ['vapt', 'projects'],
  ])('is left out: %s', async (area, key) => {
    const { status, sandbox, astra } = await tidyAccount()
    failing(sandbox, new RegExp(`/api/${area}/`), 403)
    expect(await status()).toMatchObject({ code: 0, json: { [key]: [], doubts: [], leftOut: [key] } })
    const { stdout } = await astra('status')
    expect(stdout).toContain(`may not list ${key}`)
    expect(stdout).not.toContain('Nothing needs you')
  })

  it.each([
    ['waf', 'vapt', '--project 1'],
    ['vapt', 'waf', "--site '*'"],
  ])('prevents a verdict, unless the account does not have the product: %s', async (area, other, narrowed) => {
    const { status, sandbox, state } = await tidyAccount()
    failing(sandbox, new RegExp(`/api/${area}/`), 403)
    const subscribeTo = (product: string) => state.plans.forEach((plan: any) => (plan.product = product))
    subscribeTo(area)
    const { code, json } = await status('--fail-on high')
    expect([code, json.doubts]).toEqual([6, [expect.stringContaining(narrowed.split(' ')[0]!)]])
    expect((await status(`--fail-on high ${narrowed}`)).code).toBe(0)
    subscribeTo(other)
    expect((await status('--fail-on high')).code).toBe(0)
    failing(sandbox, new RegExp(`/api/(${area}/|subscriptions)`), 403)
    expect((await status('--fail-on high')).code).toBe(6)
  })

  it('does not make an account with neither area read as clean', async () => {
    const { status, sandbox } = await tidyAccount()
    failing(sandbox, /\/api\/(waf|vapt)\//, 403)
    expect(await status()).toMatchObject({ code: 3, stdout: '' })
  })

  it('can be billing: the projects still show their trials', async () => {
    const { astra, sandbox } = await setUp()
    failing(sandbox, /\/api\/subscriptions/, 403)
    const { code, json } = await astra('status --json')
    expect([code, ofKind(json, 'trial_ending').length]).toEqual([0, 1])
  })

  it('can be everything, for a new customer', async () => {
    const { astra } = await setUp({ as: 'newcomer' })
    expect(await astra('status')).toMatchObject({ code: 0, stdout: 'This account has no sites or projects.\n' })
  })
})

describe('a server that lacks a field', () => {
  /** Each change gives the tidy account one item, which depends on the field. */
  const CASES: [table: string, field: string, id: string, change: object][] = [
    ['sites', 'state', '1', { state: 'disconnected' }],
    ['sites', 'gkSync', '1', { gkSync: false }],
    ['sites', 'workerVersion', '1', { workerVersion: '2.4.0' }],
    ['sites', 'cms', '1', { workerVersion: '2.4.0' }],
    ['sites', 'options', '1', { options: { protectionEnabled: false } }],
    ['malwareScans', 'site', '', {}],
    ['issues', 'severity', '41', { status: 'unsolved' }],
    ['issues', 'status', '41', { status: 'unsolved' }],
    ['issues', 'assignedTo', '48', { status: 'unsolved', assignedTo: '1' }],
    ['certificates', 'expiresAt', '1', { expiresAt: ago(-3) }],
    ['certificates', 'audit', '1', { expiresAt: ago(-3) }],
    ['audits', 'dueAt', '16', { progress: 'manual' }],
    ['subscriptions', 'status', '1', { status: 'trialing', trialEndsAt: ago(-2) }],
  ]

  it.each(CASES)(
    '%s.%s gives the item or an inconclusive result, never a clean account',
    async (table, field, id, change) => {
      const { status, state, sandbox } = await tidyAccount()
      if (id) Object.assign(byId(state[table], id), change)
      // Only the other site's scans are left.
      else for (const scan of state[table]) scan.site = '2'
      expect((await status('--fail-on info')).code).toBe(1)
      const namings = [{ drop: [field] }, { itemOnly: [field] }, { rename: { [field]: 'zz' } }]
      const dialects = [
        ...namings.map((naming) => ({ tables: { [table]: naming } })),
        { tables: { [table]: namings[2] }, closed: 'all' },
      ]
      for (const dialect of dialects as Dialect[]) {
        sandbox.quirks.dialect = dialect
        const { code, json } = await status('--fail-on info')
        expect([1, 6], JSON.stringify(dialect)).toContain(code)
        expect(healths(json), JSON.stringify(dialect)).not.toEqual(['ok', 'ok'])
      }
    },
  )

  it('is conclusive if the user has ruled out the missing date', async () => {
    const { astra, status, sandbox } = await tidyAccount()
    sandbox.quirks.dialect = { tables: { certificates: { drop: ['expiresAt'] } } }
    expect((await status()).json.doubts).toEqual([expect.stringContaining('config set fields.certificates.expiresAt')])
    await astra('config set fields.certificates.expiresAt none')
    expect((await status()).code).toBe(0)
  })

  it('finds the same items when every link is bare', async () => {
    const { astra, sandbox } = await setUp()
    const usual = (await astra('status --json')).json
    sandbox.quirks.dialect = { bareIris: true, numericIds: true, version4: true }
    expect((await astra('status --json')).json).toEqual(usual)
  })
})

describe('the Markdown report', () => {
  it('holds the items, the lines and the doubts', async () => {
    const { astra, sandbox, dir } = await setUp()
    failing(sandbox, /certificates/, 500)
    expect((await astra('status --report markdown=out/weekly.md')).code).toBe(6)
    const report = readFileSync(join(dir, 'out/weekly.md'), 'utf8')
    expect(report).toContain(
      '| high | staging.example.com | Protection is off. | `astra protection set blocking --site 4` |',
    )
    expect(report).toContain('| The certificates could not be read.')
    expect(report).toContain('| Storefront | Needs you, partly read | At least 2 critical, 2 high')
    expect(report).toContain('| shop.example.com | OK | Blocking |')
  })

  it("keeps the server's text as text", async () => {
    const { astra, state, dir } = await tidyAccount()
    const hostile =
      'a | b <img src=x> [c](https://e.example) ![d](x) `e` **f** www.e.example\n# g \x1b[2J\u202e ##[error]'
    Object.assign(byId(state.issues, '41'), { id: '4`|<b>', status: 'unsolved', title: hostile })
    Object.assign(state.sites[0], { domain: hostile, state: 'disconnected', disconnectedMessage: hostile })
    byId(state.malwareScans, '3').state = hostile
    state.projects[0].name = hostile
    await astra('status --report markdown=weekly.md')
    const report = readFileSync(join(dir, 'weekly.md'), 'utf8')
    expect(report).not.toMatch(UNSAFE)
    expect(report).not.toContain('##[')
    const html = await marked(report)
    const tags = new Set([...html.matchAll(/<(\w+)/g)].map(([, tag]) => tag))
    expect([...tags].sort()).toEqual(['code', 'h2', 'h3', 'p', 'table', 'tbody', 'td', 'th', 'thead', 'tr'])
    expect(html.split('a | b &lt;img src=x&gt; [c](https://e.example)')).toHaveLength(9)
  })

  it("never leaves an earlier run's report in the file", async () => {
    const { astra, sandbox, dir } = await tidyAccount()
    writeFileSync(join(dir, 'weekly.md'), 'Nothing needs you.')
    failing(sandbox, /./, 500)
    expect((await astra('status --report markdown=weekly.md')).code).toBe(5)
    expect(readFileSync(join(dir, 'weekly.md'), 'utf8')).toMatch(/^## Astra status.*\n\nThe status could not be read/)
  })

  it.each(['sarif=a.sarif', 'weekly.md', 'markdown=-', 'markdown=.'])(
    'refuses %s before it asks anything',
    async (flag) => {
      const { astra, sandbox } = await setUp()
      expect((await astra(`status --report ${flag}`)).code).toBe(2)
      expect(sandbox.requests).toEqual([])
    },
  )
})
