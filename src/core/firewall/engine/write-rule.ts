// Makes one attempt at an IP rule step.
import type { IpRule, IpRuleFields } from '../../../api/firewall/rules'
import { collectAll } from '../../../api/listing'
import { readBackHints } from '../../../api/records/absent'
import { advice, astra } from '../../../base/advice'
import { AstraError, hasCode, orMissing, throwIfFatal, unlessCode } from '../../../base/errors'
import { groupBy } from '../../../base/json'
import type { JournalStepResult, RuleState } from '../../../store/firewall/journal'
import { writeAndConfirm } from '../../confirm-write'
import type { Context } from '../../context'
import { siteName } from '../../names'
import { stateAfter, type Addition, type Removal, type RuleStep, type Update } from '../ip/plan'
import {
  addressOf,
  isExpired,
  loadRulesForNetwork,
  loadSiteRules,
  ruleHasValues,
  stateOf,
  parseNoteTag,
} from '../ip/rules'
import { FAILED, type LateFinder, type Ledger, type Settle, type Written } from './ledger'
import { createRuleConflict } from './merge'
import type { StepResult } from './steps'

/** Up to this many addresses are looked up one by one, which is quicker than a list that may hold thousands. */
const FEW = 8

async function findInList(ctx: Context, { id, site, ipAddress }: IpRule): Promise<IpRule | null> {
  const listing = ctx.api.ipRules.list({ site: site?.id, ipAddress: ipAddress ?? undefined })
  return (await collectAll(listing, 'IP rules')).find((rule) => rule.id === id) ?? null
}

/** Reads a rule again, and returns null if it is gone. A 404 may mean a wrong route, so the list is checked too. */
async function readAgain(ctx: Context, rule: IpRule): Promise<IpRule | null> {
  return (await unlessCode(ctx.api.ipRules.view(rule.id), 'not_found', 'no_route')) ?? findInList(ctx, rule)
}

async function removeRule(ctx: Context, rule: IpRule, urgent?: true): Promise<IpRule> {
  await writeAndConfirm<IpRule | null>({
    write: () => orMissing(ctx.api.ipRules.delete(rule.id, urgent).then(() => null)),
    read: () => findInList(ctx, rule),
    shows: (left) => left === null,
    describe: () => `rule ${rule.id} is still there`,
  })
  return rule
}

function updateRule({ api: { ipRules } }: Context, { id }: IpRule, fields: Partial<IpRuleFields>): Promise<IpRule> {
  return writeAndConfirm({
    write: () => ipRules.update(id, fields, true),
    read: () => ipRules.view(id),
    shows: (read) => ruleHasValues(read, fields),
    wanted: fields,
    describe: () => `rule ${id} does not show it`,
  })
}

/** Journals any values that the server filled in, so that an undo does not mistake them for a later edit. */
function toJournalResult(rule: IpRule, sent: RuleState | null): JournalStepResult {
  return { outcome: 'done', id: rule.id, after: sent && !ruleHasValues(rule, sent) ? stateOf(rule) : undefined }
}

function toWritten(rule: IpRule, sent: RuleState | null): Written {
  return { result: { changed: true, rule }, answer: toJournalResult(rule, sent) }
}

export class RuleWriter {
  constructor(
    private readonly ctx: Context,
    private readonly ledger: Ledger,
    private readonly tag: string | null | undefined,
    /** The ids of the rules that existed before the run, and of the rules that the run is known to have created. */
    private readonly known: Set<string>,
  ) {}

  take(step: RuleStep): Promise<StepResult> {
    if (step.action !== 'add') return this.change(step, step)
    return step.revives ? this.revive(step, step.revives) : this.add(step)
  }

  /** Creates a finder for the late records of `count` additions to one site. */
  createLateFinder(count: number): LateFinder<Addition> {
    const { ctx, known } = this
    let byAddress: Promise<Map<string, IpRule[]>> | undefined
    async function readCandidates({ site, fields }: Addition): Promise<IpRule[]> {
      if (count <= FEW) return loadRulesForNetwork(ctx, site, fields)
      byAddress ??= loadSiteRules(ctx, site).then(({ rules }) => groupBy(rules, addressOf))
      return (await byAddress).get(fields.ipAddress) ?? []
    }
    return async (step, own) =>
      (await readCandidates(step))
        .filter((rule) => !known.has(rule.id) && ruleHasValues(rule, stateOf(own?.rule ?? step.fields)))
        .map((rule) => ({
          ...toWritten(rule, stateOf(step.fields)),
          claim: () => void known.add(rule.id),
          async remove() {
            const current = await readAgain(ctx, rule)
            if (current && ruleHasValues(current, stateOf(rule))) await removeRule(ctx, rule)
          },
        }))
  }

  private async add(step: Addition): Promise<StepResult> {
    const { ctx, ledger } = this
    const { site, fields, restores } = step
    const after = stateOf(fields)
    let sent
    try {
      const entry = { id: null, before: null, after, restores }
      sent = await ledger.create(step, entry, () => ctx.api.ipRules.create(site, fields))
    } catch (error) {
      return this.handleRefusal(step, error)
    }
    const made = await this.findMade(step, sent.reply)
    this.known.add(made.id)
    sent.settle(toJournalResult(made, after))
    const isWhole = (rule: IpRule): boolean => rule.site !== null && ruleHasValues(rule, fields)
    const rule = isWhole(made) ? made : await ctx.api.ipRules.view(made.id).catch(() => made)
    if (isWhole(rule)) return { changed: true, rule }
    throw await this.discard(step, rule, sent.settle)
  }

  /** Finds the rule that a request created. The server may have stored it with other values, or with no site. */
  private async findMade({ site, fields }: Addition, reply: IpRule): Promise<IpRule> {
    const { ctx } = this
    const { type, ipAddress } = fields
    const isNew = (rule: IpRule): boolean => rule.id === reply.id && !this.known.has(rule.id)
    const isHere = (rule: IpRule): boolean => (rule.site?.id ?? site.id) === site.id
    const isIt = (rule: IpRule): boolean =>
      isNew(rule)
        ? isHere(rule) && ruleHasValues(rule, { type, ipAddress })
        : rule.site?.id === site.id && ruleHasValues(rule, fields) && !isExpired(rule, ctx.now())
    try {
      const [rule = reply] = await writeAndConfirm({
        write: () => Promise.resolve([reply].filter(isIt)),
        read: async () => (await loadRulesForNetwork(ctx, site, fields)).filter(isIt),
        shows: (found) => found.length > 0,
        describe: () => `${siteName(site)} has no such rule for ${ipAddress}`,
      })
      return rule
    } catch (error) {
      throwIfFatal(error)
      const stored = await ctx.api.ipRules.view(reply.id).catch(() => undefined)
      if (stored && isNew(stored) && isHere(stored)) return stored
      throw error
    }
  }

  /** Removes a new rule that differs from what was sent, and returns the error to report. */
  private async discard({ site, fields }: Addition, rule: IpRule, settle: Settle): Promise<AstraError> {
    const { type, ipAddress, note, expiresAt } = fields
    const parts = { type: { type }, address: { ipAddress }, note: { note }, expiry: { expiresAt } }
    const lost = Object.entries(parts).flatMap(([name, part]) => (ruleHasValues(rule, part) ? [] : name))
    const fault = rule.site ? `did not keep its ${lost.join(' or ')}` : 'does not show on which site'
    const message = `Rule ${rule.id} was made, but the server ${fault}.`
    const code = rule.site ? 'unconfirmed' : 'unknown_field'
    const hint = readBackHints(
      rule,
      rule.site ? { note: note ?? undefined, expiresAt: expiresAt ?? undefined } : { site },
    )
    try {
      await removeRule(this.ctx, rule)
    } catch (error) {
      throwIfFatal(error)
      return new AstraError(code, `${message} It could not be removed again. ${error.message}`, {
        hint: [advice`To remove it: ${astra('firewall undo', this.ledger.run)}`, ...hint],
      })
    }
    settle(FAILED)
    this.known.delete(rule.id)
    return new AstraError(code, `${message} It has been removed again.`, { hint })
  }

  /**
   * Handles a rule that was refused as a duplicate. Some servers allow only one rule per address, even an expired rule.
   */
  private async handleRefusal(step: Addition, error: unknown): Promise<StepResult> {
    const { ctx, tag } = this
    if (!hasCode(error, 'rejected')) throw error
    if (error.status !== 409 && !/already|duplicate|unique|exists/i.test(error.message)) throw error
    const others = step.twin ? [step.twin] : await loadRulesForNetwork(ctx, step.site, step.fields)
    const live = others.find((rule) => !isExpired(rule, ctx.now()))
    if (live) return { changed: false, duplicateOf: live }
    const dead = others.find((rule) => !tag || parseNoteTag(rule.note) === tag)
    if (dead) return this.revive(step, dead)
    throw error
  }

  private revive(step: Addition, rule: IpRule): Promise<StepResult> {
    const { note = null, expiresAt = null } = step.fields
    return this.change(step, { action: 'update', site: step.site, rule, fields: { note, expiresAt } })
  }

  /** The plan may be hours old, so the rule is read again just before the write. */
  private async change(step: RuleStep, change: Update | Removal): Promise<StepResult> {
    const { ctx, ledger } = this
    const { rule } = change
    const fields = change.action === 'update' && change.fields
    const before = stateOf(rule)
    const after = fields ? stateAfter(change) : null
    const current = await readAgain(ctx, rule)
    if (fields ? current && ruleHasValues(current, fields) : !current) {
      const { result, answer } = toWritten(current ?? rule, after)
      return ledger.confirmEarlierSend(step, answer) ? result : { changed: false }
    }
    if (!current || !ruleHasValues(current, before)) throw createRuleConflict(rule.id, current, after)
    return ledger.change(step, { id: rule.id, before, after }, async () =>
      toWritten(await (fields ? updateRule(ctx, rule, fields) : removeRule(ctx, rule, true)), after),
    )
  }
}
