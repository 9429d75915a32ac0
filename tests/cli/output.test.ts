import { parse } from 'csv-parse/sync'
import stringWidth from 'string-width'
import { describe, expect, it } from 'vitest'
import { setUp } from '../support/cli'

const HOSTILE = '=1+1\t\x1b]0;owned\x07\x9b2J\u202e漢字\ud800\n::error::x'
const UNSAFE = /[^\P{Cc}\n\t]|\u202e/u

async function withHostileTitle() {
  const world = await setUp()
  world.sandbox.state.issues.find((issue) => issue.id === '41')!.title = HOSTILE
  return world
}

describe('a list', () => {
  it('in a pipe is every row, tab-separated, id first, newest first, with ISO dates and no header', async () => {
    const { astra, sandbox } = await setUp({ extraSites: 230 })
    const { rows, stderr } = await astra('sites list')
    expect(rows.map(([id]) => id).sort()).toEqual(sandbox.state.sites.map((site) => site.id).sort())
    const dates = rows.map((row) => row.at(-1)!)
    expect(dates[0]).toMatch(/^\d{4}-\d\d-\d\dT/)
    expect(dates).toEqual(dates.toSorted().reverse())
    expect(stderr).toBe('')
    expect((await astra('sites list --limit 3')).rows).toEqual(rows.slice(0, 3))
  })

  it('on a terminal is the first 30 rows, coloured and fitted, with a count on stderr', async () => {
    const { astra, sandbox } = await setUp({ extraSites: 230 })
    const { stdout, stderr } = await astra('sites list', { columns: 60 })
    const lines = stdout.trimEnd().split('\n')
    expect(lines).toHaveLength(31)
    expect(Math.max(...lines.map((line) => stringWidth(line)))).toBeLessThanOrEqual(60)
    expect(stdout).toContain('\x1b[')
    expect(stderr).toContain(`30 of ${sandbox.state.sites.length}`)
    expect((await astra('sites list', { columns: 140 })).stdout).toMatch(/\d+\w+ ago/)
    expect((await astra('sites list', { columns: 60, env: { NO_COLOR: '1' } })).stdout).not.toContain('\x1b')
    expect((await astra('--no-color sites list', { columns: 60 })).stdout).not.toContain('\x1b')
    expect((await astra('sites list --json', { columns: 60 })).json).toHaveLength(sandbox.state.sites.length)
  })

  it('that is empty says so on a terminal alone', async () => {
    const { astra } = await setUp({ as: 'newcomer' })
    expect(await astra('sites list', { columns: 80 })).toEqual({ code: 0, stdout: '', stderr: 'No sites found.\n' })
    expect(await astra('sites list')).toEqual({ code: 0, stdout: '', stderr: '' })
    expect((await astra('sites list --json')).json).toEqual([])
  })

  it.each(['table', 'json', 'ndjson', 'csv'])(
    'that came back short prints what it has as %s, and exits 6',
    async (format) => {
      const { astra, sandbox } = await setUp()
      sandbox.intercept = async (_, next) =>
        Response.json({ ...((await (await next()).json()) as object), 'hydra:totalItems': 99 })
      const result = await astra(`sites list --format ${format}`)
      expect([result.code, result.stdout, result.stderr]).toEqual([
        6,
        expect.stringContaining('shop.example.com'),
        expect.stringContaining('of 99'),
      ])
    },
  )

  it('is whole when the server shuffles ties, ignores filters or gives no total', async () => {
    const { astra, sandbox } = await setUp({ extraIssues: 400 })
    const ids = async () =>
      (await astra('issues list -p 1 --status open --severity high,low')).rows.map(([id]) => id).sort()
    const expected = await ids()
    expect(expected.length).toBeGreaterThan(3)
    for (const quirks of [{ unstableOrder: true, pageCap: 25 }, { ignoreFilters: true }, { partialPagination: true }]) {
      Object.assign(sandbox.quirks, quirks)
      expect(await ids()).toEqual(expected)
    }
  })
})

describe('formats', () => {
  it('--jq prints strings bare, and checks its expression before any write', async () => {
    const { astra, writes } = await setUp()
    expect((await astra(['sites', 'view', '1', '--jq', '.domain, {id}, -1'])).stdout).toBe(
      'shop.example.com\n{"id":"1"}\n-1\n',
    )
    expect((await astra(['sites', 'list', '--jq', '.[] | select(.id == "none")'])).stdout).toBe('')
    const broken = await astra('issues resolve 41 --jq .[')
    expect([broken.code, broken.error.message, writes()]).toEqual([2, expect.stringContaining('syntax error'), []])
    expect((await astra('sites view 1 --jq .domain.x')).error.message).toContain('Cannot index string')
  })

  it('--jq prints nothing if the expression fails after its first result, and ignores debug output', async () => {
    const { astra } = await setUp()
    const failed = await astra(['sites', 'view', '1', '--jq', '.id | debug, error("stop")'])
    expect([failed.code, failed.stdout, failed.error.message]).toEqual([2, '', 'The --jq expression failed: stop'])
    expect((await astra(['sites', 'view', '1', '--jq', '.id | debug'])).stdout).toBe('1\n')
  })

  it('a write that was made does not exit 2 because its result could not be printed', async () => {
    const result = await (await setUp()).astra('issues resolve 41 --fields nothing --json')
    expect([result.code, result.stderr]).toEqual([0, expect.stringContaining('could not be printed')])
  })

  it('--fields picks in every format, and refuses a misspelt name', async () => {
    const { astra } = await setUp()
    const list = 'issues list -p 1 --search "SQL injection" --fields id,audit.name,audit'
    expect((await astra(list)).rows).toEqual([['41', 'Annual pentest', '16']])
    expect((await astra(`${list} --format csv`)).stdout).toBe('id,audit.name,audit\n41,Annual pentest,16\n')
    expect((await astra(`${list} --format ndjson`)).json).toEqual({
      id: '41',
      'audit.name': 'Annual pentest',
      audit: expect.objectContaining({ id: '16' }),
    })
    expect((await astra('sites view 1 --fields domain --json')).json).toEqual({ domain: 'shop.example.com' })
    expect((await astra('issues view 41 --fields labels.name --json')).json['labels.name']).toContain('PCI DSS')
    expect((await astra('issues view 41 --fields audit.nmae')).code).toBe(2)
    const misspelt = await astra('sites list --fields domian')
    expect([misspelt.code, misspelt.stderr]).toEqual([2, expect.stringContaining('domain')])
  })

  it('--web gives the dashboard address', async () => {
    const { astra } = await setUp()
    const env = { ASTRA_DASHBOARD_URL: 'https://dash.example.com' }
    expect((await astra('issues view 41 --web', { env })).stdout).toBe(
      'https://dash.example.com/vapt/1/vulnerabilities/41?audit=16\n',
    )
    expect((await astra('sites list --web --json', { env })).json).toEqual({
      url: 'https://dash.example.com/waf/my-websites',
    })
  })
})

describe('server text', () => {
  it.each([
    'issues list -p 1',
    'issues view 41',
    'issues view 41 --json',
    'issues view 41 --jq .title',
    'issues list -p 1 --format csv',
    'gate -p 1',
    'issues resolve 41',
    'api /api/vapt/issues/41',
  ])('stays text in: %s', async (line) => {
    const { astra } = await withHostileTitle()
    for (const columns of [undefined, 200]) {
      const { stdout, stderr } = await astra(line, { columns, env: { NO_COLOR: '1' } })
      expect(stdout).toContain('漢字')
      expect(stdout + stderr).not.toMatch(UNSAFE)
      expect(stdout + stderr).not.toMatch(/^\s*::error::/m)
    }
  })

  it('keeps its exact value in JSON, one row a line in a pipe, and starts no formula in CSV', async () => {
    const { astra } = await withHostileTitle()
    expect((await astra('issues view 41 --json')).json.title).toBe(HOSTILE)
    expect(new Set((await astra('issues list -a 16')).rows.map((row) => row.length))).toEqual(new Set([5]))
    const csv: Record<string, string>[] = parse((await astra('issues list -p 1 --format csv')).stdout, {
      columns: true,
    })
    expect(csv.find((row) => row.ID === '41')!.Title).toMatch(/^'=1\+1/)
  })

  it('stays text in an error', async () => {
    const { astra, sandbox } = await setUp()
    sandbox.intercept = async () => Response.json({ detail: HOSTILE }, { status: 400 })
    const { stderr } = await astra('sites list')
    expect(stderr).toContain('\\x1b]0;owned')
    expect(stderr).not.toMatch(UNSAFE)
  })
})

describe('secrets', () => {
  it.each([
    'sites view 1 --json',
    'sites view 1 --jq .clientApiToken',
    'sites view 1 --format csv',
    'sites view 1 --fields clientApiToken',
    'api /api/waf/sites/1',
    'api /api/waf/sites --paginate',
    'sites list --format ndjson',
  ])('are redacted in: %s', async (line) => {
    const { astra, sandbox, env } = await setUp()
    const secret = sandbox.state.sites.find((site) => site.id === '1')!.clientApiToken!
    const { stdout, stderr } = await astra(`${line} --verbose`)
    expect(stdout).toContain('[redacted]')
    expect(stderr).toContain('GET ')
    for (const hidden of [secret, env.ASTRA_TOKEN!]) expect(stdout + stderr).not.toContain(hidden)
    expect((await astra(`${line} --show-secrets`)).stdout).toContain(secret)
  })
})

it('names a site that fails once under --yes, in the error and not in a warning too', async () => {
  const { astra } = await setUp()
  const { code, stderr } = await astra('malware scan --all-sites --yes')
  expect([code, stderr.match(/is disconnected/g)]).toEqual([7, ['is disconnected']])
})
