import { describe, expect, test } from 'vitest'
import { dayIn, daysAgo, emptyProject, excusedIds, full, ids, rewrite } from './support'

const old = { createdAt: daysAgo(40) }

test('--allow-under-review excuses that status alone', async () => {
  const { audit, gate } = await emptyProject()
  audit(100, {}, [{ status: 'under_review' }, { status: 'help_wanted' }])
  const { json } = await gate('--allow-under-review')
  expect(ids(json.blocking)).toEqual(['1002'])
  expect(json.excused).toMatchObject([
    { issue: { id: '1001' }, by: 'under_review', why: expect.stringContaining('under review') },
  ])
})

describe('--compliance', () => {
  const [pci, gdpr] = ['2', '5']

  test('counts the issues under any of the standards', async () => {
    const { audit, gate } = await emptyProject()
    audit(100, {}, [{ labels: [pci] }, { labels: [gdpr] }, { labels: [] }, { labels: [pci], severity: 'low' }])
    const { json } = await gate('--compliance pci_dss')
    expect([ids(json.blocking), excusedIds(json)]).toEqual([['1001'], ['1002', '1003']])
    expect(ids((await gate('--compliance pci-dss,gdpr')).json.blocking)).toEqual(['1001', '1002'])
    expect((await gate('--compliance hipaa')).code).toBe(0)
  })

  test('looks up labels that come as bare links', async () => {
    const { audit, gate, sandbox } = await emptyProject()
    audit(100, {}, [{ labels: [pci] }, { labels: [gdpr] }])
    rewrite(sandbox, /issues\?/, (body) => {
      for (const issue of body['hydra:member']) issue.labels = issue.labels.map((label: any) => label['@id'])
    })
    const { json } = await gate('--compliance pci_dss')
    expect([ids(json.blocking), excusedIds(json)]).toEqual([['1001'], ['1002']])
  })

  test.each([
    ['left out', undefined],
    ['unknown', ['/api/vapt/labels/999']],
  ])('cannot pass when the labels are %s', async (_, labels) => {
    const { audit, gate, sandbox } = await emptyProject()
    audit(100, {}, [{ labels: [pci] }])
    rewrite(sandbox, /issues\?/, (body) => (body['hydra:member'][0].labels = labels))
    const { code, json } = await gate('--compliance pci_dss')
    expect([code, json.reason]).toEqual([6, expect.stringContaining('which standards')])
  })
})

describe('--grace', () => {
  test('excuses its own severity until the issue is that old', async () => {
    const { audit, gate } = await emptyProject()
    audit(100, old, [
      { severity: 'high', createdAt: daysAgo(29) },
      { severity: 'high', createdAt: daysAgo(31) },
      { severity: 'critical', createdAt: daysAgo(1) },
    ])
    const { json } = await gate('--fail-on high --grace high=30d')
    expect(ids(json.blocking)).toEqual(['1002', '1003'])
    expect(json.excused).toMatchObject([{ issue: { id: '1001' }, why: expect.stringContaining(`ends on ${dayIn(1)}`) }])
    expect((await gate('--fail-on high --grace high=60d --grace critical=2d')).code).toBe(0)
  })

  test.each(['', '--audit 102'])(
    'a new scan does not restart it, whatever became of the first copy %s',
    async (flags) => {
      const { audit, gate } = await emptyProject()
      audit(100, old, [{ alertReference: 'a', status: 'solved', severity: 'low' }])
      audit(101, { createdAt: daysAgo(10) })
      audit(102, {}, [{ alertReference: 'a' }, { alertReference: 'b' }])
      const { json } = await gate(`--grace critical=30d ${flags}`)
      expect([ids(json.blocking), excusedIds(json)]).toEqual([['1021'], ['1022']])
      expect(json.open[0].why).toContain(`First seen on ${dayIn(-40)}`)
    },
  )

  test('earlier audits are not read when no issue could be within it', async () => {
    const { audit, gate, sandbox } = await emptyProject()
    audit(100, { createdAt: daysAgo(50) })
    audit(101, old, [{}])
    expect((await gate('--grace critical=30d')).code).toBe(1)
    expect(sandbox.requests.filter(({ query }) => query.includes('audit=100'))).toEqual([])
  })

  test('cannot pass when an earlier audit came back short', async () => {
    const { audit, gate, sandbox } = await emptyProject()
    audit(100, old, [{ slug: 'a' }])
    audit(101, {}, [{ slug: 'a' }])
    rewrite(sandbox, /audit%5B%5D=100/, (body) => (body['hydra:member'] = []))
    expect((await gate('--grace critical=30d')).code).toBe(6)
  })

  test.each([
    ['in the future', daysAgo(-400), 6],
    ["missing, so that its audit's counts", undefined, 1],
  ])('cannot pass on a date that is %s', async (_, createdAt, code) => {
    const { audit, gate } = await emptyProject()
    audit(100, old, [{ createdAt }])
    expect((await gate('--grace critical=30d')).code).toBe(code)
  })
})

describe('--baseline', () => {
  test.each([
    ['the same alertReference', { alertReference: 'a', slug: 'x' }, { alertReference: 'a', slug: 'y' }, 0],
    ['the same slug', { slug: 'x' }, { slug: 'x', alertReference: 'a' }, 0],
    ['the same title', { title: 'T', slug: '' }, { title: 'T', slug: 'x' }, 0],
    ['a severity that has fallen', { slug: 'x' }, { slug: 'x', severity: 'high' }, 0],
    [
      'another alertReference under the same slug and title',
      { alertReference: 'a', slug: 'x', title: 'T' },
      { alertReference: 'b', slug: 'x', title: 'T' },
      1,
    ],
    ['another slug under the same title', { slug: 'x', title: 'T' }, { slug: 'y', title: 'T' }, 1],
    ['no name at all', { title: undefined }, { title: undefined }, 1],
    ['a severity that has risen', { slug: 'x', severity: 'high' }, { slug: 'x' }, 1],
    ['an issue that had been solved', { slug: 'x', status: 'solved' }, { slug: 'x' }, 1],
    ['an issue that was a draft', { slug: 'x', status: 'draft' }, { slug: 'x' }, 1],
    ['an earlier severity that is unknown', { slug: 'x', severity: undefined }, { slug: 'x' }, 6],
  ])('%s', async (_, before, now, code) => {
    const { audit, gate } = await emptyProject()
    audit(100, old, [before])
    audit(101, {}, [now])
    expect((await gate('--fail-on high --baseline 100')).code).toBe(code)
  })

  test('one old issue excuses one issue in each audit, not every find of the same rule', async () => {
    const { audit, gate } = await emptyProject()
    audit(100, old, [{ alertReference: 'xss', title: 'XSS in search' }])
    audit(101, {}, [
      { alertReference: 'xss', title: 'XSS in checkout' },
      { alertReference: 'xss', title: 'XSS in search' },
    ])
    audit(102, full, [{ alertReference: 'xss', title: 'XSS in search' }])
    const { json } = await gate('--baseline "Audit 100"')
    expect([ids(json.blocking), excusedIds(json)]).toEqual([['1011'], ['1012', '1021']])
  })

  test('an issue that names no audit cannot excuse itself through an ignored filter', async () => {
    const { audit, gate, sandbox } = await emptyProject({ quirks: { ignoreFilters: true } })
    audit(100, old)
    audit(101, {}, [{}])
    rewrite(sandbox, /issues[?/]/, (body) =>
      (body['hydra:member'] ?? [body]).forEach((issue: any) => delete issue.audit),
    )
    expect((await gate('--baseline 100')).code).toBe(6)
  })

  test('scanning again does not turn a failure green', async () => {
    const { audit, gate } = await emptyProject()
    audit(100, old)
    audit(101, { createdAt: daysAgo(2) }, [{ slug: 'new' }])
    audit(102, {}, [{ slug: 'new' }])
    expect((await gate('--baseline 100')).code).toBe(1)
  })

  test.each([
    ['a running audit', '101', 2],
    ["another project's audit", '16', 2],
    ['a word that would move', 'previous', 4],
    ['a URL that names no audit', 'https://my.getastra.com/vapt/90/scans', 4],
  ])('%s is refused', async (_, baseline, code) => {
    const { audit, gate } = await emptyProject()
    audit(100, old, [{}])
    audit(101, { progress: 'automated' }, [{}])
    expect((await gate(`--baseline ${baseline}`)).code).toBe(code)
  })
})

describe('waivers', () => {
  const waiver = (issue: string, until: string) =>
    `    - issue: ${issue}\n      reason: Blocked at the firewall\n      until: ${until}\n`

  test('name an id, a slug or an alertReference, and each lists what it excused', async () => {
    const { audit, gate, astra, writeConfig } = await emptyProject()
    audit(100, {}, [{}, { slug: 'sqli' }, { alertReference: '040012' }, { alertReference: '040012' }])
    writeConfig(`gate:\n  waivers:\n${['1001', 'sqli', '040012'].map((name) => waiver(name, dayIn(5))).join('')}`)
    const { code, json } = await gate()
    expect(code).toBe(0)
    expect(json.reason).toBe('No open issue is critical, apart from 4 excused.')
    expect(json.waivers.map(({ state, excused }: any) => [state, excused.sort()])).toEqual([
      ['used', ['1001']],
      ['used', ['1002']],
      ['used', ['1003', '1004']],
    ])
    expect((await astra('gate')).stdout).toContain(`Waived until ${dayIn(5)}: Blocked at the firewall`)
    expect((await gate('--no-config')).code).toBe(1)
  })

  test('hold through their last day; expired and unused ones are reported', async () => {
    const { audit, gate, astra, writeConfig } = await emptyProject()
    audit(100, {}, [{}, {}, { title: 'A title' }])
    writeConfig(
      `gate:\n  waivers:\n${waiver('1001', dayIn(0))}${waiver('1002', dayIn(-1))}${waiver('A title', dayIn(9))}`,
    )
    const { json } = await gate()
    expect(ids(json.blocking)).toEqual(['1002', '1003'])
    expect(json.waivers.map(({ state }: any) => state)).toEqual(['used', 'expired', 'unused'])
    const { stdout } = await astra('gate')
    expect(stdout).toContain('The waiver for 1002 expired')
    expect(stdout).toContain('The waiver for A title is unused')
  })

  test('do not make up for an audit that has not finished', async () => {
    const { audit, gate, writeConfig } = await emptyProject()
    audit(100, { progress: 'automated' }, [{}])
    writeConfig(`gate:\n  waivers:\n${waiver('1001', dayIn(5))}`)
    expect((await gate()).code).toBe(6)
  })
})
