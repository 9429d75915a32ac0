// Tests values that arrive in an unexpected shape: an object or a number for an enum, a plain array, a list with
// missing fields, or a bare IRI.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it, onTestFinished } from 'vitest'
import { createClient } from '../../../src'
import { DIALECTS } from '../../../src/sandbox'
import { rewrite } from '../../commands/account/support'
import { setUp } from '../../support/cli'
import { samples } from '../../support/files'
import { openUi } from '../../support/ui'

const speaking = (dialect: object, quirks = {}) => setUp({ quirks: { dialect, ...quirks } })
const { shapes, ignoredFilters } = DIALECTS.reshaped.tables!.issues!
const OBJECTS = { tables: { issues: { shapes, ignoredFilters } } }
const ids = (rows: any[]) => rows.map(({ id }) => id)
const rightIds = async (line: string) => ids((await (await setUp()).astra(`${line} --json`)).json)

describe('severity as an object', () => {
  it('is never listed as a match, and lists correctly once its inner field is named', async () => {
    const { astra } = await speaking(OBJECTS)
    const line = 'issues list -a 16 --severity low'
    for (const format of ['', '--format ndjson', '--limit 1'])
      expect(await astra(`${line} ${format}`), format).toMatchObject({
        code: 6,
        stdout: '',
        stderr: expect.stringContaining('astra config set fields.issues.severity severity.name'),
      })
    expect((await astra('gate -p 1')).code).toBe(6)
    await astra('config set fields.issues.severity severity.name')
    expect(ids((await astra(`${line} --json`)).json)).toEqual(await rightIds(line))
    expect((await astra('gate -p 1')).code).toBe(1)
  })

  it('gets a notice in a list that is not filtered by it', async () => {
    const { code, stderr } = await (await speaking(OBJECTS)).astra('issues list -a 16')
    expect([code, stderr]).toEqual([0, expect.stringContaining('fields.issues.severity severity.name')])
  })

  it('is selected by no typed filter in the interface', async () => {
    const ui = await openUi('/vapt/1/vulnerabilities?audit=16', { world: await speaking(OBJECTS) })
    await ui.see('SQL injection')
    await ui.type('/-severity:critical')
    await ui.gone('SQL injection')
  })

  it('fails the library too', async () => {
    const { sandbox, dir, configDir, env } = await speaking(OBJECTS)
    const client = await createClient({ apiUrl: sandbox.url, cwd: dir, configDir, token: env.ASTRA_TOKEN })
    onTestFinished(() => client.close())
    const issues = client.api.issues.list({ audit: '16', severity: ['info'] })
    await expect(issues[Symbol.asyncIterator]().next()).rejects.toMatchObject({ code: 'unknown_field' })
  })

  it.each([
    ['a link to its record', shapes],
    ['an object', { severity: { critical: { name: 'critical' }, high: { name: 'high' }, low: { name: 'low' } } }],
  ])('is written as %s', async (_, shapes) => {
    const { astra, sandbox } = await speaking({ tables: { issues: { shapes } } })
    await astra('config set fields.issues.severity severity.name')
    expect((await astra('issues edit 41 --severity low')).code).toBe(0)
    expect(sandbox.state.issues.find(({ id }) => id === '41')!.severity).toBe('low')
  })

  it('is not written when its record is unknown', async () => {
    const { astra, sandbox, writes } = await speaking(OBJECTS)
    for (const issue of sandbox.state.issues) issue.severity = 'high'
    await astra('config set fields.issues.severity severity.name')
    expect([(await astra('issues edit 41 --severity low')).code, writes()]).toEqual([6, []])
  })

  it.skipIf(!samples)('is read from a real API Platform', async () => {
    const { astra, sandbox } = await setUp()
    const sample = JSON.parse(readFileSync(join(samples, 'shapes/severity-object.json'), 'utf8'))
    const members = sample['hydra:member'].map((row: any) => ({ ...row, audit: '/api/vapt/audits/16' }))
    rewrite(sandbox, '/api/vapt/issues', () => ({ 'hydra:member': members }))
    await astra('config set fields.issues.status state')
    const list = (severity: string) => astra(`issues list -a 16 --status all --severity ${severity} --json`)
    expect((await list('info')).code).toBe(6)
    await astra('config set fields.issues.severity severity.name')
    expect([(await list('info')).json, (await list('critical')).json.length]).toEqual([[], 1])
  })
})

describe('severity as a number', () => {
  const line = 'issues list -a 16 --severity critical'

  it('exits 6 with an example, and no guess', async () => {
    const { astra, sandbox } = await speaking(DIALECTS.numbered)
    const { code, stdout, stderr } = await astra(line)
    expect([code, stdout]).toEqual([6, ''])
    const [, title, number] = /"(.+)" has (\d)\. .*values\.issues\.severity\.WORD \2/.exec(stderr)!
    const { severity } = sandbox.state.issues.find((issue) => issue.title === title && issue.audit === '16')!
    expect(['info', 'low', 'medium', 'high', 'critical'][Number(number)]).toBe(severity)
    expect((await astra('gate -p 1')).code).toBe(6)
  })

  it('is mapped in replies, filters and bodies', async () => {
    const { astra, sandbox } = await speaking(DIALECTS.numbered)
    for (const [number, word] of ['info', 'low', 'medium', 'high', 'critical'].entries())
      await astra(`config set values.issues.severity.${word} ${number}`)
    expect(ids((await astra(`${line} --json`)).json)).toEqual(await rightIds(line))
    expect(sandbox.requests.map(({ query }) => query).join()).toContain('severity[]=4')
    expect((await astra('gate -p 1')).code).toBe(1)
    expect((await astra('issues edit 41 --severity info')).code).toBe(0)
    expect(sandbox.state.issues.find(({ id }) => id === '41')!.severity).toBe('info')
  })

  it('distinguishes 1.5 from 15', async () => {
    const { astra } = await speaking({ tables: { issues: { shapes: { severity: { critical: 1.5, low: 15 } } } } })
    await astra('config set values.issues.severity.low 15')
    expect((await astra('issues list -a 16 --severity low')).stdout).not.toMatch(/^41\b/m)
    expect((await astra('config set values.issues.severity.critical 1.5')).code).toBe(0)
    expect((await astra(line)).stdout).toMatch(/^41\b/m)
  })
})

describe('a row that cannot be checked against a filter', () => {
  const SITE = '--site shop.example.com'
  // prettier-ignore
  const LISTS = [
    ['/api/vapt/issues', 'severity', 'issues list -a 16 --severity info'],
    ['/api/vapt/issues', 'status', 'issues list -a 16 --status solved'],
    ['/api/vapt/issues', 'title', 'issues list -a 16 --search nothing'],
    ['/api/vapt/issues', 'audit', 'issues list -a 16'],
    ['/api/vapt/projects', 'state', 'projects list --state paused'],
    ['/api/vapt/audits', 'progress', 'gc list --progress reported'],
    ['/api/vapt/certificates', 'audit', 'certificates list -p 1'],
    ['/api/vapt/test-cases', 'result', 'test-cases list -a 16 --result failed'],
    ['/api/vapt/issues', 'severity', 'issues list -p 1 --severity info'],
    ['/api/waf/ip-rules', 'type', `ip-rules list ${SITE} --type trust`],
    ['/api/vapt/issues', 'status', 'issues list --all-projects --status solved'],
    ['/api/waf/threats', 'blockingStatus', `threats list ${SITE} --status blocked`],
    ['/api/waf/threats', 'ipAddress', `threats list ${SITE} --ip 192.0.2.0/24`],
    ['/api/waf/threats', 'createdAt', `threats list ${SITE} --since 1h`],
    ['/api/waf/logins', 'success', `logins list ${SITE} --result success`],
    ['/api/notifications', 'state', 'notifications list --unread'],
    ['/api/subscriptions', 'status', 'subscriptions list --status trialing'],
  ]

  it.each(LISTS)('fails %s when its %s is unreadable or blank: %s', async (path, field, line) => {
    const { astra, sandbox } = await setUp({ quirks: { ignoreFilters: true } })
    expect((await astra(line)).code).toBe(0)
    for (const value of [{ code: 7 }, null]) {
      // Only every second row is corrupted, so that the field is known to exist.
      rewrite(sandbox, path, (body) => ({
        ...body,
        'hydra:member': body['hydra:member'].flatMap((row: any) => [
          row,
          { ...row, '@id': null, id: `x${row.id}`, [field]: value },
        ]),
      }))
      const { code, stdout, stderr } = await astra(line)
      expect([code, stdout, stderr]).toEqual([6, '', expect.stringMatching(`config set fields\\.[\\w-]+\\.${field} `)])
    }
  })

  it('is taken as empty only where the field may be null', async () => {
    const { astra, sandbox } = await setUp({ quirks: { ignoreFilters: true } })
    const line = 'issues list -a 16 --assignee me --json'
    sandbox.state.issues.find(({ id }) => id === '41')!.assignedTo = sandbox.accounts.demo.id
    const mine = sandbox.state.issues.filter((one) => one.audit === '16' && one.assignedTo === sandbox.accounts.demo.id)
    expect(ids((await astra(line)).json).sort()).toEqual(ids(mine).sort())
    rewrite(sandbox, '/api/vapt/issues', (body) => ({
      ...body,
      'hydra:member': body['hydra:member'].map((row: any) => ({ ...row, assignedTo: { nick: 'demo' } })),
    }))
    expect((await astra(line)).code).toBe(6)
  })
})

it('does not treat an unreadable expiry as no expiry', async () => {
  const { astra, sandbox } = await setUp()
  rewrite(sandbox, '/api/waf/ip-rules', (body) => ({
    ...body,
    'hydra:member': body['hydra:member'].map((row: any) => ({ ...row, expiresAt: { date: '2020-01-01' } })),
  }))
  expect((await astra('ip-rules list -s 1 --expired')).code).toBe(6)
})

describe('a plain array', () => {
  const AUDITORS = '/api/users/1/all-auditors'

  it('is read, so that assigning works', async () => {
    const { astra, sandbox } = await speaking({ bareArrays: ['/api/users/{id}/all-auditors'] })
    expect((await astra('auditors assign --audit 17 --to analyst2@example.com')).code).toBe(0)
    expect(sandbox.state.auditAuditors.at(-1)).toMatchObject({ audit: '17', userAccount: sandbox.accounts.analyst2.id })
  })

  it('is read to its end where it has pages', async () => {
    const { astra, sandbox } = await setUp({ quirks: { pageCap: 1 } })
    const all = (await astra('auditors list --json')).json
    rewrite(sandbox, AUDITORS, (body) => body['hydra:member'])
    expect([all.length > 1, (await astra('auditors list --json')).json]).toEqual([true, all])
  })

  it.skipIf(!samples)('is read from a real API Platform', async () => {
    const { astra, sandbox } = await setUp()
    rewrite(sandbox, AUDITORS, () => JSON.parse(readFileSync(join(samples, 'shapes/auditors-bare-array.json'), 'utf8')))
    expect((await astra('auditors list --json')).json.map(({ lastName }: any) => lastName)).toEqual(['Alpha', 'Beta'])
  })

  it('lets no gate pass, and no sync remove a rule', async () => {
    const { astra, writes } = await speaking({ bareArrays: ['/api/vapt/issues', '/api/waf/ip-rules'] })
    const { code, json } = await astra('gate -p "Mobile API" --json')
    expect([code, json.reason]).toEqual([6, expect.stringContaining('plain array')])
    const synced = await astra('ip-rules sync - --tag feed -s 1 --yes', { stdin: '198.51.100.77' })
    expect([synced.code, writes()]).toEqual([6, []])
  })
})

describe('bare IRIs', () => {
  it.each([
    'issues list -a 16',
    'issues view 41',
    'issues list --all-projects',
    'projects list',
    'audits list -p 1',
    'comments list 41',
  ])('show the same names as embedded records: %s', async (line) => {
    const { astra, sandbox } = await setUp()
    const embedded = (await astra(line, { columns: 200 })).stdout
    sandbox.quirks.dialect = { bareIris: true }
    sandbox.requests.length = 0
    expect((await astra(line, { columns: 200 })).stdout).toBe(embedded)
    const lookups = sandbox.requests.map(({ path }) => path).filter((path) => /(labels|users)\/\d+$/.test(path))
    expect(lookups).toEqual([...new Set(lookups)])
  })

  it('stay as they came when the related list cannot be read', async () => {
    const { astra } = await speaking({ bareIris: true, paths: { '/api/vapt/labels': null } })
    expect(await astra('issues view 41')).toMatchObject({ code: 0, stdout: expect.stringMatching(/label \d/) })
  })

  it('do not need a team route to resolve "me"', async () => {
    const { astra } = await speaking({ bareIris: true, paths: { '/api/team-members': null } })
    expect((await astra('issues assign 42 --to me')).code).toBe(0)
    expect(ids((await astra('issues list -p 1 --assignee me --json')).json)).toContain('42')
  })
})

describe('a list with missing fields', () => {
  it("shows each site's protection from its item", async () => {
    const { astra, sandbox } = await setUp()
    const full = (await astra('sites list')).stdout
    sandbox.quirks.dialect = { tables: { sites: { itemOnly: ['options'] } } }
    expect([full.includes('blocking'), (await astra('sites list')).stdout]).toEqual([true, full])
  })

  it('does not rely on a filter that the server declares and then ignores', async () => {
    const line = 'issues list -a 16 --severity low'
    const { astra, sandbox } = await speaking({ tables: { issues: { itemOnly: ['severity'] } } })
    sandbox.intercept = (request, next) => {
      const url = new URL(request.url)
      const filters = [...url.searchParams.keys()].filter((key) => key.startsWith('severity'))
      for (const key of filters) url.searchParams.delete(key)
      return filters.length > 0 ? fetch(url, { headers: request.headers }) : next()
    }
    expect(ids((await astra(`${line} --json`)).json)).toEqual(await rightIds(line))
    sandbox.quirks.dialect = { tables: { issues: { drop: ['severity'] } } }
    expect(await astra(line)).toMatchObject({ code: 6, stdout: '' })
  })

  it("shows no other audit's sitemap", async () => {
    const { astra, sandbox } = await setUp()
    rewrite(sandbox, '/api/vapt/sitemaps', (body) => ({
      ...body,
      'hydra:member': body['hydra:member'].map((row: any) => ({ ...row, audit: undefined })),
    }))
    expect(await astra('audits sitemap 16')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('shop.example.com'),
    })
    sandbox.quirks.ignoreFilters = true
    expect(await astra('audits sitemap 16')).toMatchObject({ code: 6, stdout: '' })
  })

  it('lists no project under an organization when its team cannot be read', async () => {
    const { astra, sandbox } = await setUp({ quirks: { ignoreFilters: true } })
    sandbox.intercept = async (request, next) =>
      request.url.includes('/teams/') ? Response.json({}, { status: 403 }) : next()
    expect(await astra('orgs projects')).toMatchObject({ code: 6, stdout: '' })
  })

  it('takes every issue as unassigned, without a notice, when the server describes the field', async () => {
    const { astra, sandbox } = await setUp()
    for (const issue of sandbox.state.issues) issue.assignedTo = null
    const { json, stderr } = await astra('issues list -a 16 --assignee none --json')
    expect([ids(json), stderr]).toEqual([await rightIds('issues list -a 16'), ''])
  })

  it('matches no label that it cannot see', async () => {
    const { astra } = await speaking({ tables: { issues: { drop: ['labels'] } }, closed: 'all' })
    expect(await astra('issues list -a 16 --label pci_dss')).toMatchObject({ code: 6, stdout: '' })
  })
})

it('says that the findings are solved when their issue is not', async () => {
  const { astra, sandbox } = await setUp()
  sandbox.intercept = async (request, next) => {
    const reply = await next()
    sandbox.state.issues.find(({ id }) => id === '41')!.status = 'unsolved'
    return reply
  }
  const { code, stderr } = await astra('issues resolve 41 --as solved')
  expect(code).toBe(6)
  expect(stderr).toMatch(
    /is Unsolved, not Solved\. (\d) of its \1 findings? (is|are) now solved[^]*issues resolve 41 --as ready/,
  )
})
