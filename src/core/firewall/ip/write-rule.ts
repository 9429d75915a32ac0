// One try at one step of a plan, journalled. What becomes of a write that gets no answer is for apply.ts to settle.
import type { IpRule, IpRuleFields } from '../../../api/firewall/rules'
import { HeldTooLong } from '../../../api/http/pacer'
import { collectAll } from '../../../api/listing'
import { readBackHints } from '../../../api/records/absent'
import { advice, astra } from '../../../base/advice'
import { AstraError, gotNoAnswer, hasCode, orMissing, unlessCode } from '../../../base/errors'
import { isoSeconds, MINUTE } from '../../../base/time'
import type { Intent, RuleState, RunLog } from '../../../store/firewall/journal'
import { LeftAlone } from '../../bulk'
import { writeAndConfirm } from '../../confirm-write'
import type { Context } from '../../context'
import { siteName } from '../../names'
import { stateAfter, type Addition, type Removal, type Step, type Update } from './plan'
import { isExpired, rulesAt, shows, stateOf, tagOf } from './rules'

/** The rule that a step made, changed or removed; the one that stood in its way; or that someone else was first. */
export type StepResult = { rule: IpRule } | { duplicateOf: IpRule } | { wasDoneAlready: true }

/** Records how a write ended: with the rule that it was made to, or with no effect. */
export type Settle = (rule: IpRule | undefined) => void

/** Failures that prove that nothing was written. After any other, the journal leaves the outcome open. */
export const REFUSALS = [
  'rejected',
  'forbidden',
  'not_found',
  'no_route',
  'read_only',
  'not_signed_in',
  'rate_limited',
] as const

/** How long a rate limit may keep coming between the check of a rule and the write to it. */
const PATIENCE = 5 * MINUTE

/** A rule with a field that the user has ruled out is not even sent. */
function wasNotWritten(error: unknown): boolean {
  return hasCode(error, ...REFUSALS, 'unknown_field')
}

async function findInList(ctx: Context, { id, site, ipAddress }: IpRule): Promise<IpRule | null> {
  const listing = ctx.api.ipRules.list({ site: site?.id, ipAddress: ipAddress ?? undefined })
  return (await collectAll(listing, 'IP rules')).find((rule) => rule.id === id) ?? null
}

/** Null if it is gone. A 404 may also mean that the path is wrong, so only the list can tell. */
async function readAgain(ctx: Context, rule: IpRule): Promise<IpRule | null> {
  return (await unlessCode(ctx.api.ipRules.view(rule.id), 'not_found', 'no_route')) ?? findInList(ctx, rule)
}

async function removeRule(ctx: Context, rule: IpRule): Promise<IpRule> {
  await writeAndConfirm<IpRule | null>({
    write: () => orMissing(ctx.api.ipRules.delete(rule.id, true).then(() => null)),
    read: () => findInList(ctx, rule),
    shows: (left) => left === null,
    describe: () => `rule ${rule.id} is still there`,
  })
  return rule
}

/** Removes a rule that this run made twice, unless someone has changed it. The journal has no use for it. */
export async function removeCopy(ctx: Context, copy: IpRule): Promise<void> {
  const current = await readAgain(ctx, copy)
  if (current && shows(current, stateOf(copy))) await removeRule(ctx, copy)
}

function updateRule({ api: { ipRules } }: Context, { id }: IpRule, fields: Partial<IpRuleFields>): Promise<IpRule> {
  return writeAndConfirm({
    write: () => ipRules.update(id, fields, true),
    read: () => ipRules.view(id),
    shows: (read) => shows(read, fields),
    wanted: fields,
    describe: () => `rule ${id} does not show it`,
  })
}

export class RuleWriter {
  /** For each addition, the sends that got no answer. Each of them may yet make a rule. */
  readonly unansweredAdds = new Map<Addition, Settle[]>()
  /** By rule id. Sending these again does no harm, so all tries share one line of the journal. */
  private readonly unansweredChanges = new Map<string, Settle>()

  constructor(
    private readonly ctx: Context,
    private readonly log: RunLog,
    private readonly tag: string | null | undefined,
    /** The ids of the rules that were there before, and of those that this run is known to have made. */
    readonly known: Set<string>,
  ) {}

  take(step: Step): Promise<StepResult> {
    if (step.action !== 'add') return this.change(step)
    return step.revives ? this.revive(step, step.revives) : this.add(step)
  }

  private async add(step: Addition): Promise<StepResult> {
    const { fields, restores } = step
    const settle = this.intend(step, { id: null, before: null, after: stateOf(fields), restores })
    let made: IpRule
    try {
      made = await this.create(step)
    } catch (error) {
      if (wasNotWritten(error)) settle(undefined)
      if (gotNoAnswer(error)) this.unansweredAdds.set(step, [...(this.unansweredAdds.get(step) ?? []), settle])
      return this.afterRefusal(step, error)
    }
    this.known.add(made.id)
    settle(made)
    return { rule: await this.confirmed(step, made) }
  }

  /** The new rule, which the server may show with another note or expiry, or with no site. */
  private async create({ site, fields }: Addition): Promise<IpRule> {
    const { ctx } = this
    const { type, ipAddress } = fields
    const reply = await ctx.api.ipRules.create(site, fields)
    const isIt = (rule: IpRule): boolean =>
      rule.id === reply.id && !this.known.has(rule.id)
        ? (rule.site?.id ?? site.id) === site.id && shows(rule, { type, ipAddress })
        : rule.site?.id === site.id && shows(rule, fields) && !isExpired(rule, ctx.now())
    const [rule = reply] = await writeAndConfirm({
      write: () => Promise.resolve([reply].filter(isIt)),
      read: async () => (await rulesAt(ctx, site, fields)).filter(isIt),
      shows: (found) => found.length > 0,
      describe: () => `${siteName(site)} has no such rule for ${ipAddress}`,
    })
    return rule
  }

  private async confirmed({ site, fields }: Addition, made: IpRule): Promise<IpRule> {
    const rule = made.site && shows(made, fields) ? made : await this.ctx.api.ipRules.view(made.id).catch(() => made)
    if (rule.site && shows(rule, fields)) return rule
    const undo = advice`To remove it again: ${astra('ip-rules undo', this.log.id)}`
    if (!rule.site)
      throw new AstraError('unknown_field', `Rule ${rule.id} was made, but the server does not show on which site.`, {
        hint: [undo, ...readBackHints(rule, { site })],
      })
    const lost = shows(rule, { note: fields.note }) ? 'expiry' : 'note'
    throw new AstraError('unconfirmed', `Rule ${rule.id} was made, but the server did not keep its ${lost}.`, {
      hint: [
        undo,
        ...readBackHints(rule, { note: fields.note ?? undefined, expiresAt: fields.expiresAt ?? undefined }),
      ],
    })
  }

  /** Some servers allow an address one rule only, even when that rule has expired. */
  private async afterRefusal(step: Addition, error: unknown): Promise<StepResult> {
    const { ctx, tag } = this
    if (!hasCode(error, 'rejected')) throw error
    if (error.status !== 409 && !/already|duplicate|unique|exists/i.test(error.message)) throw error
    const others = step.twin ? [step.twin] : await rulesAt(ctx, step.site, step.fields)
    const live = others.find((rule) => !isExpired(rule, ctx.now()))
    if (live) return { duplicateOf: live }
    const dead = others.find((rule) => !tag || tagOf(rule.note) === tag)
    if (dead) return this.revive(step, dead)
    throw error
  }

  private revive({ site, fields: { note = null, expiresAt = null } }: Addition, rule: IpRule): Promise<StepResult> {
    return this.change({ action: 'update', site, rule, fields: { note, expiresAt } })
  }

  /** The plan may be hours old by now, so the rule is read just before the write, and again if that is held up. */
  private async change(step: Update | Removal): Promise<StepResult> {
    const { ctx, unansweredChanges } = this
    const { rule } = step
    const fields = step.action === 'update' && step.fields

    const intent = { id: rule.id, before: stateOf(rule), after: fields ? stateAfter(step) : null }
    const unanswered = unansweredChanges.get(rule.id)
    for (const deadline = ctx.now() + PATIENCE; ;) {
      const current = await readAgain(ctx, rule)
      if (fields ? current && shows(current, fields) : !current) {
        unanswered?.(current ?? rule)
        return unanswered ? { rule: current ?? rule } : { wasDoneAlready: true }
      }
      if (!current || !shows(current, intent.before)) {
        const what = `Rule ${rule.id} has been ${current ? 'changed' : 'removed'} since the plan was made`
        throw new LeftAlone('incomplete', `${what}, and is left alone.`, { hint: 'Try again for a new plan.' })
      }
      const settle = unanswered ?? this.intend(step, intent)
      try {
        const written = await (fields ? updateRule(ctx, rule, fields) : removeRule(ctx, rule))
        settle(written)
        return { rule: written }
      } catch (error) {
        if (gotNoAnswer(error)) unansweredChanges.set(rule.id, settle)
        else if (!unanswered && wasNotWritten(error)) settle(undefined)
        if (!(error instanceof HeldTooLong) || ctx.now() > deadline) throw error
      }
    }
  }

  private intend({ site }: Step, change: Omit<Intent, 'at' | 'site'>): Settle {
    const settle = this.log.intend({ at: isoSeconds(this.ctx.now()), site: site.id, ...change })
    // A server may fill in what we left out. An undo must not take that for someone's later change.
    const stored = (rule: IpRule): RuleState | undefined =>
      change.after && !shows(rule, change.after) ? stateOf(rule) : undefined
    return (rule) => (rule ? settle('done', rule.id, stored(rule)) : settle('failed'))
  }
}
