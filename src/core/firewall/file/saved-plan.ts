// Writes and reads the plan file that `firewall plan` saves for a later apply. It holds only changes, and no feed URLs.
import { basename } from 'node:path'
import * as z from 'zod'
import { advice, astra } from '../../../base/advice'
import { invalid, type AstraError } from '../../../base/errors'
import { groupBy, isDeeperThan, isRecord, parseJson, countJsonValues } from '../../../base/json'
import { createJsonValueLimiter } from '../../../base/reading/input'
import { LIMITS } from '../../../base/reading/limits'
import { escapeJsonText } from '../../../base/text'
import { isoSeconds } from '../../../base/time'
import { siteChange } from '../../../store/firewall/site-changes'
import { siteRef } from '../fleet'
import { stateOf } from '../ip/rules'
import { isSameBooster } from './boosters'
import type { ComparedPlan } from './plan'
import type { FirewallFile } from './read'
import type { SiteState } from './site-state'
import { computePlanChecksum, hashRows, ruleRow, buildSiteChangeRows, type FileStep } from './steps'

const FORMAT = 'astra-firewall-plan'
const VERSION = 1

const ruleValue = z.object({
  type: z.string().nullable(),
  note: z.string().nullable(),
  expiresAt: z.string().nullable(),
})

const ruleChange = z.object({
  name: z.string(),
  id: z.string().optional(),
  from: ruleValue.nullable(),
  to: ruleValue.nullable(),
  /** The rule's lifetime, counted from the time of the apply. It overrides `to.expiresAt`. */
  lifetimeMs: z.number().positive().optional(),
  /** Marks the removal of a duplicate. An identical rule is meant to stay. */
  isCopy: z.boolean().optional(),
})
export type SavedRuleChange = z.infer<typeof ruleChange>

const otherChange = z.object({ change: siteChange, isPlaced: z.boolean().optional(), isCopy: z.boolean().optional() })
export type SavedSiteChange = z.infer<typeof otherChange>

const savedSite = z.object({
  id: z.string(),
  domain: z.string().nullable(),
  /** The site could not be compared in full, so its changes may not be all that the file asks for. */
  isIncomplete: z.boolean(),
  /** The mass removals that the plan found. Removals from a single source cannot be recomputed without the feed. */
  massRemovals: z.array(z.string()),
  changes: z.array(otherChange),
  rules: z.array(ruleChange),
})
export type SavedSite = z.infer<typeof savedSite>

const planSchema = z.object({
  createdAt: z.string(),
  /** The base name of the firewall file. */
  file: z.string(),
  checksum: z.string(),
  groups: z.record(z.string(), z.array(z.string())),
  sites: z.array(savedSite),
})

/** `name` is the plan file's name in messages. */
export type SavedPlan = z.infer<typeof planSchema> & { name: string }

/** A placeholder that is written until the plan is ready, so that an older plan cannot be mistaken for the new plan. */
export const UNFINISHED_PLAN = `${JSON.stringify({ format: FORMAT, version: VERSION, unfinished: true })}\n`

function saveChanges(state: SiteState, steps: readonly FileStep[]): Pick<SavedSite, 'changes' | 'rules'> {
  const removedRules = new Set(
    steps.flatMap((step) => (step.kind === 'rule' && step.action === 'remove' ? step.rule : [])),
  )
  const remainingRules = new Set(
    state.rules.flatMap((rule) => (removedRules.has(rule) ? [] : JSON.stringify(stateOf(rule)))),
  )
  const removedBoosters = new Set(steps.flatMap((step) => (step.kind === 'booster' && !step.to ? [step.id] : [])))
  const remainingBoosters = state.boosters.filter(({ id }) => !removedBoosters.has(id))

  const saved: Pick<SavedSite, 'changes' | 'rules'> = { changes: [], rules: [] }
  for (const step of steps) {
    if (step.kind === 'rule') {
      const { name, from, to } = ruleRow(step)
      const id = step.action === 'add' ? undefined : step.rule.id
      if (step.action !== 'remove') saved.rules.push({ name, id, from, to, lifetimeMs: step.lifetimeMs })
      else
        saved.rules.push({
          name,
          id,
          from,
          to,
          isCopy: remainingRules.has(JSON.stringify(stateOf(step.rule))) || undefined,
        })
    } else if (step.kind === 'booster') {
      const isCopy = !step.to && remainingBoosters.some((booster) => isSameBooster(booster, step.from))
      const change = siteChange.parse({ ...step, others: [] })
      saved.changes.push({ change, isPlaced: step.isPlaced || undefined, isCopy: isCopy || undefined })
    } else saved.changes.push({ change: siteChange.parse(step) })
  }
  return saved
}

/** Formats the plan as JSON with one change on each line. */
export function formatSavedPlan(plan: ComparedPlan, file: FirewallFile, now: number): string {
  const steps = groupBy(plan.steps, ({ site }) => site.id)
  const removalsBySite = groupBy(plan.massRemovals, ({ site }) => site.id)
  const unread = new Map(plan.skipped.flatMap(({ site, code }) => (code ? [[site.id, site]] : [])))
  const states = new Map(plan.snapshots.map((state) => [state.site.id, state]))
  const refs = new Map([...plan.snapshots.map(({ site }) => [site.id, siteRef(site)] as const), ...unread])

  const json = (value: unknown): string => escapeJsonText(JSON.stringify(value))
  const fields = (value: object): string => json(value).slice(1, -1)
  const list = (items: readonly unknown[]): string => (items.length > 0 ? `[\n${items.map(json).join(',\n')}\n]` : '[]')
  const sites = [...refs.values()].map(({ id, domain }) => {
    const state = states.get(id)
    const { changes, rules } = state ? saveChanges(state, steps.get(id) ?? []) : { changes: [], rules: [] }
    const massRemovals = removalsBySite.get(id)?.map(({ text }) => text) ?? []
    const head = fields({ id, domain, isIncomplete: unread.has(id), massRemovals })
    return `{${head},"changes":${list(changes)},"rules":${list(rules)}}`
  })
  const head = fields({
    format: FORMAT,
    version: VERSION,
    createdAt: isoSeconds(now),
    file: basename(file.name),
    checksum: computePlanChecksum(plan.steps),
    groups: file.groups,
  })
  const text = `{${head},"sites":[\n${sites.join(',\n')}\n]}\n`
  if (Buffer.byteLength(text) <= LIMITS.savedPlanBytes && countJsonValues(text) <= LIMITS.savedPlanValues) return text
  throw invalid('The plan is larger than a plan file may be.', 'Plan fewer sites at a time.')
}

function* listRows({ sites }: z.infer<typeof planSchema>): Parameters<typeof hashRows>[0] {
  for (const { id, domain, changes, rules } of sites) {
    const site = { id, domain }
    for (const { change, isPlaced } of changes)
      for (const row of buildSiteChangeRows({ ...change, site, isPlaced })) yield { row }
    for (const { name, from, to, lifetimeMs } of rules) {
      const action = !from ? 'add' : to ? 'update' : 'remove'
      yield { row: { site, kind: 'rule', action, name, from, to, feed: null }, lifetimeMs }
    }
  }
}

export function parseSavedPlan(text: string, name: string): SavedPlan {
  const refuse = (problem: string): AstraError =>
    invalid(
      `${name} ${problem}.`,
      advice`Nothing was changed. Make a plan with: ${astra('firewall plan', 'FILE', { out: 'plan.json' })}`,
    )

  const data = parseJson(createJsonValueLimiter(name, LIMITS.savedPlanValues)(text))
  if (!isRecord(data) || data.format !== FORMAT) throw refuse('is not a saved plan, or has been cut short')
  if (data.version !== VERSION)
    throw invalid(
      `${name} was saved in a format that this release does not know.`,
      'Upgrade astra, or make the plan again.',
    )
  if (data.unfinished) throw refuse('holds no plan, because the run that was to save it failed or was stopped')
  const { data: plan, error } = planSchema.safeParse(data)
  if (!plan) throw refuse(`is damaged at ${error.issues[0]?.path.join('.')}`)
  const isTooDeep = plan.sites.some(({ changes }) => isDeeperThan(LIMITS.requestBodyDepth, changes))
  if (isTooDeep || hashRows(listRows(plan)) !== plan.checksum)
    throw refuse('has been edited: its changes do not match its checksum')
  return { ...plan, name }
}
