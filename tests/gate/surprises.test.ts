// Ways in which a verdict could read cleaner than it is.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { setUp } from '../support/cli'
import { daysAgo, emptyProject, pentest, rewrite } from './support'

test('an audit that is dated in the future hides no other, and is not fresh', async () => {
  const { audit, gate } = await emptyProject()
  const wrong = audit(100, { createdAt: daysAgo(-900) })
  expect((await gate('--max-audit-age 1d')).code).toBe(6)
  audit(101, {}, [{}])
  expect((await gate()).code).toBe(1)
  wrong.createdAt = daysAgo(0)
  expect((await gate()).code).toBe(0)
})

test('a crawl is no finished test', async () => {
  const { audit, gate } = await emptyProject()
  audit(100, { mode: 'web_crawl' })
  expect((await gate()).code).toBe(6)
})

test('notes name a replaced pentest that is still running, scans without a type, a count that is off, and a judged baseline', async () => {
  const { audit, gate, sandbox } = await emptyProject()
  audit(100, { ...pentest, progress: 'manual', createdAt: daysAgo(9) })
  audit(101, pentest, [{}])
  audit(102, { automatedScanType: undefined, createdAt: daysAgo(9) })
  audit(103, { automatedScanType: undefined })
  rewrite(
    sandbox,
    /\/audits\?/,
    (body) => (body['hydra:member'].find(({ id }: any) => id === '101').totalIssueCount = 3),
  )
  expect((await gate('--baseline 101 --allow-untyped-scans')).json.notes).toEqual([
    expect.stringContaining('(audit 100) has not finished, but a later audit'),
    expect.stringContaining('type of some scans'),
    expect.stringContaining('counts 3 issues, but the server listed 1'),
    expect.stringContaining('is the baseline too'),
  ])
})

test('one audit does not speak for the project', async () => {
  const { gate, read } = await emptyProject()
  expect((await gate('--audit 18 --report sarif=a.sarif')).json.reason).toContain(
    'Only Lightning scan (audit 18) was judged',
  )
  expect(JSON.parse(read('a.sarif')).runs[0].automationDetails.id).toBe('astra/1/one-audit/')
})

test("the file's audit must be one of the file's project", async () => {
  const { astra, dir } = await setUp()
  writeFileSync(join(dir, '.astra.yml'), 'project: Storefront\ngate: { audit: 15 }')
  expect(await astra('gate')).toMatchObject({ code: 2, stderr: expect.stringContaining('belongs to Mobile API') })
})

test.each(['--fail-on hgih', '--report sarf=x', '--grace high'])(
  '%s does not leave an earlier pass standing',
  async (mistake) => {
    const { audit, gate, read } = await emptyProject()
    audit(100)
    expect((await gate('--report json=a.json')).code).toBe(0)
    expect((await gate(`--report json=a.json ${mistake}`)).code).toBe(2)
    expect(JSON.parse(read('a.json')).verdict).toBe('inconclusive')
  },
)

test('the file may have an earlier report replaced, and nothing else', async () => {
  const { audit, gate, read, writeConfig, dir } = await emptyProject()
  audit(100)
  writeConfig('gate: { report: { sarif: a, junit: b, markdown: c, json: d } }')
  expect([(await gate()).code, (await gate('--max-audit-age 1s')).code, (await gate()).code]).toEqual([0, 6, 0])
  writeFileSync(join(dir, 'package.json'), '{\n  "version": "1.0.0"\n}')
  writeConfig('gate: { report: { json: package.json } }')
  expect((await gate()).error.message).toContain('which is not one')
  expect(read('package.json')).toContain('1.0.0')
})

test('a file named .astra.yaml is not passed over', async () => {
  const { audit, gate, dir } = await emptyProject()
  audit(100)
  writeFileSync(join(dir, '.astra.yaml'), 'gate: { failOn: low }')
  expect((await gate()).error.hint).toContain('Rename it to .astra.yml')
  expect((await gate('--no-config')).code).toBe(0)
})

test('a suggested command stays on the demo', async () => {
  const { astra } = await setUp()
  const { stdout, stderr } = await astra('--demo ip-rules add 203.0.113.9')
  expect(stdout + stderr).toContain('astra --demo ip-rules undo')
})

test("the gate's suggested commands keep every flag that chose the account", async () => {
  const { astra } = await setUp()
  const { stdout } = await astra('--demo --profile analyst gate')
  expect(stdout.match(/astra .*issues view/g)).toEqual(Array(3).fill('astra --demo --profile analyst issues view'))
})

test('a report whose kind is in capitals does not leave an earlier pass standing either', async () => {
  const { audit, gate, read } = await emptyProject()
  audit(100)
  expect((await gate('--report JSON=a.json')).code).toBe(0)
  expect((await gate('--report JSON=a.json --fail-on hgih')).code).toBe(2)
  expect(JSON.parse(read('a.json')).verdict).toBe('inconclusive')
})
