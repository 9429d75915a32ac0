import { describe, expect, it } from 'vitest'
import { setUp } from '../support/cli'

async function withIssues() {
  const world = await setUp()
  const { state } = world.sandbox
  const status = (id: string) => state.issues.find((issue) => issue.id === id)!.status
  const said = (text: string) => state.comments.filter((comment) => comment.content === text).length
  return { ...world, status, said }
}

describe('issues list', () => {
  it('leaves out drafts and false positives unless asked', async () => {
    const { astra, sandbox } = await setUp()
    sandbox.state.issues.find((issue) => issue.id === '54')!.status = 'draft'
    const statuses = async (flags: string) =>
      [...new Set((await astra(`issues list -p 1 ${flags}`)).rows.map((row) => row[3]))].sort()
    expect(await statuses('')).toEqual(['help_wanted', 'solved', 'under_review', 'unsolved', 'wont_fix'])
    expect(await statuses('--status open')).toEqual(['help_wanted', 'under_review', 'unsolved'])
    expect(await statuses('--status draft --status false-positive')).toEqual(['draft', 'false_positive'])
  })

  it('sorts the whole list before a limit cuts it', async () => {
    const { astra } = await setUp({ quirks: { pageCap: 3 } })
    const scores = (await astra('issues list -p 1 --sort score --json')).json.map(
      (issue: any) => issue.securityScoreNumeric,
    )
    expect(scores).toEqual(scores.toSorted((a: number, b: number) => a - b))
    expect(new Set(scores).size).toBeGreaterThan(2)
    expect((await astra('issues list -p 1 --sort severity -L 3')).rows.map((row) => row[1])).toEqual(
      Array(3).fill('critical'),
    )
  })

  it('says when a project has no audit', async () => {
    expect(await (await setUp()).astra('issues list -p 5')).toMatchObject({
      code: 4,
      stderr: expect.stringContaining('no audit yet'),
    })
  })
})

describe('issues view', () => {
  it('shows the report, and the findings and comments on request', async () => {
    const { astra } = await setUp()
    expect((await astra('issues view 41')).stdout).toMatch(
      /^SQL injection[^]*Impact[^]*Proof of concept[^]*Suggested fixes/,
    )
    const { findings, comments } = (await astra('issues view 41 --findings --comments --json')).json
    expect([...findings, ...comments].map((row) => row.issue.id)).toEqual(['41', '41', '41'])
  })
})

describe('resolving', () => {
  it.each([
    ['resolve 41', '41', 'under_review'],
    ['resolve 41 --as help', '41', 'help_wanted'],
    ['resolve 41 --as accept-risk', '41', 'wont_fix'],
    ['resolve 41 --as false-positive', '41', 'false_positive'],
    ['resolve 41 --as solved', '41', 'solved'],
    ['reopen 45', '45', 'unsolved'],
    ['reject-fix 44', '44', 'unsolved'],
  ])('%s leaves %s %s, and is safe to run twice', async (line, id, expected) => {
    const { astra, status, said } = await withIssues()
    for (let run = 0; run < 2; run++) expect((await astra(`issues ${line} -m Because`)).code).toBe(0)
    expect([status(id), said('Because')]).toEqual([expected, 1])
    expect((await astra(`issues ${line} -m Because --jq .changed[0].status`)).stdout).toBe(`${expected}\n`)
  })

  it('says that "ready" still blocks the gate', async () => {
    expect((await (await setUp()).astra('issues resolve 41')).stderr).toContain('still blocks the gate')
  })

  it.each(['accept-risk', 'false-positive', 'accept-risk -m " "'])('refuses %s without a reason', async (as) => {
    const { astra, writes } = await setUp()
    expect([(await astra(`issues resolve 41 --as ${as}`)).code, writes()]).toEqual([2, []])
  })

  it('changes nothing when one of several ids is wrong', async () => {
    const { astra, writes } = await setUp()
    expect([(await astra('issues resolve 41 99999 --yes')).code, writes()]).toEqual([4, []])
  })

  it('exits 2 for a transition that the server refuses, and leaves no comment', async () => {
    const { astra, said } = await withIssues()
    expect([(await astra('issues reject-fix 45 -m Stray')).code, said('Stray')]).toEqual([2, 0])
  })

  it('exits 7 when only some could be done, and lists the rest', async () => {
    const { astra, status } = await withIssues()
    const result = await astra('issues resolve 41 45 --yes --json')
    expect([result.code, status('41'), status('45')]).toEqual([7, 'under_review', 'solved'])
    expect(result.json).toMatchObject({ changed: [{ id: '41' }], failed: [{ id: '45', code: 'rejected' }] })
  })

  it.each(['ready', 'solved'])(
    'does not say done when the server answers 200 to %s and changes nothing',
    async (as) => {
      const { astra, sandbox } = await setUp()
      sandbox.intercept = async (request, next) =>
        /state|mark-all/.test(request.url) ? Response.json({ id: 41 }) : next()
      expect(await astra(`issues resolve 41 --as ${as}`)).toMatchObject({
        code: 6,
        stdout: '',
        stderr: expect.stringContaining('is unsolved'),
      })
    },
  )

  it('finds that writes arrived although their answers did not, and repeats none', async () => {
    const { astra, sandbox, status, said, writes } = await withIssues()
    sandbox.intercept = async (request, next) => (request.method === 'GET' ? next() : (await next(), 'drop'))
    expect((await astra('issues resolve 41 -m Once')).code).toBe(0)
    expect([status('41'), said('Once'), writes().length]).toEqual(['under_review', 1, 2])
  })

  const refusing = (method: string) => async (request: Request, next: () => Promise<Response>) =>
    request.method === method ? Response.json({ detail: 'No' }, { status: 422 }) : next()

  it('says so when the status changed but the comment was lost, and a second run adds it', async () => {
    const { astra, sandbox, said } = await withIssues()
    sandbox.intercept = refusing('POST')
    const line = 'issues resolve 41 --as ready -m Reason'
    expect(await astra(line)).toMatchObject({
      code: 7,
      stderr: expect.stringContaining('now under_review, but the comment was not saved'),
    })
    sandbox.intercept = undefined
    expect([(await astra(line)).code, said('Reason')]).toEqual([0, 1])
  })

  it('never dismisses an issue without its reason, and saves the reason once', async () => {
    const { astra, sandbox, said } = await withIssues()
    const status = () => sandbox.state.issues.find(({ id }) => id === '41')!.status
    const line = 'issues resolve 41 --as accept-risk -m Reason'
    sandbox.intercept = refusing('POST')
    expect([(await astra(line)).code, status()]).toEqual([2, 'unsolved'])
    sandbox.intercept = refusing('PATCH')
    expect(await astra(line)).toMatchObject({ code: 7, stderr: expect.stringContaining('The reason is saved') })
    sandbox.intercept = undefined
    expect([(await astra(line)).code, status(), said('Reason')]).toEqual([0, 'wont_fix', 1])
  })
})
