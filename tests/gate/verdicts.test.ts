import { describe, expect, test } from 'vitest'
import { setUp, user } from '../support/cli'
import { daysAgo, emptyProject, full, ids, pentest, PROJECT, rewrite } from './support'

describe('the sample company', () => {
  test('a clean scan of last night does not hide the criticals of the pentest', async () => {
    const { astra, writes } = await setUp()
    const { code, json } = await astra('gate --project Storefront --json')
    expect(code).toBe(1)
    expect(json).toMatchObject({
      verdict: 'fail',
      project: { id: '1' },
      excused: [],
      counts: { blocking: 2, excused: 0 },
    })
    expect(json.counts.bySeverity).toEqual({ critical: 2, high: 2, medium: 2, low: 2, info: 1 })
    expect(ids(json.audits)).toEqual(['16', '18'])
    expect(ids(json.blocking)).toEqual(['41', '42'])
    expect(writes()).toEqual([])
  })

  test('the text gives each blocking issue its reason, link and next command, and ends with the verdict', async () => {
    const { astra } = await setUp()
    const { stdout } = await astra('gate --project Storefront --fail-on high')
    expect(stdout).toContain('It is high and under review, and the gate fails on high or above. A fix counts only once')
    expect(stdout).toContain('https://my.getastra.com/vapt/1/vulnerabilities/44?audit=16')
    expect(stdout).toContain('$ astra issues view 44')
    expect(stdout).toContain('2 medium, 2 low, 1 info')
    expect(stdout).toMatch(/FAIL Storefront: 4 open issues are high or above\.\nNext: astra issues view 4[12]\n$/)
  })

  test('it passes once the blocking issues are solved, and not while they wait for review', async () => {
    const { astra } = await setUp()
    await astra('issues resolve 41 42 --as ready --yes')
    expect((await astra('gate --project 1')).code).toBe(1)
    await astra('issues resolve 41 42 --as solved --yes')
    expect((await astra('gate --project 1')).code).toBe(0)
  })

  test('a project given by id takes three round trips in sequence', async () => {
    const { astra, sandbox } = await setUp()
    // Nothing after the list of audits is answered until all of it has been asked for.
    const third = ['/api/contexts/Audit', 'audits/16', 'audits/18', 'issues', 'issues']
    const held: (() => void)[] = []
    sandbox.intercept = async (_, next) => {
      if (sandbox.requests.length > 2)
        await new Promise<void>((release) => held.push(release) === third.length && held.forEach((go) => go()))
      return next()
    }
    expect((await astra('gate --project 1')).code).toBe(1)
    const [first, second, ...rest] = sandbox.requests.map(({ path }) => path.replace('/api/vapt/', ''))
    expect([first, second, rest.sort()]).toEqual(['projects/1', 'audits', third])
  })
})

describe('which audits are judged', () => {
  test('the newest finished one of each kind, and all that nothing has replaced', async () => {
    const { audit, gate } = await emptyProject()
    audit(100, { createdAt: daysAgo(9) }, [{}])
    audit(101, { createdAt: daysAgo(8), progress: 'automated' }, [{}])
    audit(102, { createdAt: daysAgo(7) })
    audit(103, { createdAt: daysAgo(6), cancelledAt: daysAgo(5) })
    audit(104, { ...full, createdAt: daysAgo(30), progress: 'reaudit' })
    audit(105, { ...pentest, createdAt: daysAgo(300), progress: 'reported' })
    audit(106, { ...pentest, createdAt: daysAgo(2), progress: 'manual' })
    const { code, json } = await gate()
    expect(ids(json.audits)).toEqual(['102', '103', '104', '105', '106'])
    expect(code).toBe(0)
    expect(json.notes).toEqual([
      'Audit 106 (audit 106) has not finished; only what it has found so far is counted.',
      'Audit 103 (audit 103) was cancelled; only what it has found so far is counted.',
    ])
  })

  test.each([
    ['is cancelled', { cancelledAt: daysAgo(0) }],
    ['has a cancelled delivery', { deliveryStatus: 'cancelled' }],
    ['is in review', { progress: 'review' }],
    ['has an unknown progress', { progress: 'archived' }],
    ['has no date', { createdAt: undefined }],
    ['is of another scan type', full],
    ['is vetted', { mode: 'vetted' }],
  ])('a later clean audit that %s replaces nothing', async (_, fields) => {
    const { audit, gate } = await emptyProject()
    audit(100, { createdAt: daysAgo(5) }, [{}])
    audit(101, fields)
    expect((await gate()).code).toBe(1)
  })

  test('two audits of the same second are both judged', async () => {
    const { audit, gate } = await emptyProject()
    const createdAt = daysAgo(1)
    audit(100, { createdAt }, [{}])
    audit(101, { createdAt })
    expect((await gate()).code).toBe(1)
  })

  test('--audit judges that audit alone, and refuses one of another project', async () => {
    const { astra } = await setUp()
    expect((await astra('gate --audit 18 --json')).json).toMatchObject({
      verdict: 'pass',
      audits: [{ id: '18' }],
      project: { name: 'Storefront' },
    })
    expect((await astra('gate --audit 18 --project 2')).code).toBe(2)
    expect((await astra('gate --audit 999 --project 1')).code).toBe(4)
  })

  test("other projects' audits and issues stay out when the server ignores filters", async () => {
    const { astra } = await setUp({ quirks: { ignoreFilters: true, pageCap: 5 } })
    const { code, json } = await astra('gate --project 2 --fail-on medium --json')
    expect([code, ids(json.audits)]).toEqual([0, ['15']])
  })
})

describe('what blocks', () => {
  test('an open issue at or above --fail-on', async () => {
    const { audit, gate } = await emptyProject()
    const severities = ['critical', 'high', 'medium', 'low', 'info']
    audit(
      100,
      {},
      severities.map((severity) => ({ severity })),
    )
    for (const [index, severity] of severities.entries())
      expect(ids((await gate(`--fail-on ${severity}`)).json.blocking)).toEqual(
        ['1001', '1002', '1003', '1004', '1005'].slice(0, index + 1),
      )
  })

  test('unsolved, help_wanted and under_review, and no other status', async () => {
    const { audit, gate } = await emptyProject()
    const statuses = ['unsolved', 'help_wanted', 'under_review', 'draft', 'solved', 'wont_fix', 'false_positive']
    audit(
      100,
      {},
      statuses.map((status) => ({ status })),
    )
    const { json } = await gate()
    expect(ids(json.blocking)).toEqual(['1001', '1002', '1003'])
    expect(json.doubts).toEqual([])
  })

  test('an issue in an audit that is still running, even when nothing has finished', async () => {
    const { audit, gate } = await emptyProject()
    audit(100, { ...pentest, progress: 'manual' }, [{}])
    expect((await gate()).code).toBe(1)
  })

  test('an issue on the last of many unstable pages', async () => {
    const { audit, gate } = await emptyProject({ quirks: { pageCap: 7, unstableOrder: true } })
    audit(100, {}, [...Array(60).fill({ status: 'solved' }), {}])
    expect(ids((await gate()).json.blocking)).toEqual(['10061'])
  })
})

describe('inconclusive', () => {
  test.each([
    ['no audit', undefined, [], 'The project has no audit yet.'],
    ['only a running audit', { progress: 'automated' }, [], 'No judged audit has finished.'],
    ['only a cancelled audit', { cancelledAt: daysAgo(0) }, [], 'No judged audit has finished.'],
    ['an unknown status', {}, [{ status: 'triaged' }], 'Issue 1001 might block. Its status "triaged" is unknown.'],
    ['no status', {}, [{ status: undefined }], 'Issue 1001 might block. It has no status.'],
    ['an unknown severity', {}, [{ severity: 'urgent' }], 'Issue 1001 might block. Its severity "urgent" is unknown.'],
    ['no severity', {}, [{ severity: undefined }], 'Issue 1001 might block. It has no severity.'],
  ])('%s', async (_, fields, issues, reason) => {
    const { audit, gate } = await emptyProject()
    if (fields) audit(100, fields, issues)
    const { code, json } = await gate()
    expect([code, json.verdict, json.reason]).toEqual([6, 'inconclusive', reason])
  })

  test('not for an odd issue that could not block anyway', async () => {
    const { audit, gate } = await emptyProject()
    audit(100, {}, [
      { status: 'triaged', severity: 'low' },
      { status: 'solved', severity: 'urgent' },
    ])
    expect((await gate()).code).toBe(0)
  })

  test.each([
    ['a short list of issues', /issues\?/, (body: any) => body['hydra:member'].pop(), 'the server sent 1 of 2 rows'],
    [
      'a short list of audits',
      /audits\?/,
      (body: any) => body['hydra:totalItems']++,
      'The list of audits is incomplete',
    ],
    [
      'an empty list for an audit that counts issues',
      /issues\?/,
      (body: any) => Object.assign(body, { 'hydra:member': [], 'hydra:totalItems': 0 }),
      'counts 2 issues, but the server listed none',
    ],
    [
      'a list without the current audit',
      /projects\//,
      (body: any) => (body.currentAudit = '/api/vapt/audits/777'),
      'the current audit, 777',
    ],
  ])('%s', async (_, pattern, change, reason) => {
    const { audit, gate, sandbox } = await emptyProject()
    audit(100, {}, [{ status: 'solved' }, { status: 'solved' }])
    rewrite(sandbox, pattern, (body) => {
      body['hydra:member']?.sort((a: any, b: any) => a.id - b.id)
      change(body)
    })
    const { code, json } = await gate()
    expect([code, json.reason]).toEqual([6, expect.stringContaining(reason)])
  })

  test('--max-audit-age goes by the newest audit that has finished', async () => {
    const { audit, gate } = await emptyProject()
    audit(100, { ...pentest, createdAt: daysAgo(200) })
    audit(101, { createdAt: daysAgo(15) })
    audit(102, { progress: 'automated' })
    expect((await gate('--max-audit-age 16d')).code).toBe(0)
    const { code, json } = await gate('--max-audit-age 14d')
    expect([code, json.reason]).toEqual([6, expect.stringContaining('is more than 14d old')])
  })
})

describe('errors keep their own exit codes', () => {
  test.each([
    [401, 3],
    [403, 3],
    [500, 5],
    [404, 5],
  ])('%i for the issues exits %i, with no verdict', async (status, code) => {
    const { audit, gate, sandbox } = await emptyProject()
    audit(100)
    sandbox.intercept = async (request, next) =>
      request.url.includes('/issues') ? new Response('', { status, headers: { 'retry-after': '0' } }) : next()
    expect(await gate()).toMatchObject({ code, stdout: '' })
  })

  test.each([
    '--fail-on severe',
    '--grace high',
    '--grace high=30',
    '--grace urgent=3d',
    '--grace high=1d,high=2d',
    '--compliance pci',
    '--report pdf=a.pdf',
    '--report sarif',
    '--report sarif=-',
    '--report sarif=a --report junit=./a',
    '--scan lightning --audit 100',
    '--wait 20',
    '--project -',
    '--baseline -',
  ])('%s exits 2 before any request', async (flags) => {
    const { gate, sandbox } = await emptyProject()
    expect((await gate(flags)).code).toBe(2)
    expect(sandbox.requests).toEqual([])
  })

  test('a CI token alone exits 3, and points to astra ci and to unattended sign-in', async () => {
    const { astra } = user({ ASTRA_ACCESS_TOKEN: 'ci-secret-90', ASTRA_PROJECT_ID: PROJECT })
    const { code, stderr } = await astra('gate')
    expect(code).toBe(3)
    expect(stderr).toMatch(/astra ci[^]*ASTRA_EMAIL, ASTRA_PASSWORD/)
    expect(stderr).not.toContain('ci-secret-90')
  })
})
