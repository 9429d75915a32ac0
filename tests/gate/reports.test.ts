import { spawnSync } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import Ajv from 'ajv-draft-04'
import addFormats from 'ajv-formats'
import { marked } from 'marked'
import { describe, expect, test } from 'vitest'
import { samples } from '../support/files'
import { daysAgo, emptyProject, hasTool, workflowCommands } from './support'

const hasXmllint = hasTool('xmllint')
const ALL = '--report sarif=out/r.sarif --report junit=out/r.xml --report markdown=out/r.md --report json=out/r.json'
const HOSTILE =
  'a]]>b\u0000\u001b[31m\u202e\uffff\ud800|c\\|d\n::error::e\r##[error]f %0A <img src=x> [g](https://example.com) `h` {0} www.example.com'

/** An issue of each standing, and a solved one. The first has a hostile title. */
async function mixed() {
  const world = await emptyProject()
  world.audit(100, { name: `::warning::${HOSTILE}` }, [
    { title: HOSTILE, slug: 'same', deleteKey: 'a-secret-key' },
    { slug: 'same', severity: 'low' },
    { status: 'under_review' },
    { severity: 'urgent' },
    { status: 'solved' },
  ])
  return world
}

/** Runs a gate that ends this way, with every report. */
async function reportsOf(ending: 'fail' | 'pass' | 'inconclusive' | 'error') {
  const world = ending === 'fail' ? await mixed() : await emptyProject()
  if (ending === 'pass') world.audit(100)
  const result = await world.gate(`${ALL} --allow-under-review ${ending === 'error' ? '--project Nowhere' : ''}`)
  expect(result.code).toBe({ fail: 1, pass: 0, inconclusive: 6, error: 4 }[ending])
  const [sarif, junit, markdown, json] = ['sarif', 'xml', 'md', 'json'].map((type) => world.read(`out/r.${type}`))
  return {
    result,
    sarif: JSON.parse(sarif!),
    junit: junit!,
    markdown: markdown!,
    json: JSON.parse(json!),
    texts: [sarif!, junit!, markdown!, json!],
  }
}
const ENDINGS = ['fail', 'pass', 'inconclusive', 'error'] as const

test('each report lists every open issue, and no closed one', async () => {
  const { result, sarif, junit, markdown, json } = await reportsOf('fail')
  const standings = ['1001 blocking', '1004 unsure', '1003 excused', '1002 below_threshold']
  expect(json.open.map(({ issue, standing }: any) => `${issue.id} ${standing}`)).toEqual(standings)
  expect(json).toEqual({ version: 1, ...result.json })
  expect(json.blocking[0]).toMatchObject({ title: HOSTILE, deleteKey: '[redacted]' })
  const alerts = sarif.runs[0].results.filter((alert: any) => alert.properties)
  expect(alerts.map(({ properties }: any) => `${properties.issue} ${properties.standing}`)).toEqual(standings)
  expect(alerts.map((alert: any) => Boolean(alert.suppressions))).toEqual([false, false, true, false])
  expect([...junit.matchAll(/\(issue (\d+)\)".*\n\s*<(\w+)/g)].map((match) => match.slice(1).join(' '))).toEqual([
    '1001 failure',
    '1004 error',
    '1003 skipped',
    '1002 skipped',
  ])
  expect(junit).toContain('tests="5" failures="1" errors="2" skipped="2"')
  expect(markdown.match(/^\| 100\d/gm)).toEqual(['| 1001', '| 1004', '| 1003', '| 1002'])
})

test.each(['inconclusive', 'error'] as const)('a run that ends in %s reads as clean nowhere', async (ending) => {
  const { sarif, junit, markdown, json } = await reportsOf(ending)
  expect(sarif.runs[0]).toMatchObject({ invocations: [{ executionSuccessful: false }], results: [{ level: 'error' }] })
  expect(junit).toMatch(/errors="1"[^]*<error message="Inconclusive: /)
  expect(markdown).toMatch(/^## .* INCONCLUSIVE\n/)
  expect(json.verdict).toBe('inconclusive')
})

test('a pass reads as clean', async () => {
  const { sarif, junit } = await reportsOf('pass')
  expect(sarif.runs[0]).toMatchObject({ invocations: [{ executionSuccessful: true }], results: [] })
  expect(junit).toContain('tests="1" failures="0" errors="0"')
})

test('a report that cannot be written is a warning: the others are written and the exit code stands', async () => {
  const { audit, gate, read } = await emptyProject()
  audit(100)
  const { code, stderr } = await gate('--report sarif=. --report json=r.json')
  expect([code, stderr]).toEqual([0, expect.stringContaining('Could not write the sarif report')])
  expect(JSON.parse(read('r.json')).verdict).toBe('pass')
})

test("a gate that is killed while it waits leaves no earlier run's pass behind", async () => {
  const { audit, gate, start, read } = await emptyProject()
  audit(100)
  expect((await gate('--report json=r.json')).code).toBe(0)
  const { child, seen, done } = start('gate --scan lightning --report json=r.json')
  await expect.poll(() => seen.stderr).toContain('Started')
  child.kill('SIGKILL')
  await done
  expect(JSON.parse(read('r.json')).verdict).toBe('inconclusive')
})

describe('hostile text', () => {
  test('holds no control character and no workflow command in any report or output format', async () => {
    const { astra, sandbox } = await mixed()
    sandbox.state.projects.at(-1)!.name = '::error::a ##[error]b'
    const formats = [
      '',
      '--json',
      '--format csv',
      '--jq .blocking[].title',
      '--jq .audits[].name',
      '--fields project.name',
    ]
    const outputs = await Promise.all(formats.map(async (flags) => (await astra(`gate ${flags}`)).stdout))
    for (const text of [...outputs, ...(await reportsOf('fail')).texts]) {
      expect(text).toContain('error')
      expect(workflowCommands(text)).toEqual([])
      expect(text).not.toMatch(/[^\P{Cc}\n\t]|\u202e/u)
    }
  })

  test('stays in its cell of the Markdown table, and makes no markup', async () => {
    const html = await marked.parse((await reportsOf('fail')).markdown)
    const cells = /<tr>\n<td>1001<\/td>[^]*?<\/tr>/.exec(html)![0].match(/<td>.*<\/td>/g)!
    expect(cells).toHaveLength(5)
    expect(cells[2]).toContain('|c\\|d\\n::error::e\\r##[error]f %0A &lt;img src=x&gt; [g](https://example.com) `h`')
    expect(html).not.toMatch(/<img|<code|href="(?!https:\/\/my\.getastra\.com\/)/)
  })

  test.skipIf(!hasXmllint)('reads back from the JUnit file as text', async () => {
    const { junit } = await reportsOf('fail')
    const { stdout } = spawnSync('xmllint', ['--xpath', 'string(//testcase[failure]/@name)', '-'], {
      input: junit,
      encoding: 'utf8',
    })
    expect(stdout).toContain('a]]>b\\x00\\x1b[31m\\u202e\\uffff\\ud800|c\\|d\\n::error::e')
  })
})

describe.skipIf(!samples)('the published schemas', () => {
  test('accept the SARIF of each ending', async () => {
    const ajv = new Ajv({ strict: false, unicodeRegExp: false })
    addFormats(ajv)
    const validate = ajv.compile(JSON.parse(readFileSync(join(samples, 'schemas/sarif-schema-2.1.0.json'), 'utf8')))
    for (const ending of ENDINGS)
      expect([validate((await reportsOf(ending)).sarif), validate.errors]).toEqual([true, null])
    expect(validate({ version: '2.1.0', runs: [{}] })).toBe(false)
  })

  test.skipIf(!hasXmllint)('accept the JUnit of each ending', async () => {
    const check = (input: string) =>
      spawnSync('xmllint', ['--noout', '--schema', join(samples, 'schemas/junit-10.xsd'), '-'], {
        input,
        encoding: 'utf8',
      })
    for (const ending of ENDINGS) expect(check((await reportsOf(ending)).junit).stderr).toBe('- validates\n')
    expect(check('<testsuite/>').status).not.toBe(0)
  })
})

describe('GitHub code scanning', () => {
  test('gets a relative location, a scored rule for each severity and a category', async () => {
    const [run] = (await reportsOf('fail')).sarif.runs
    expect(run.automationDetails.id).toBe('astra/90/')
    const scores = run.results.map((alert: any) => {
      expect(alert.locations).toEqual([
        {
          physicalLocation: {
            artifactLocation: { uri: 'astra/projects/90' },
            region: { startLine: 1, startColumn: 1 },
          },
        },
      ])
      const rule = run.tool.driver.rules.find(({ id }: any) => id === alert.ruleId)
      for (const part of ['shortDescription', 'fullDescription', 'help']) expect(rule[part].text).toBeTruthy()
      expect(rule.properties.tags).toEqual(['security'])
      return rule.properties['security-severity']
    })
    expect(scores).toEqual(['8.0', '9.5', '0.0', '9.5', '2.0'])
    expect(new Set(run.results.map((alert: any) => alert.partialFingerprints.primaryLocationLineHash)).size).toBe(5)
    expect(run.results[1].message.text).toContain('\\[g\\](https://example.com) `h` {{0}}')
    expect(run.results[1].message.text).toContain('https://my.getastra.com/vapt/90/vulnerabilities/1001')
  })

  test('sees the same alert in the next audit', async () => {
    const { audit, gate, read } = await emptyProject()
    const alert = async () => {
      await gate('--report sarif=r.sarif')
      const [{ ruleId, partialFingerprints, properties }] = JSON.parse(read('r.sarif')).runs[0].results
      return [properties.issue, ruleId, partialFingerprints]
    }
    audit(100, { createdAt: daysAgo(9) }, [{ alertReference: 'a' }])
    const [, ...first] = await alert()
    audit(101, {}, [{ alertReference: 'a', status: 'help_wanted', title: 'Reworded' }])
    expect(await alert()).toEqual(['1011', ...first])
  })
})

describe('GitHub Actions', () => {
  const env = (dir: string) => ({
    GITHUB_ACTIONS: 'true',
    GITHUB_STEP_SUMMARY: join(dir, 'summary'),
    GITHUB_OUTPUT: join(dir, 'output'),
  })

  test('gets annotations, a summary and outputs, while stdout stays JSON', async () => {
    const { gate, dir, read } = await mixed()
    writeFileSync(join(dir, 'summary'), 'Earlier text')
    const { json, stderr } = await gate('--allow-under-review', { env: env(dir) })
    expect(json.verdict).toBe('fail')
    expect(
      stderr
        .trimEnd()
        .split(/[\r\n]/)
        .map((line) => /^::.*?::/.exec(line)?.[0]),
    ).toEqual([
      '::error title=Astra gate%3A fail::',
      '::error title=Astra%3A critical issue 1001::',
      '::warning title=Astra gate::',
      '::warning title=Astra gate::',
    ])
    expect(stderr).toContain('%250A')
    expect(stderr).not.toContain('##[')
    expect(read('summary')).toMatch(/^Earlier text\n## .* FAIL/)
    expect(read('output')).toBe('verdict=fail\ncomplete=false\n')
  })

  test('an inconclusive gate is an error annotation', async () => {
    const { gate, dir } = await emptyProject()
    expect((await gate('', { env: env(dir) })).stderr).toMatch(
      /^::error title=Astra gate%3A inconclusive::Checkout: The project has no audit/,
    )
  })

  test('a huge project keeps within its limits', async () => {
    const { audit, gate, dir, read } = await emptyProject({ quirks: { pageCap: 200 } })
    audit(100, {}, Array(600).fill({ title: 'é'.repeat(1000) }))
    const { stderr } = await gate('--report markdown=r.md', { env: env(dir) })
    expect(stderr.match(/^::error/gm)).toHaveLength(10)
    expect(Buffer.byteLength(read('summary'))).toBeLessThanOrEqual(1024 * 1024)
    expect(read('summary')).toMatch(/FAIL[^]*Left out for size/)
    expect(read('r.md').match(/^\| 100\d+ /gm)).toHaveLength(600)
  })
})
