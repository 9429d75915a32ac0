import { describe, expect, it } from 'vitest'
import { AREAS } from '../../src/tui/screens'
import { setUp } from '../support/cli'
import { invocations, prepared } from '../support/invocations'
import { openUi } from '../support/ui'

const ODD = [{ odd: [1] }, ['odd'], -1.5, 'odd', true]
/** These fields identify a record, so they are not optional. */
const KEPT =
  /^(@.*|id|hydra:.*|domain|name|slug|state|status|roles|methods|site|project|audit|currentAudit|issue|scan|team|member|user|recipient|organization)$/

/** Replaces every optional field of every record with a value of the wrong type. */
function mangle(value: any, odd: unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => mangle(item, odd))
  if (typeof value !== 'object' || value === null) return value
  const field = ([key, item]: [string, unknown]) => [
    key,
    key === 'hydra:member' ? mangle(item, odd) : KEPT.test(key) ? item : odd,
  ]
  return Object.fromEntries(Object.entries(value).map(field))
}

const mangling = (odd: unknown) => async (_: Request, next: () => Promise<Response>) => {
  const reply = await next()
  return reply.status === 200 && reply.headers.get('content-type')?.includes('json')
    ? Response.json(mangle(await reply.json(), odd))
    : reply
}

const reads = invocations.filter(
  ({ path, local }) => !local && / (list|view|members|receipts|status|top|origins)$|^wh/.test(path),
)

describe.each(ODD.map((odd) => [odd]))('with %j in every optional field', (odd) => {
  it('every list and view prints, unless it needs such a field and names its correction', async () => {
    const { sandbox } = await setUp()
    const ready = await Promise.all(reads.map(async (one) => ({ ...one, ...(await prepared(one, sandbox)) })))
    sandbox.intercept = mangling(odd)
    const failures = []
    const refusals = []
    for (const { path, args, run } of ready) {
      const { code, stderr } = await run(args, 100)
      if (code === 6 && /config set (fields|values)\./.test(stderr)) refusals.push(path)
      // A negative answer is valid, and a view may fail to find a record that the corrupted field linked to.
      else if (![0, 1, ...(path.endsWith('view') ? [4] : [])].includes(code)) failures.push(`${path}: ${stderr}`)
    }
    expect(failures).toEqual([])
    expect(refusals.length).toBeLessThan(reads.length / 3)
  })
})

it.each(AREAS.flatMap(({ pages }) => pages.filter(({ command }) => command).map(({ pattern }) => pattern)))(
  '%s survives odd fields',
  async (pattern) => {
    const ui = await openUi(pattern.replace(':id', '1'), {
      before: ({ sandbox }) => (sandbox.intercept = mangling(ODD[0])),
    })
    await ui.see('? help')
    await ui.gone(/(^│ ░{15,} +│.*\n){3}/m)
    await expect.poll(() => ui.sandbox.requests.every(({ status }) => status > 0)).toBe(true)
    expect(ui.screen()).not.toMatch(/bug of its own|is invalid|\[object/)
  },
)
