import { describe, expect, test } from 'vitest'
import { user } from '../support/cli'
import { emptyProject, PROJECT, workflowCommands } from './support'

const TOKEN = 'ci-secret-90'
const FAIL = { ASTRA_JOB_EXIT_STRATEGY: 'fail_when_vulnerable' }
const WAIT = { ASTRA_JOB_EXIT_STRATEGY: 'wait_for_completion' }
const failure = (status: number, detail = 'No') =>
  Response.json({ detail }, { status, headers: { 'retry-after': '0' } })
const status = (auditProgress: unknown, exitCriteriaEvaluation: unknown) =>
  Response.json({ auditProgress, exitCriteriaEvaluation })

/** A pipeline with no sign-in. Each poll moves the scan a quarter of the way, unless `replies` answers it. */
async function pipeline(
  replies: { start?: () => Response | 'drop'; poll?: (count: number) => Response | undefined } = {},
) {
  const { sandbox } = await emptyProject({ scanSeconds: 4000 })
  const { astra } = user({
    ASTRA_API_URL: sandbox.url,
    ASTRA_ACCESS_TOKEN: TOKEN,
    ASTRA_PROJECT_ID: PROJECT,
    ASTRA_JOB_EXIT_REFETCH_INTERVAL: '0',
  })
  const sent: { body: any; headers: Headers }[] = []
  sandbox.intercept = async (request, next) => {
    sent.push({ body: await request.json(), headers: request.headers })
    if (!request.url.endsWith('scan-status')) return replies.start?.() ?? next()
    sandbox.advance(1_000_000)
    return replies.poll?.(sent.length - 1) ?? next()
  }
  async function ci(env: NodeJS.ProcessEnv = {}, flags = '--json') {
    const result = await astra(`ci --verbose ${flags}`, { env })
    expect(result.stdout + result.stderr).not.toContain(TOKEN)
    return result
  }
  return { ci, sent }
}

describe('the request', () => {
  test('has the defaults of the script, an empty scope and no bearer token; always_pass does not poll', async () => {
    const { ci, sent } = await pipeline()
    const { code, json } = await ci({ ASTRA_SCAN_TYPE: '', ASTRA_SCAN_INVENTORY_COVERAGE: '', ASTRA_TOKEN: 'unused' })
    expect([code, json]).toMatchObject([
      0,
      { outcome: 'started', auditId: '19', url: expect.stringContaining('audit=19') },
    ])
    expect(sent.map(({ body }) => body)).toEqual([
      { accessToken: TOKEN, projectId: PROJECT, mode: 'automated', automatedScanType: 'lightning', targetScopeUri: '' },
    ])
    expect([sent[0]!.headers.get('authorization'), sent[0]!.headers.get('content-type')]).toEqual([
      null,
      'application/json',
    ])
  })

  test('carries each variable that is set', async () => {
    const { ci, sent } = await pipeline()
    const { code } = await ci({
      ASTRA_ACCESS_TOKEN: `${TOKEN}\n`,
      ASTRA_AUDIT_MODE: 'web_crawl',
      ASTRA_SCAN_TYPE: 'emerging_threat',
      ASTRA_TARGET_SCOPE_URI: 'https://example.com/"a"',
      ASTRA_SCAN_INVENTORY_COVERAGE: 'incremental',
    })
    expect([code, sent[0]!.body]).toMatchObject([
      0,
      {
        mode: 'web_crawl',
        automatedScanType: 'emerging_threat',
        targetScopeUri: 'https://example.com/"a"',
        inventoryCoverage: 'incremental',
      },
    ])
  })

  test.each([
    [{ ASTRA_ACCESS_TOKEN: undefined }, 'ASTRA_ACCESS_TOKEN is empty or unset'],
    [{ ASTRA_PROJECT_ID: '' }, 'ASTRA_PROJECT_ID is empty or unset'],
    [{ ASTRA_AUDIT_MODE: 'vetted' }, 'ASTRA_AUDIT_MODE cannot be'],
    [{ ASTRA_SCAN_TYPE: 'quick' }, 'ASTRA_SCAN_TYPE cannot be'],
    [{ ASTRA_SCAN_TYPE: 'secret_scanning' }, 'not supported'],
    [{ ASTRA_JOB_EXIT_STRATEGY: 'fail_when_vulnerabel' }, 'ASTRA_JOB_EXIT_STRATEGY cannot be'],
    [{ ASTRA_JOB_EXIT_REFETCH_INTERVAL: '-5' }, 'ASTRA_JOB_EXIT_REFETCH_INTERVAL cannot be'],
    [{ ASTRA_JOB_EXIT_REFETCH_MAX_RETRIES: '0' }, 'ASTRA_JOB_EXIT_REFETCH_MAX_RETRIES cannot be'],
    [{ ASTRA_TARGET_SCOPE_URI: 'x'.repeat(2049) }, 'at most 2048'],
  ])('is not sent for a bad value, case %#', async (env, message) => {
    const { ci, sent } = await pipeline()
    const { code, error } = await ci(env)
    expect([code, error.message, sent]).toEqual([2, expect.stringContaining(message), []])
  })

  test('is not sent on a dry run, or in read-only mode', async () => {
    const { ci, sent } = await pipeline()
    expect((await ci(FAIL, '--dry-run')).stdout).toContain('severityCount["high"] > 0 or severityCount["critical"] > 0')
    expect((await ci({ ASTRA_JOB_EXIT_REFETCH_INTERVAL: undefined }, '--dry-run --json')).json).toMatchObject({
      intervalMs: 30_000,
      maxPolls: 20,
    })
    expect((await ci({}, '--read-only')).code).toBe(3)
    expect(sent).toEqual([])
  })
})

describe('a failed start', () => {
  test.each([
    ['a wrong token', { ASTRA_ACCESS_TOKEN: 'another-token' }],
    ["another project's token", { ASTRA_PROJECT_ID: '1' }],
  ])('%s exits 3', async (_, env) => {
    const { code, error } = await (await pipeline()).ci(env)
    expect([code, error.message]).toEqual([3, 'The server refused ASTRA_ACCESS_TOKEN.'])
  })

  test('a scan that is already running exits 5, and says so', async () => {
    const { ci } = await pipeline()
    await ci()
    const { code, error } = await ci()
    expect([code, error.hint]).toEqual([5, expect.stringContaining('already running')])
  })

  test.each<[string, () => Response | 'drop']>([
    ['a 400 that repeats the token', () => failure(400, `Bad body {"accessToken":"${TOKEN}"}`)],
    ['a 404', () => failure(404)],
    ['a 500', () => failure(500)],
    ['a web page', () => new Response('<html>')],
    ['no audit id', () => Response.json({})],
    ['a cut connection', () => 'drop'],
  ])('%s exits 5, and is not repeated', async (_, start) => {
    const { ci, sent } = await pipeline({ start })
    expect([(await ci({}, '--on-timeout pass')).code, sent.length]).toEqual([5, 1])
  })
})

describe('waiting', () => {
  test('fail_when_vulnerable exits 1 as soon as the criterion is true', async () => {
    const { code, json } = await (await pipeline()).ci({ ...FAIL, ASTRA_SCAN_TYPE: 'full' })
    expect([code, json]).toMatchObject([1, { outcome: 'vulnerable', progress: 'automated', polls: 3 }])
  })

  test.each([
    ['fail_when_vulnerable on a clean scan', FAIL],
    ['wait_for_completion on a vulnerable one', { ...WAIT, ASTRA_SCAN_TYPE: 'full' }],
  ])('%s exits 0 at its end', async (_, env) => {
    const { code, json } = await (await pipeline()).ci(env)
    expect([code, json]).toMatchObject([0, { outcome: 'finished', progress: 'completed', polls: 4 }])
  })

  test.each([
    ['severityCount["low"] > 0', 1],
    ['severityCount[\\"low\\"] > 0', 1],
    ["severityCount['low'] + severityCount['info'] * 2 == 3", 1],
    ['not (severityCount["high"] > 0) && severityCount["low"] >= 1', 1],
    ['true or false and false', 1],
    ['(true or false) and severityCount["low"] - 1 - 1 > 0', 0],
    ['severityCount["severe"] > 0', 2],
    ['severityCount["low"] >', 2],
    ['severityCount["low"] > 0)', 2],
  ])('the criterion %s exits %i', async (criterion, code) => {
    const { ci } = await pipeline()
    expect((await ci({ ...FAIL, ASTRA_JOB_EXIT_CRITERION: criterion }, '--on-timeout pass')).code).toBe(code)
  })

  test.each([
    ['reported', false, 0],
    ['reaudit', 'false', 0],
    ['completed', 'true', 1],
    ['completed', undefined, 6],
    ['completed', 'maybe', 6],
    ['cancelled', false, 6],
  ])('progress %s with the evaluation %j exits %i', async (progress, evaluation, code) => {
    const { ci } = await pipeline({ poll: () => status(progress, evaluation) })
    expect((await ci(FAIL, '--on-timeout pass')).code).toBe(code)
  })

  test.each([
    ['the scan is slow', () => status('review', false)],
    ['every poll fails', () => failure(503, TOKEN)],
    ['the progress is missing', () => Response.json({})],
  ])('running out of polls because %s exits 6, or 0 with --on-timeout pass', async (_, poll) => {
    const env = { ...FAIL, ASTRA_JOB_EXIT_REFETCH_MAX_RETRIES: '2' }
    const { code, json } = await (await pipeline({ poll })).ci(env)
    expect([code, json]).toMatchObject([6, { outcome: 'timed_out', polls: 2 }])
    expect(await (await pipeline({ poll })).ci(env, '--on-timeout pass')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('INCONCLUSIVE'),
    })
  })

  test('a failed poll is followed by the next, but a refused token exits 3', async () => {
    const flaky = await pipeline({ poll: (count) => (count <= 3 ? failure(502) : undefined) })
    expect((await flaky.ci(WAIT)).json).toMatchObject({ outcome: 'finished', polls: 2 })
    expect((await (await pipeline({ poll: () => failure(401) })).ci(WAIT, '--on-timeout pass')).code).toBe(3)
  })

  test("the server's words neither leak the token nor command the runner", async () => {
    const { ci } = await pipeline({
      start: () => Response.json({ auditId: 7, vulnerabilitesPageLink: `https://example.com/?t=${TOKEN}\n::error::x` }),
      poll: () => status(`##[error]${TOKEN}`, false),
    })
    const { stdout, stderr } = await ci({ ...WAIT, ASTRA_JOB_EXIT_REFETCH_MAX_RETRIES: '1' }, '')
    expect(stdout).toContain('?t=[redacted]\\n::error::x')
    expect(workflowCommands(stdout + stderr)).toEqual([])
  })
})

test('--demo needs no variable', async () => {
  expect((await user().astra('--demo ci --json')).json).toMatchObject({ outcome: 'started' })
})
