import { describe, expect, it } from 'vitest'
import { setUp } from '../support/cli'

describe('auditors', () => {
  it.each([
    ['analyst', 0],
    ['employee', 0],
    ['owner', 3],
    ['sales', 3],
    ['vapt-readonly', 3],
  ] as const)('list and assign as %s exit %i', async (as, code) => {
    const { astra, sandbox } = await setUp({ as })
    expect((await astra('auditors list')).code).toBe(code)
    expect((await astra('auditors assign --audit 17 --to "Analyst Beta"')).code).toBe(code)
    expect(sandbox.requests.some((request) => request.path.includes('auditor'))).toBe(code === 0)
  })

  it.each([
    ['me', 'analyst'],
    ['10', 'analyst2'],
    ['analyst BETA', 'analyst2'],
    ['Analyst2@Example.com', 'analyst2'],
  ] as const)('assigns %s, and again is a quiet success', async (to, role) => {
    const { astra, sandbox, writes } = await setUp({ as: 'analyst' })
    const entry = { audit: { id: '17' }, auditor: { id: sandbox.accounts[role].id } }
    expect((await astra(`auditors assign --audit 17 --to "${to}" --json`)).json).toMatchObject({
      assigned: [{ ...entry, reason: null }],
      skipped: [],
      failed: [],
    })
    const again = await astra(`auditors assign --audit 17 --to "${to}" --json`)
    expect([again.code, again.stderr, again.json]).toMatchObject([
      0,
      '',
      { assigned: [], skipped: [{ ...entry, reason: 'already assigned' }] },
    ])
    expect(writes()).toHaveLength(1)
  })

  it('refuses an automated audit, a second auditor without --add and a stranger, before any write', async () => {
    const { astra, sandbox, writes } = await setUp()
    expect(await astra('auditors assign -a 17 -a 18 --to me --yes')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('automated'),
    })
    expect(await astra('auditors assign -a 16 --to me')).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/Analyst Alpha[^]*--add/),
    })
    expect(await astra('auditors assign -a 17 --to owner@example.com')).toMatchObject({
      code: 4,
      stderr: expect.stringContaining('Analyst Beta'),
    })
    expect(writes()).toEqual([])
    expect((await astra('auditors assign -a 16 --to me --add')).code).toBe(0)
    expect(sandbox.state.auditAuditors.filter((row) => row.audit === '16')).toHaveLength(2)
  })

  it("does not take another audit's auditor for this one's when the server ignores the filter", async () => {
    const { astra } = await setUp({ as: 'analyst', quirks: { ignoreFilters: true } })
    expect((await astra('auditors assign -a 17 --to me --json')).json.assigned).toHaveLength(1)
  })
})
