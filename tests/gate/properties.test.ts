// Generated projects behind a server that misbehaves, judged over HTTP, and compared with a model written apart.
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { DAY, dayIn, daysAgo, emptyProject, ids, PROJECT } from './support'

const seed = Number(process.env.ASTRA_TEST_SEED ?? 4709)
const numRuns = Number(process.env.ASTRA_TEST_RUNS ?? 200)

const SEVERITIES = ['critical', 'high', 'medium', 'low', 'info']
const OPEN = ['unsolved', 'help_wanted', 'under_review']
const CLOSED = ['solved', 'wont_fix', 'false_positive', 'draft']
const rarely = <T>(arbitrary: fc.Arbitrary<T>, oneIn = 4) =>
  fc.oneof({ arbitrary: fc.constant(undefined), weight: oneIn - 1 }, { arbitrary, weight: 1 })

const issue = fc.record({
  status: fc.constantFrom(...OPEN, ...OPEN, ...CLOSED),
  severity: fc.constantFrom(...SEVERITIES),
  labels: fc.constantFrom([], ['2']),
})
const audit = fc.record({
  kind: fc.constantFrom(['automated', 'lightning'], ['automated', 'full'], ['manual', undefined]),
  progress: fc.constantFrom('completed', 'completed', 'reported', 'reaudit', 'automated', 'review'),
  cancelled: rarely(fc.constant(true), 8),
  age: fc.constantFrom(1, 5, 20, 40),
  issues: fc.array(issue, { maxLength: 7 }),
})
const project = fc.record({
  audits: fc.array(audit, { minLength: 1, maxLength: 4 }),
  failOn: fc.constantFrom('critical', 'critical', 'high', 'medium', 'low', 'info'),
  allowUnderReview: rarely(fc.constant(true)),
  compliance: rarely(fc.constant(true)),
  grace: rarely(fc.constantFrom('critical', 'high')),
  baseline: rarely(fc.nat(1), 2),
  waiver: rarely(fc.record({ slot: fc.nat(6), days: fc.constantFrom(-2, 2) })),
})
type Project = typeof project extends fc.Arbitrary<infer T> ? T : never

const quirks = fc.record({
  pageCap: fc.constantFrom(1, 2, 3, 100),
  ignoreFilters: fc.boolean(),
  unstableOrder: fc.boolean(),
})

type Fault = (body: any, target: (row: any) => boolean) => Response | 'drop' | void
const each =
  (change: (row: any) => unknown): Fault =>
  (body, target) =>
    body['hydra:member'].filter(target).forEach(change)
const FAULTS: Record<string, Fault> = {
  'loses a row': (body, target) =>
    void (body['hydra:member'] = body['hydra:member'].filter((row: any) => !target(row))),
  'repeats another row in its place': (body, target) => {
    const other = body['hydra:member'].find((row: any) => !target(row))
    body['hydra:member'] = body['hydra:member'].flatMap((row: any) => (target(row) ? (other ?? []) : row))
  },
  'empties the page': (body) => void (body['hydra:member'] = []),
  'omits the members': (body) => void delete body['hydra:member'],
  'sends a bare link': (body, target) =>
    void (body['hydra:member'] = body['hydra:member'].map((row: any) => (target(row) ? row['@id'] : row))),
  'omits the status': each((row) => (row.status = row.progress = undefined)),
  'invents a status': each((row) => (row.status = row.progress = 'archived')),
  'omits the severity': each((row) => delete row.severity),
  'omits the labels': each((row) => delete row.labels),
  'omits the parent': each((row) => (row.audit = undefined)),
  'links to itself': (body) => void (body['hydra:view'] = { 'hydra:next': body['hydra:view']?.['@id'] }),
  'answers 500': () => new Response('<html>', { status: 500, headers: { 'retry-after': '0' } }),
  'answers 429': () => new Response('', { status: 429, headers: { 'retry-after': '0' } }),
  'answers 403': () => new Response('', { status: 403 }),
  'answers 204': () => new Response(null, { status: 204 }),
  'cuts the JSON short': (body) => new Response(JSON.stringify(body).slice(0, -9)),
}
const fault = fc.record({
  name: fc.constantFrom(...Object.keys(FAULTS)),
  list: fc.constantFrom('issues', 'issues', 'audits'),
  /** Of the replies that hold the blocking issue or its audit, how many are spoilt. */
  times: fc.constantFrom(1, 2, Infinity, Infinity),
})

const isFinished = ({ progress, cancelled }: Project['audits'][number]) =>
  !cancelled && !['automated', 'review'].includes(progress)
const baselineOf = ({ audits, baseline }: Project) =>
  baseline !== undefined && audits[baseline] && isFinished(audits[baseline]) ? baseline : undefined

/** The issues that block, by the manual's rules. Issues in the same slot of two audits are the same issue. */
function model(given: Project) {
  const { audits, waiver } = given
  const rank = (severity: string) => SEVERITIES.indexOf(severity)
  return audits.flatMap((one, index) => {
    if (audits.some((other) => isFinished(other) && other.kind.join() === one.kind.join() && other.age < one.age))
      return []
    return one.issues.flatMap(({ status, severity, labels }, slot) => {
      const before = audits[baselineOf(given) ?? -1]?.issues[slot]
      const age = Math.max(...audits.filter((other) => other.issues[slot]).map((other) => other.age))
      const excused =
        (given.allowUnderReview && status === 'under_review') ||
        (given.compliance && labels.length === 0) ||
        (given.grace === severity && age < 30) ||
        (waiver?.slot === slot && waiver.days > 0) ||
        (before && OPEN.includes(before.status) && rank(before.severity) <= rank(severity))
      const blocks = OPEN.includes(status) && rank(severity) <= rank(given.failOn) && !excused
      return blocks ? [{ id: `${100 + index}${slot + 1}`, audit: `${100 + index}` }] : []
    })
  })
}

async function harness() {
  const world = await emptyProject()
  const { state } = world.sandbox
  const now = Date.parse(daysAgo(0))
  function load(given: Project) {
    // One foreign audit stays, for a server that ignores filters to mix in.
    state.audits.splice(0, Infinity, ...state.audits.filter(({ id }) => id === '17'))
    state.issues.splice(0, Infinity, ...state.issues.filter(({ audit }) => audit === '17'))
    given.audits.forEach(({ kind: [mode, automatedScanType], progress, cancelled, age, issues }, index) => {
      const createdAt = new Date(now - age * DAY).toISOString()
      const fields = {
        project: PROJECT,
        mode,
        automatedScanType,
        progress,
        createdAt,
        cancelledAt: cancelled && createdAt,
      }
      world.audit(
        100 + index,
        fields,
        issues.map((one, slot) => ({ ...one, slug: `slot-${slot}` })),
      )
    })
    const { waiver, grace } = given
    world.writeConfig(
      waiver ? `gate: {waivers: [{issue: slot-${waiver.slot}, reason: Known, until: ${dayIn(waiver.days)}}]}` : '',
    )
    const baseline = baselineOf(given)
    return [
      `--fail-on ${given.failOn}`,
      given.allowUnderReview && '--allow-under-review',
      given.compliance && '--compliance pci_dss',
      grace && `--grace ${grace}=30d`,
      baseline !== undefined && `--baseline ${100 + baseline}`,
    ]
      .filter(Boolean)
      .join(' ')
  }
  return { ...world, load }
}

test(
  'on a server that is awkward but honest, the verdict and the blocking issues are those of the model',
  { timeout: numRuns * 500 },
  async () => {
    const { sandbox, gate, load } = await harness()
    const seen = new Set<number>()
    const property = fc.asyncProperty(project, quirks, async (given, awkward) => {
      Object.assign(sandbox.quirks, awkward)
      const { code, json } = await gate(load(given))
      const blocking = model(given)
      expect(ids(json.blocking)).toEqual(ids(blocking))
      expect(code).toBe(blocking.length > 0 ? 1 : given.audits.some(isFinished) ? 0 : 6)
      seen.add(code)
    })
    await fc.assert(property, { seed, numRuns })
    expect([...seen].sort()).toEqual([0, 1, 6])
  },
)

test(
  'no mix of paging faults and server errors gives a pass while an issue blocks',
  { timeout: numRuns * 500 },
  async () => {
    const { sandbox, gate, load } = await harness()
    const seen = new Set<number>()
    // It is the lone blocking issue that a lost row can hide.
    const blocked = project.filter((given) => [1, 2].includes(model(given).length))
    const faults = fc.array(fault, { minLength: 1, maxLength: 2 })
    const property = fc.asyncProperty(
      blocked,
      quirks,
      fc.boolean(),
      faults,
      async (given, awkward, partialPagination, drawn) => {
        // Without a total, a row that the server drops in silence leaves no trace for any client to find.
        const silent = drawn.some(({ name }) => /loses|repeats|empties/.test(name))
        Object.assign(sandbox.quirks, awkward, { partialPagination: partialPagination && !silent })
        const blocking = model(given)
        const left = drawn.map((one) => ({ ...one }))
        sandbox.intercept = async (request, next) => {
          const response = await next()
          const list = /\/(issues|audits)\?/.exec(request.url)?.[1]
          if (!list) return response
          const body: any = await response.json()
          const isTarget = (row: any) =>
            blocking.some(({ id, audit }) => String(row.id) === (list === 'issues' ? id : audit))
          for (const one of left) {
            const spoilt =
              one.list === list &&
              body['hydra:member']?.some(isTarget) &&
              one.times-- > 0 &&
              FAULTS[one.name]!(body, isTarget)
            if (spoilt) return spoilt
          }
          return Response.json(body)
        }
        const { code, stdout } = await gate(load(given))
        expect([1, 3, 5, 6]).toContain(code)
        expect(stdout).not.toContain('"verdict":"pass"')
        seen.add(code)
      },
    )
    await fc.assert(property, { seed, numRuns })
    expect([...seen].sort()).toEqual([1, 3, 5, 6])
  },
)
