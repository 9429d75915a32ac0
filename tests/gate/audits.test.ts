import { describe, expect, test } from 'vitest'
import { beforeEachRequest, daysAgo, emptyProject, full, ids, outage, pentest, rewrite } from './support'

describe('audits start', () => {
  test('starts a lightning scan, and refuses a second while it runs', async () => {
    const { astra, writes } = await emptyProject()
    expect((await astra('audits start --dry-run')).stdout).toContain('an automated lightning scan of Checkout')
    expect(writes()).toEqual([])
    const { json } = await astra('audits start --json')
    expect(json).toMatchObject({ project: { id: '90' }, mode: 'automated', automatedScanType: 'lightning' })
    expect(await astra('audits start --type full')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(`audits watch ${json.id}`),
    })
    expect(writes()).toHaveLength(1)
  })

  test('--wait follows it to its end, beside a running pentest', async () => {
    const { astra, audit } = await emptyProject({ scanSeconds: 0.2 })
    audit(100, { ...pentest, progress: 'manual' })
    const { code, json } = await astra('audits start --type full --wait 1m --json')
    expect([code, json.progress, json.totalIssueCount]).toEqual([0, 'completed', 4])
  })

  test("work for Astra's analysts needs consent", async () => {
    const { astra } = await emptyProject()
    expect((await astra('audits start --mode vetted --json')).error.code).toBe('consent_required')
    expect((await astra('audits start --mode manual --type full --yes')).code).toBe(2)
    expect((await astra('audits start --mode manual --yes --json')).json).toMatchObject({
      mode: 'manual',
      automatedScanType: null,
    })
  })
})

describe('audits watch', () => {
  test.each([
    ['finishes', { progress: 'reported' }, '', 0],
    ['is cancelled', { cancelledAt: daysAgo(0) }, '', 6],
    ['stays in review', { progress: 'review' }, '--wait 300ms', 6],
  ])('an audit that %s', async (_, change, flags, code) => {
    const { astra, audit, sandbox } = await emptyProject()
    const scan = audit(100, { progress: 'automated' }, [{}])
    beforeEachRequest(sandbox, '/api/vapt/audits/100', (count) => void (count === 1 && Object.assign(scan, change)))
    const result = await astra(`audits watch 100 --json ${flags}`)
    expect([result.code, result.json]).toMatchObject([code, change])
    expect(result.stderr).toContain('scanning, 1 issue')
  })

  test('an outage that lasts to the deadline exits 5', async () => {
    const { astra, audit, sandbox } = await emptyProject()
    audit(100, { progress: 'automated' })
    beforeEachRequest(sandbox, '/api/vapt/audits/100', (count) => (count > 0 ? outage() : undefined))
    expect((await astra('audits watch 100 --wait 300ms')).code).toBe(5)
  })
})

describe('audits cancel', () => {
  test('needs consent, is quiet the second time, and refuses a finished audit', async () => {
    const { astra, audit, writes } = await emptyProject()
    audit(100)
    const scan = audit(101, { progress: 'automated' })
    expect((await astra('audits cancel 101')).code).toBe(2)
    expect((await astra('audits cancel 100 --yes')).code).toBe(2)
    expect(writes()).toEqual([])
    expect((await astra('audits cancel 101 --yes')).code).toBe(0)
    expect(scan.cancelledAt).toBeTruthy()
    expect(await astra('audits cancel 101')).toMatchObject({ code: 0, stdout: expect.stringContaining('already') })
    expect(writes()).toHaveLength(1)
  })

  test('a 200 that changed nothing exits 6', async () => {
    const { astra, audit, sandbox } = await emptyProject()
    audit(101, { progress: 'automated' })
    sandbox.intercept = async (request, next) => (request.method === 'PATCH' ? Response.json({}) : next())
    expect((await astra('audits cancel 101 --yes')).code).toBe(6)
  })
})

describe('audits diff', () => {
  test('sorts issues into new, fixed, returned, changed and dismissed', async () => {
    const { astra, audit } = await emptyProject()
    audit(100, { createdAt: daysAgo(9) }, [
      { alertReference: 'same', title: 'Old words' },
      { slug: 'gone' },
      { slug: 'solved' },
      { slug: 'back', status: 'solved' },
      { title: 'Rises', severity: 'low' },
      { slug: 'accepted' },
      { slug: 'long-solved', status: 'solved' },
    ])
    audit(101, {}, [
      { alertReference: 'same', title: 'New words' },
      { slug: 'fresh' },
      { slug: 'solved', status: 'solved' },
      { slug: 'back' },
      { title: 'Rises', severity: 'high' },
      { slug: 'accepted', status: 'wont_fix' },
      { slug: 'unpublished', status: 'draft' },
    ])
    const { json } = await astra('audits diff 100 101 --json')
    expect([json.new, json.fixed, json.returned, json.dismissed].map(ids)).toEqual([
      ['1012'],
      ['1002', '1013'],
      ['1014'],
      ['1016'],
    ])
    expect(json).toMatchObject({
      changed: [{ issue: { id: '1015' }, from: 'low', to: 'high' }],
      unchanged: 1,
      notes: [],
    })
    expect((await astra('audits diff "Audit 100" "Audit 101"')).stdout).toContain(
      '1 new, 1 returned, 1 changed in severity, 2 fixed, 1 dismissed, 1 unchanged.',
    )
  })

  test('warns when a missing issue may only be untested, and when the order looks wrong', async () => {
    const { astra, audit } = await emptyProject()
    audit(100, full, [{}])
    audit(101, { progress: 'automated', createdAt: daysAgo(5) })
    expect((await astra('audits diff 100 101 --json')).json.notes).toEqual(
      ['has not finished', 'another kind', 'the older'].map((words) => expect.stringContaining(words)),
    )
  })

  test('a short list is never read as fixes', async () => {
    const { astra, audit, sandbox } = await emptyProject()
    audit(100, {}, [{ slug: 'a' }])
    audit(101, {}, [{ slug: 'a' }])
    rewrite(sandbox, /audit=101/, (body) => (body['hydra:member'] = []))
    expect(await astra('audits diff 100 101')).toMatchObject({ code: 6, stdout: '' })
  })
})

describe('scans whose type the server does not give', () => {
  const untyped = (days: number) => ({ automatedScanType: undefined, createdAt: daysAgo(days) })

  test('cannot pass over an issue that no later scan lists, until it is closed, waived or allowed', async () => {
    const { audit, gate, writeConfig, sandbox } = await emptyProject()
    audit(100, untyped(9), [{ slug: 'a' }, { slug: 'b' }, { slug: 'c', severity: 'low' }])
    audit(101, untyped(5), [{ slug: 'b', status: 'solved' }])
    audit(102, untyped(1))
    const { code, json } = await gate()
    expect([code, json.open.map(({ issue, standing }: any) => [issue.id, standing])]).toEqual([6, [['1001', 'unsure']]])
    expect(json.reason).toMatch(/audit 100.*waive it.*--allow-untyped-scans.*fields.audits.automatedScanType/)
    expect((await gate('--allow-untyped-scans')).code).toBe(0)
    writeConfig('gate: {allowUntypedScans: true}')
    expect((await gate()).code).toBe(0)
    writeConfig('gate: {waivers: [{issue: a, reason: Known, until: 2999-01-01}]}')
    expect((await gate()).code).toBe(0)
    sandbox.state.issues.find(({ id }) => id === '1001')!.status = 'solved'
    expect((await gate('--no-config')).code).toBe(0)
  })

  test('are read many to a request', async () => {
    const { audit, gate, sandbox } = await emptyProject()
    for (let id = 1000; id < 3000; id++) audit(id, untyped(3000 - id), id === 1000 ? [{}] : [])
    expect((await gate()).code).toBe(6)
    expect(sandbox.requests.length).toBeLessThan(60)
  })
})
