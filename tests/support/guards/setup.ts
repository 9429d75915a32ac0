// Records which guards each test reaches. Given a round's plan, it removes one guard from each test that the plan
// names.
import { appendFileSync, readFileSync } from 'node:fs'
import { beforeEach } from 'vitest'

const { ASTRA_GUARDS_PLAN, ASTRA_GUARDS_LOG } = process.env
const plan: Record<string, string> | undefined =
  ASTRA_GUARDS_PLAN && JSON.parse(readFileSync(ASTRA_GUARDS_PLAN, 'utf8'))
const log = (entry: object) => appendFileSync(ASTRA_GUARDS_LOG!, `${JSON.stringify(entry)}\n`)

// This file runs again for each test file, while the modules that it has changed stay loaded.
const isFirst = !('guards' in globalThis)
const guards = ((globalThis as any).guards ??= {
  met: new Set<string>(),
  removed: undefined as string | undefined,
  value(id: string, value: unknown) {
    if (value) this.met.add(id)
    return id === this.removed ? undefined : value
  },
  call(id: string, guard: () => any) {
    const refuse = (error: unknown) => {
      this.met.add(id)
      throw error
    }
    try {
      return id === this.removed ? undefined : guard()?.catch?.(refuse)
    } catch (error) {
      return refuse(error)
    }
  },
  async instead(id: string, nothing: unknown, call: () => Promise<unknown>) {
    const value = id === this.removed ? nothing : await call()
    if (!Array.isArray(value) || value.length > 0) this.met.add(id)
    return value
  },
})

/**
 * Makes an action's declared guards removable: its route, its staff rule, its refusal, its question and its follow-up.
 */
function loosen(name: string, action: any) {
  const { plan: makePlan, refusal } = action
  for (const key of ['writes', 'forStaff'].filter((key) => action[key])) {
    const value = action[key]
    Object.defineProperty(action, key, { get: () => guards.value(`${name} ${key}`, value) })
    log({ guard: `${name} ${key}` })
  }
  if (refusal) log({ guard: `${name} refusal` })
  if (refusal) action.refusal = (subject: unknown) => guards.value(`${name} refusal`, refusal(subject))
  action.plan = async (...args: unknown[]) => {
    const made = await makePlan(...args)
    const guard = (key: string) => (made[key] ? { [key]: guards.value(`${name} ${key}`, made[key]) } : {})
    return { ...made, ...guard('question'), ...guard('afterwards') }
  }
}

if (isFirst) for (const { name, action } of (await import('../actions')).allActions) loosen(name, action)

beforeEach(({ task, skip, onTestFinished }) => {
  const test = `${task.file.name} > ${task.name} (${task.id})`
  if (plan && !plan[test]) skip()
  Object.assign(guards, { met: new Set(), removed: plan?.[test] })
  onTestFinished(() => {
    guards.removed = undefined
    log({ test, failed: task.result?.state === 'fail', met: [...guards.met] })
  })
})
