// Makes one attempt at a booster step.
import { isDeepStrictEqual } from 'node:util'
import type { Booster, BoosterFields } from '../../../api/firewall/rules'
import type { Site } from '../../../api/firewall/sites'
import { RULE_TYPES } from '../../../api/vocabulary'
import { advice, astra } from '../../../base/advice'
import { AstraError, hasCode, orMissing, throwIfFatal, unlessCode } from '../../../base/errors'
import { isOneOf, getOrInsert, keysOf } from '../../../base/json'
import type { BoosterState } from '../../../store/firewall/site-changes'
import { createNotConfirmedError, writeAndConfirm } from '../../confirm-write'
import type { Context } from '../../context'
import { siteName } from '../../names'
import { findUnfilledVariables } from '../booster-logic'
import { withHealth, type CheckedBooster } from '../booster-match'
import { boosterName, loadBoosters } from '../boosters'
import { isSameBooster, toSiteBooster, stateOf } from '../file/boosters'
import { FAILED, type LateFinder, type Ledger, type Settle, type Written } from './ledger'
import { Conflict, describeBooster, mergeBooster } from './merge'
import type { StepOf, StepResult } from './steps'

type BoosterStep = StepOf<'booster'>

/** Whether the server's record matches what was sent. The server may return `data` in another form that still works. */
function shows(booster: Booster, { name, status, action, priority, jsonLogicFormat }: Partial<BoosterFields>): boolean {
  const hasLogic =
    !jsonLogicFormat ||
    (isDeepStrictEqual(booster.jsonLogicFormat.rule, jsonLogicFormat.rule) &&
      // An undo may put back a booster that never worked.
      (withHealth(booster).fault === null || findUnfilledVariables(jsonLogicFormat).length > 0))
  return (
    hasLogic &&
    (name ?? booster.name) === booster.name &&
    (status ?? booster.status) === booster.status &&
    (action ?? booster.action) === booster.action &&
    (priority ?? booster.priority) === booster.priority
  )
}

/** Whether the booster has the intended effect. The name has no effect, and the server may assign priorities itself. */
function worksAs(booster: Booster, { status, action, jsonLogicFormat }: BoosterState): boolean {
  return shows(booster, { status, action, jsonLogicFormat })
}

/** Returns the booster's stored state. Fields that the server omits are taken from what was sent. */
function readState(booster: Booster, sent: BoosterState): BoosterState {
  return {
    name: booster.name?.trim() || sent.name,
    action: isOneOf(RULE_TYPES, booster.action) ? booster.action : sent.action,
    status: booster.status ?? sent.status,
    priority: booster.priority ?? sent.priority,
    jsonLogicFormat: booster.jsonLogicFormat,
  }
}

/** Journals what the server actually stored, so that an undo does not mistake a difference for a later edit. */
function toWritten(booster: Booster, sent: BoosterState): Written {
  const stored = readState(booster, sent)
  return {
    result: { changed: true, booster: withHealth(booster) },
    answer: { outcome: 'done', id: booster.id, booster: isSameBooster(stored, sent) ? undefined : stored },
  }
}

export class BoosterWriter {
  /** The ids of the boosters that this run has created, so that no other step mistakes them for its own. */
  private readonly made = new Set<string>()
  /**
   * Each site's boosters before this run's first addition. Additions overwrite nothing, so one read is enough for all.
   */
  private readonly lists = new Map<string, Promise<CheckedBooster[]>>()
  /** Whether a booster has been read by id. Until then, a 404 may mean that the route is wrong. */
  private canView = false

  constructor(
    private readonly ctx: Context,
    private readonly ledger: Ledger,
  ) {}

  take(step: BoosterStep): Promise<StepResult> {
    if (step.id !== null) return this.change(step, step.id)
    if (!step.to) throw new Error('a step removes a booster that has no id')
    return this.add(step, step.to)
  }

  readonly findLate: LateFinder<BoosterStep> = async (step) => {
    const { site, to } = step
    if (!to) return []
    return this.selectNew(step, await loadBoosters(this.ctx, site))
      .filter((booster) => worksAs(booster, to) && readState(booster, to).name === to.name)
      .map((booster) => ({
        ...toWritten(booster, to),
        claim: () => void this.made.add(booster.id),
        remove: () => this.remove(site, booster.id),
      }))
  }

  /** Selects the boosters that the plan did not see and that this run has not created. */
  private selectNew({ others }: BoosterStep, boosters: readonly CheckedBooster[]): CheckedBooster[] {
    const planned = new Set(others)
    return boosters.filter(({ id, deletedAt }) => deletedAt === null && !planned.has(id) && !this.made.has(id))
  }

  private async read(site: Site, id: string): Promise<Booster | undefined> {
    const { ctx } = this
    const viewed = await unlessCode(ctx.api.boosters.view(id), 'not_found', 'no_route')
    this.canView ||= viewed !== undefined
    const booster = this.canView ? viewed : (await loadBoosters(ctx, site)).find((listed) => listed.id === id)
    return booster?.deletedAt === null && (booster.site?.id ?? site.id) === site.id ? booster : undefined
  }

  private async add(step: BoosterStep, to: BoosterState): Promise<StepResult> {
    const { ctx, ledger } = this
    const { site, others } = step
    const isRetry = ledger.unansweredCreates.has(step)
    const list = (): Promise<CheckedBooster[]> => loadBoosters(ctx, site)
    const before = await (isRetry ? list() : getOrInsert(this.lists, site.id, list)).catch((error: unknown) => {
      this.lists.delete(site.id)
      throw error
    })
    const namesakes = this.selectNew(step, before).filter((booster) => booster.name?.trim() === to.name)
    const twin = namesakes.find((booster) => worksAs(booster, to))
    if (twin && !isRetry) return { changed: false, booster: twin }
    if (!twin && namesakes[0]) {
      const now = describeBooster(readState(namesakes[0], to))
      if (!isRetry) throw new Conflict(`The booster "${to.name}"`, now, describeBooster(to))
      throw createNotConfirmedError(
        `The request got no answer, and ${siteName(site)} now has booster ${namesakes[0].id}, which is not what was sent: ${now}.`,
      )
    }

    const change = { kind: 'booster', id: null, others, from: null, to } as const
    const { reply, settle } = await ledger.create(step, { change }, () => ctx.api.boosters.create(site, to))
    const isKnown = this.made.has(reply.id) || before.some(({ id }) => id === reply.id)
    const isWhole = !isKnown && reply.site?.id === site.id && worksAs(reply, to)
    const booster = isWhole ? reply : await this.findMade(step, to, isKnown ? undefined : reply.id)
    const { result, answer } = toWritten(booster, to)
    this.made.add(booster.id)
    settle(answer)
    if (!worksAs(booster, to)) throw await this.discard(site, booster, to, settle)
    return result
  }

  /** Finds the booster that a request created, when the reply does not show it. */
  private async findMade(step: BoosterStep, to: BoosterState, id: string | undefined): Promise<Booster> {
    const { site } = step
    let found: Booster | undefined
    try {
      found = id === undefined ? undefined : await this.read(site, id)
      found ??= this.selectNew(step, await loadBoosters(this.ctx, site)).find((booster) => worksAs(booster, to))
    } catch (error) {
      throwIfFatal(error)
      throw createNotConfirmedError(`The change was sent, but reading it back failed. ${error.message}`, error.hint)
    }
    if (found) return found
    throw createNotConfirmedError(`The server accepted the change, but ${siteName(site)} has no such booster.`)
  }

  /**
   * Deletes a new booster that differs from what was sent, or turns it off if that fails. Returns the error to report.
   */
  private async discard(site: Site, booster: Booster, to: BoosterState, settle: Settle): Promise<AstraError> {
    const stored = describeBooster(readState(booster, to))
    const fault = `The server made booster ${booster.id} on ${siteName(site)}, but not in a form that its plugin would run as sent. It stored: ${stored}.`
    const doctor = advice`To check how this server stores boosters: ${astra('doctor')}`
    const undo = advice`To delete it: ${astra('firewall undo', this.ledger.run)}`
    try {
      await this.remove(site, booster.id)
      settle(FAILED)
      this.made.delete(booster.id)
      return new AstraError('unconfirmed', `${fault} It has been deleted again.`, { hint: doctor })
    } catch (error) {
      throwIfFatal(error)
    }
    try {
      settle(toWritten(await this.update(booster, { status: false }), to).answer)
      return new AstraError('unconfirmed', `${fault} It could not be deleted, and has been turned off.`, {
        hint: [undo, doctor],
      })
    } catch (error) {
      throwIfFatal(error)
      const left = `It could be neither deleted nor turned off, so it may affect visitors. ${error.message}`
      return new AstraError('unconfirmed', `${fault} ${left}`, { hint: [undo, doctor] })
    }
  }

  private async change(step: BoosterStep, id: string): Promise<StepResult> {
    const { ledger } = this
    const { site, others } = step
    const booster = await this.read(site, id)
    const from = booster ? stateOf(toSiteBooster({ ...booster, site })) : null
    const to = mergeBooster(step.from, step.to, from)
    if (to instanceof Conflict) throw to
    if (!booster || !from || isSameBooster(from, to))
      return { changed: ledger.confirmEarlierSend(step), booster: booster && withHealth(booster) }

    return ledger.change(step, { change: { kind: 'booster', id, others, from, to } }, async (settle) => {
      if (!to) {
        await this.remove(site, id, true)
        return { result: { changed: true, booster: withHealth(booster) }, answer: { outcome: 'done' } }
      }
      const differing = keysOf(to).filter((field) => !isDeepStrictEqual(from[field], to[field]))
      try {
        return toWritten(
          await this.update(booster, Object.fromEntries(differing.map((field) => [field, to[field]])), true),
          to,
        )
      } catch (error) {
        const stored = hasCode(error, 'unconfirmed') ? await this.read(site, id).catch(() => undefined) : undefined
        if (!stored || isSameBooster(readState(stored, from), from)) throw error
        settle(toWritten(stored, to).answer)
        throw createNotConfirmedError(
          `The server stored something other than what was sent: ${describeBooster(readState(stored, to))}.`,
          [advice`To put the booster back: ${astra('firewall undo', ledger.run)}`],
        )
      }
    })
  }

  private update(booster: Booster, fields: Partial<BoosterFields>, urgent?: true): Promise<Booster> {
    const { boosters } = this.ctx.api
    return writeAndConfirm({
      write: () => boosters.update(booster.id, fields, urgent),
      read: () => boosters.view(booster.id),
      shows: (read) => shows(read, fields),
      describe(read) {
        const state = shows(read, { status: fields.status }) ? 'as it was' : fields.status ? 'off' : 'on'
        return `${boosterName(booster)} is still ${state}`
      },
    })
  }

  private async remove(site: Site, id: string, urgent?: true): Promise<void> {
    await writeAndConfirm({
      write: () => orMissing(this.ctx.api.boosters.delete(id, urgent)),
      read: async () => (await this.read(site, id)) !== undefined,
      shows: (isThere) => !isThere,
      describe: () => `booster ${id} is still there`,
    })
  }
}
