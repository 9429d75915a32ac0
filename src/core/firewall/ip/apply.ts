// Makes a plan's writes, and journals each as it goes.
import type { IpRule } from '../../../api/firewall/ip-rules'
import { readBackHints } from '../../../api/records/absent'
import { advice, astra } from '../../../base/advice'
import { AstraError, hasCode } from '../../../base/errors'
import { isoSeconds } from '../../../base/time'
import type { Intent, RunLog } from '../../../store/journal'
import { runEach, type BulkOptions, type BulkOutcome } from '../../bulk'
import type { Context } from '../../context'
import { stepsOf, type Addition, type Plan, type Removal, type Step, type Update } from './plan'
import { isExpired, rulesAt, shows, stateOf, tagOf } from './rules'
import { alreadyReplaced, stillAsPlanned } from './safeguards'
import { createRule, removeRule, updateRule } from './write-rule'

export interface RunLabel {
  command: 'add' | 'update' | 'remove' | 'import' | 'sync' | 'undo'
  sources?: string[]
  tag?: string | null
  undoes?: string
}

/** The rule that a step made, changed or removed; or the one that the server held against a new rule. */
export type StepResult = { rule: IpRule } | { duplicateOf: IpRule }

export type Applied = BulkOutcome<Step, StepResult>

export type ApplyOptions = Pick<BulkOptions, 'concurrency' | 'onProgress'> & { signal: AbortSignal }

/** Failures that prove that nothing was written. After any other, the journal leaves the outcome open. */
const REFUSALS = [
  'rejected',
  'forbidden',
  'not_found',
  'no_route',
  'read_only',
  'not_signed_in',
  'rate_limited',
] as const

class Writer {
  constructor(
    private readonly ctx: Context,
    private readonly log: RunLog,
    private readonly tag: RunLabel['tag'],
    private readonly known: ReadonlySet<string>,
  ) {}

  async take(step: Step): Promise<StepResult> {
    if (step.action === 'add') return this.add(step)
    return { rule: await (step.action === 'update' ? this.update(step) : this.remove(step)) }
  }

  private async add(step: Addition): Promise<StepResult> {
    const { ctx } = this
    const { site, fields, revives, twin, restores } = step
    if (revives) return this.revive(step, revives)
    const change = { id: null, before: null, after: stateOf(fields), restores }
    const undo = advice`To remove it again: ${astra('ip-rules undo', this.log.id)}`
    try {
      const made = await this.journalled(step, change, () => createRule(ctx, site, fields, this.known))
      const rule = made.site && shows(made, fields) ? made : await ctx.api.ipRules.view(made.id).catch(() => made)
      if (!rule.site)
        throw new AstraError('unknown_field', `Rule ${rule.id} was made, but the server does not show on which site.`, {
          hint: [undo, ...readBackHints(rule, { site })],
        })
      if (shows(rule, fields)) return { rule }
      const lost = shows(rule, { note: fields.note }) ? 'expiry' : 'note'
      throw new AstraError('unconfirmed', `Rule ${rule.id} was made, but the server did not keep its ${lost}.`, {
        hint: [
          undo,
          ...readBackHints(rule, { note: fields.note ?? undefined, expiresAt: fields.expiresAt ?? undefined }),
        ],
      })
    } catch (error) {
      // Some servers allow an address one rule only, even when that rule has expired.
      if (
        !hasCode(error, 'rejected') ||
        (error.status !== 409 && !/already|duplicate|unique|exists/i.test(error.message))
      )
        throw error
      const others = twin ? [twin] : await rulesAt(ctx, site, fields)
      const live = others.find((rule) => !isExpired(rule, ctx.now()))
      if (live) return { duplicateOf: live }
      const { tag } = this
      const dead = others.find((rule) => !tag || tagOf(rule.note) === tag)
      if (dead) return this.revive(step, dead)
      throw error
    }
  }

  private async revive({ site, fields }: Addition, rule: IpRule): Promise<StepResult> {
    const { note = null, expiresAt = null } = fields
    return { rule: await this.update({ action: 'update', site, rule, fields: { note, expiresAt } }) }
  }

  private update(step: Update): Promise<IpRule> {
    const { rule, fields } = step
    const given = Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined))
    const change = { id: rule.id, before: stateOf(rule), after: stateOf({ ...rule, ...given }) }
    return this.journalled(step, change, () => updateRule(this.ctx, rule, fields))
  }

  private remove(step: Removal): Promise<IpRule> {
    const { rule } = step
    const change = { id: rule.id, before: stateOf(rule), after: null }
    return this.journalled(step, change, () => removeRule(this.ctx, rule).then(() => rule))
  }

  private async journalled(
    { site }: Step,
    change: Omit<Intent, 'at' | 'site'>,
    write: () => Promise<IpRule | undefined>,
  ): Promise<IpRule> {
    const settle = this.log.intend({ at: isoSeconds(this.ctx.now()), site: site.id, ...change })
    try {
      const rule = await write()
      if (!rule) throw new Error('a write was confirmed without its rule')
      // A server may fill in what we left out. An undo must not take that for someone's later change.
      settle('done', rule.id, change.after && !shows(rule, change.after) ? stateOf(rule) : undefined)
      return rule
    } catch (error) {
      if (hasCode(error, ...REFUSALS)) settle('failed')
      throw error
    }
  }
}

/** Adds and updates first, and removes last, so that no address goes unblocked in between. */
export async function applyPlan(
  ctx: Context,
  plan: Plan,
  { log, tag }: { log: RunLog; tag: RunLabel['tag'] },
  options: ApplyOptions,
): Promise<Applied> {
  const steps = stepsOf(plan)
  const known = new Set(plan.snapshots.flatMap(({ rules }) => rules.map(({ id }) => id)))
  const writer = new Writer(ctx, log, tag, known)
  const run = (items: Step[], later: number): Promise<Applied> =>
    runEach(items, (step) => writer.take(step), {
      concurrency: options.concurrency,
      signal: options.signal,
      onProgress: (finished) => options.onProgress?.(steps.length - later - items.length + finished, steps.length),
    })

  const updates = await stillAsPlanned(ctx, plan.update)
  const first = await run([...updates.due, ...plan.add], plan.remove.length)
  const replaced = alreadyReplaced(plan.remove, first)
  const removals = await stillAsPlanned(ctx, replaced.due)
  const second = await run(removals.due, 0)

  const done = [...first.done, ...second.done]
  const failed = [...first.failed, ...second.failed, ...updates.left, ...removals.left, ...replaced.left]
  return { done, failed, stoppedBy: first.stoppedBy ?? second.stoppedBy }
}

/** The steps that changed something on the server. */
export function changesIn({ done }: Applied): { step: Step; rule: IpRule }[] {
  return done.flatMap(({ item, result }) => ('rule' in result ? [{ step: item, rule: result.rule }] : []))
}
