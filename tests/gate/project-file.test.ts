import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { tempDir } from '../support/files'
import { daysAgo, emptyProject, excusedIds, ids } from './support'

async function withHighIssue() {
  const world = await emptyProject()
  world.audit(100, {}, [{ severity: 'high' }])
  return world
}

describe('finding the file', () => {
  test('the nearest one above the working folder counts; flags, --config and --no-config beat it', async () => {
    const { gate, writeConfig, dir } = await withHighIssue()
    const cwd = join(dir, 'apps/shop')
    mkdirSync(cwd, { recursive: true })
    writeConfig('gate:\n  failOn: high\n')
    writeFileSync(join(cwd, 'other.yml'), 'gate: {}\n')
    expect((await gate('', { cwd })).code).toBe(1)
    for (const flags of ['--fail-on critical', '--no-config', '--config other.yml'])
      expect((await gate(flags, { cwd })).code).toBe(0)
    expect((await gate('--config missing.yml', { cwd })).error.message).toContain('there is no such file')
  })

  test('the gate refuses to choose between the environment and the file', async () => {
    const { gate, writeConfig } = await withHighIssue()
    writeConfig('project: Storefront\n')
    const { code, error } = await gate()
    expect([code, error.message]).toEqual([
      2,
      expect.stringMatching(/ASTRA_PROJECT_ID names Checkout, but .* names Storefront/),
    ])
    expect((await gate('--project Checkout')).code).toBe(0)
    expect((await gate('', { env: { ASTRA_PROJECT_ID: '1' } })).json.project.name).toBe('Storefront')
    expect((await gate('', { env: { ASTRA_PROJECT_ID: undefined } })).json.project.name).toBe('Storefront')
  })
})

describe('reading it', () => {
  test('the built program reads it too', async () => {
    const { built, writeConfig } = await withHighIssue()
    writeConfig('gate:\n  failOn: high\n')
    expect(await built('gate')).toMatchObject({ code: 1, stderr: '' })
  })

  test("an audit that it names cannot lead away from the environment's project", async () => {
    const { gate, writeConfig } = await withHighIssue()
    writeConfig('gate:\n  audit: 15\n')
    expect((await gate()).error.message).toBe('Audit 15 belongs to Mobile API, not to Checkout.')
  })

  test('every flag of the gate can stand in it', async () => {
    const { audit, gate, writeConfig, read } = await emptyProject()
    const high = { severity: 'high', labels: ['2'] }
    audit(100, { createdAt: daysAgo(50) }, [{ ...high, slug: 'known' }])
    audit(101, { createdAt: daysAgo(20) }, [
      { ...high, slug: 'known' },
      { ...high, status: 'under_review' },
      { ...high, labels: [] },
      { ...high, createdAt: daysAgo(2) },
      high,
    ])
    writeConfig(`version: 1
gate:
  failOn: High
  allowUnderReview: true
  baseline: 100
  compliance: [pci_dss, soc_2]
  grace:
    high: 7d
  maxAuditAge: 14d
  wait: 1m
  audit: 101
  report:
    markdown: out/gate.md
`)
    const { json } = await gate()
    expect(json.excused.map(({ issue, by }: any) => `${issue.id} ${by}`).sort()).toEqual([
      '1011 baseline',
      '1012 under_review',
      '1013 compliance',
      '1014 grace',
    ])
    expect(ids(json.blocking)).toEqual(['1015'])
    expect(json.doubts).toEqual([expect.stringContaining('more than 14d old')])
    expect(read('out/gate.md')).toContain('FAIL')
    // A flag replaces its key whole, so the file cannot add a period to those that the pipeline allows.
    expect(excusedIds((await gate('--grace medium=30d')).json)).not.toContain('1014')
  })

  test.each(['grace: high=30d', 'grace: [low=1d, high=30d]', 'grace:\n    - high: 30d'])('%j', async (text) => {
    const { gate, writeConfig } = await withHighIssue()
    writeConfig(`gate:\n  ${text}\n`)
    expect(excusedIds((await gate('--fail-on high')).json)).toEqual(['1001'])
  })

  const text = 'gate:\n  failOn: high # é\n'
  test.each([
    ['CRLF', text.replaceAll('\n', '\r\n')],
    ['CR alone', `# Policy\n${text}`.replaceAll('\n', '\r')],
    ['a byte-order mark', `\ufeff${text}`],
    ['UTF-16', Buffer.from(`\ufeff${text}`, 'utf16le')],
    ['Windows-1252', Buffer.from(text, 'latin1')],
    ['JSON', '{"gate": {"failOn": "high"}}'],
  ])('saved with %s', async (_, bytes) => {
    const { gate, writeConfig } = await withHighIssue()
    writeConfig(bytes)
    expect((await gate()).code).toBe(1)
  })

  test.each(['', '# nothing yet\n', 'gate:\n', 'gate:\n  waivers:\n'])('%j sets nothing', async (empty) => {
    const { gate, writeConfig } = await withHighIssue()
    writeConfig(empty)
    expect((await gate()).code).toBe(0)
  })
})

describe('a mistake exits 2 with its line, before any request', () => {
  const waivers = 'gate:\n  waivers:\n    - issue: 1\n      reason: Fine\n      until: 2099-01-01\n    - issue: 2\n'
  test.each([
    [`${waivers}      until: 2099-01-01\n`, 6, 'gate.waivers.reason must say why'],
    [`${waivers}      reason: "  "\n      until: 2099-01-01\n`, 7, 'reason must say why'],
    [`${waivers}      reason: null\n      until: 2099-01-01\n`, 7, 'reason must say why'],
    [`${waivers}      reason: Fine\n`, 6, 'until must be a real date'],
    [`${waivers}      reason: Fine\n      until: 2027-02-30\n`, 8, 'until must be a real date'],
    [`${waivers}      reason: Fine\n      until: 01/02/2027\n`, 8, 'until must be a real date'],
    [`${waivers}      reason: Fine\n      until: never\n`, 8, 'until must be a real date'],
    [`${waivers}      reason: Fine\n      untill: 2099-01-01\n`, 8, 'unknown key "gate.waivers.untill"'],
    ['gate:\n  waivers:\n    - 42\n', 3, 'must each have an issue'],
    ['gate:\n  waivers:\n    issue: 42\n', 3, 'must be a list'],
    ['project: x\napiUrl: https://example.com\n', 2, 'unknown key "apiUrl"'],
    ['gate:\n  fail-on: high\n', 2, 'unknown key "gate.fail-on"'],
    ['gate:\n  __proto__:\n    failOn: high\n', 2, 'unknown key'],
    ['gate:\n  failOn: severe\n', 2, 'must be one of critical, high'],
    ['gate:\n  failOn:\n', 2, 'must be one of critical, high'],
    ['gate:\n  allowUnderReview: maybe\n', 2, 'must be one of true, false'],
    ['\ngate:\n  compliance: gdpr, pci\n', 3, 'must be one of soc_2'],
    ['gate:\n  grace:\n    high: 30\n', 3, 'such as high: 30d'],
    ['gate:\n  maxAuditAge: 14\n', 2, 'must be a duration'],
    ['gate:\n  failOn: high\n  failOn: critical\n', 3, 'unique'],
    ['gate:\n\tfailOn: high\n', 2, 'Tabs'],
    ['gate: {}\n---\ngate: {}\n', 2, 'only one YAML document'],
    ['version: 2\ngate:\n  future: yes\n', 1, 'upgrade astra'],
    ['- gate\n', 1, 'must hold keys and values'],
  ])('%j', async (text, line, problem) => {
    const { gate, writeConfig, sandbox } = await withHighIssue()
    writeConfig(text)
    const { code, error } = await gate()
    expect(code).toBe(2)
    expect(error.message).toContain(`.astra.yml, line ${line}: `)
    expect(error.message).toContain(problem)
    expect(sandbox.requests).toEqual([])
  })
})

test('a report that it names cannot leave its folder', async () => {
  const { gate, writeConfig, dir } = await withHighIssue()
  const outside = tempDir()
  symlinkSync(outside, join(dir, 'linked'))
  symlinkSync(join(outside, 'r.md'), join(dir, 'dangling.md'))
  for (const file of [
    join(outside, 'r.md'),
    '../r.md',
    'linked/r.md',
    'linked/deep/r.md',
    'dangling.md',
    '.git/config',
  ]) {
    writeConfig(`gate:\n  report:\n    markdown: ${file}\n`)
    expect((await gate()).error.message).toContain('outside its folder')
  }
  expect(existsSync(join(outside, 'r.md'))).toBe(false)
})
