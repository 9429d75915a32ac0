import { describe, expect, test } from 'vitest'
import { beforeEachRequest, daysAgo, emptyProject, full, ids, outage, pentest } from './support'

const AUDITS = '/api/vapt/audits'
const running = { progress: 'automated', createdAt: daysAgo(0.01) }

describe('--wait', () => {
  test('waits for a running scan, says so, and judges what it found last', async () => {
    const { audit, addIssue, gate, sandbox } = await emptyProject()
    audit(100)
    const scan = audit(101, running)
    beforeEachRequest(sandbox, AUDITS, (count) => {
      if (count !== 2) return
      addIssue('101', { id: '1011' })
      scan.progress = 'completed'
    })
    const { code, json, stderr } = await gate('--wait 1m')
    expect([code, ids(json.audits), ids(json.blocking)]).toEqual([1, ['101'], ['1011']])
    expect(stderr.match(/Audit 101 \(audit 101\): scanning, 0 issues/g)).toHaveLength(1)
  })

  test('fails as soon as the scan finds a blocking issue', async () => {
    const { audit, addIssue, gate, sandbox } = await emptyProject()
    audit(100)
    audit(101, running)
    beforeEachRequest(sandbox, AUDITS, (count) => void (count === 1 && addIssue('101', { id: '1011' })))
    const { code, json } = await gate('--wait 1h')
    expect([code, json.doubts, json.notes]).toEqual([1, [], [expect.stringContaining('has not finished')]])
  })

  test('fails at once on an issue that the scan cannot clear', async () => {
    const { audit, gate } = await emptyProject()
    audit(100, pentest, [{}])
    audit(101, running)
    expect((await gate('--wait 1h')).code).toBe(1)
  })

  test('does not fail early on the scan that is about to be replaced', async () => {
    const { audit, gate, sandbox } = await emptyProject()
    audit(100, {}, [{}])
    const scan = audit(101, running)
    beforeEachRequest(sandbox, AUDITS, (count) => void (count === 1 && (scan.progress = 'completed')))
    expect((await gate('--wait 1m')).code).toBe(0)
  })

  test.each(['', '--audit 101'])('is inconclusive when the time runs out %s', async (flags) => {
    const { audit, astra } = await emptyProject()
    audit(100)
    audit(101, running)
    const { code, stdout } = await astra(`gate --wait 50ms ${flags}`)
    expect(code).toBe(6)
    expect(stdout).toMatch(/\(audit 101\) did not finish in time\..*\nNext: astra audits watch 101/)
  })

  test('is inconclusive when the scan is cancelled, even if a later one finishes', async () => {
    const { audit, gate, sandbox } = await emptyProject()
    const scan = audit(101, running)
    beforeEachRequest(sandbox, AUDITS, (count) => {
      if (count !== 1) return
      scan.cancelledAt = daysAgo(0)
      audit(102, { createdAt: daysAgo(0) })
    })
    const { code, json } = await gate('--wait 1m')
    expect([code, json.reason]).toEqual([6, 'Audit 101 (audit 101) was cancelled before it finished.'])
  })

  test('follows the one audit that was named', async () => {
    const { audit, gate, sandbox } = await emptyProject()
    const scan = audit(101, running)
    beforeEachRequest(sandbox, `${AUDITS}/101`, (count) => void (count === 1 && (scan.progress = 'completed')))
    expect((await gate('--audit 101 --wait 1m')).code).toBe(0)
  })

  test('does not wait for a pentest, or for a stuck scan that has been replaced', async () => {
    const { audit, gate } = await emptyProject()
    audit(99, { ...running, createdAt: daysAgo(30) })
    audit(100)
    audit(101, { ...pentest, progress: 'manual' })
    const { code, json } = await gate('--wait 1h')
    expect([code, json.notes]).toEqual([0, [expect.stringContaining('(audit 101) has not finished')]])
  })

  test('sits out an outage', async () => {
    const { audit, gate, sandbox } = await emptyProject()
    const scan = audit(101, running)
    beforeEachRequest(sandbox, AUDITS, (count) => {
      if (count > 0) scan.progress = 'completed'
      return count > 0 && count <= 3 ? outage() : undefined
    })
    expect(await gate('--wait 1m')).toMatchObject({ code: 0, stderr: expect.stringContaining('Still waiting') })
  })

  test('Ctrl-C exits 130', async () => {
    const { audit, gate, sandbox } = await emptyProject()
    audit(101, running)
    const interrupt = new AbortController()
    beforeEachRequest(sandbox, AUDITS, (count) => void (count === 1 && interrupt.abort()))
    expect((await gate('--wait 1h', { signal: interrupt.signal })).code).toBe(130)
  })
})

describe('--scan', () => {
  test('starts one scan and judges it', async () => {
    const { gate, writes } = await emptyProject({ scanSeconds: 0.2 })
    const { code, json } = await gate('--scan full --fail-on high')
    expect(code).toBe(1)
    expect(json.audits).toMatchObject([full])
    expect(json.blocking).toMatchObject([{ title: expect.stringContaining('Reflected') }])
    expect(writes()).toMatchObject([{ method: 'POST', path: AUDITS }])
  })

  test('waits for another scan first, and then starts its own', async () => {
    const { audit, gate, sandbox, writes } = await emptyProject({ scanSeconds: 0 })
    const other = audit(101, running)
    beforeEachRequest(sandbox, AUDITS, (count) => void (count === 1 && (other.progress = 'completed')))
    const { code, json, stderr } = await gate('--scan lightning')
    expect([code, ids(json.audits)]).toEqual([0, ['102']])
    expect(stderr).toContain('Waiting for an earlier scan')
    expect(writes()).toMatchObject([{ status: 201 }])
  })

  test('takes its turn when another pipeline gets in first', async () => {
    const { audit, gate, sandbox, writes } = await emptyProject({ scanSeconds: 0 })
    let rival: any
    beforeEachRequest(sandbox, AUDITS, (count) => {
      if (count === 1) rival = audit(101, running)
      if (count === 3) rival.progress = 'completed'
    })
    expect((await gate('--scan lightning')).code).toBe(0)
    expect(writes().map(({ status }) => status)).toEqual([422, 201])
  })

  test('cannot pass when its turn never comes, or on a dry run', async () => {
    const { audit, gate, writes } = await emptyProject()
    audit(100)
    expect((await gate('--scan lightning --dry-run')).code).toBe(6)
    audit(101, { ...running, ...full })
    const { code, json } = await gate('--scan lightning --wait 50ms')
    expect([code, json.reason]).toEqual([
      6,
      'The lightning scan was not started: Audit 101 (audit 101) did not finish in time.',
    ])
    expect(writes()).toEqual([])
  })

  test('cannot pass on a list that does not show its scan yet', async () => {
    const { audit, gate, sandbox } = await emptyProject()
    audit(100)
    let stale: unknown
    sandbox.intercept = async (request, next) =>
      request.url.includes('audits?') ? Response.json((stale ??= await (await next()).json())) : next()
    expect((await gate('--scan lightning --wait 50ms')).code).toBe(6)
  })

  test('a start whose answer is lost is found, and not repeated', async () => {
    const { gate, sandbox, writes } = await emptyProject({ scanSeconds: 0 })
    sandbox.intercept = async (request, next) => {
      const response = await next()
      return request.method === 'POST' ? 'drop' : response
    }
    expect((await gate('--scan lightning')).code).toBe(0)
    expect(writes()).toHaveLength(1)
  })

  test('an answer that names an old audit is not taken for a new scan', async () => {
    const { audit, gate, sandbox } = await emptyProject()
    const done = audit(100)
    sandbox.intercept = async (request, next) => (request.method === 'POST' ? Response.json(done) : next())
    expect((await gate('--scan lightning')).error.code).toBe('unconfirmed')
  })

  test('read-only mode exits 3, and a paused project 2', async () => {
    const { gate, writes } = await emptyProject()
    expect((await gate('--scan lightning --read-only')).code).toBe(3)
    expect(writes()).toEqual([])
    expect(await gate('--scan lightning --project 4')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('is paused'),
    })
  })
})
