// One change to a site's protection, settings or boosters: checked just before it is made, journalled, and read back.
import { isDeepStrictEqual } from 'node:util'
import { gotNoAnswer, hasCode } from '../../../base/errors'
import { isoSeconds } from '../../../base/time'
import type { RunLog } from '../../../store/firewall/journal'
import { siteChange, type BoosterState } from '../../../store/firewall/site-changes'
import { LeftAlone } from '../../bulk'
import { addAndConfirm } from '../../confirm-write'
import type { Context } from '../../context'
import { siteName } from '../../names'
import { deleteBooster, updateBooster } from '../boosters'
import { LINGER, RESEND_AFTER, TRIES } from '../ip/apply'
import { REFUSALS } from '../ip/write-rule'
import { protectionStatus, writeProtection } from '../protection'
import { resetThresholds, SETTINGS, settingsOf, writeSettings } from '../settings'
import { findBooster, isSameBooster, siteBooster, type SiteBooster } from './boosters'
import { storedValue } from './settings'
import { readBoosters } from './site-state'
import type { SiteStep, StepOf } from './steps'

/** The most requests that a step takes. Each of them may go unanswered. */
const WRITES = { protection: 2, settings: 4, booster: 1 }

/** What a look at the site found: the change is there, can be made, or someone has made another. */
type Look = { isMade: true; id?: string | undefined } | { write: () => Promise<string | void> } | 'changed'

async function lookAtProtection(
  ctx: Context,
  { site, from, to }: StepOf<'protection'>,
  isRetry: boolean,
): Promise<Look> {
  const { protection } = await protectionStatus(ctx, site)
  if (protection === to) return { isMade: true }
  // It takes two writes, so an earlier try may have left it half way.
  if (protection !== from && !(isRetry && from === null)) return 'changed'
  return { write: async () => void (await writeProtection(ctx, site, to)) }
}

async function lookAtSettings(ctx: Context, { site, from, to }: StepOf<'settings'>): Promise<Look> {
  const current = await settingsOf(ctx, site)
  const due = SETTINGS.filter((name) => name in to && !isDeepStrictEqual(storedValue(current, name), to[name]))
  if (due.length === 0) return { isMade: true }
  if (due.some((name) => !isDeepStrictEqual(storedValue(current, name), from[name]))) return 'changed'
  const resets = due.filter((name) => to[name] === null)
  const values = Object.fromEntries(due.flatMap((name) => (to[name] === null ? [] : [[name, to[name]]])))
  return {
    async write() {
      if (resets.length > 0) await resetThresholds(ctx, site, resets)
      if (resets.length < due.length) await writeSettings(ctx, site, values)
    },
  }
}

export class SiteWriter {
  /** The boosters that this run has made. No other step can take one for its own. */
  private readonly made = new Set<string>()

  constructor(
    private readonly ctx: Context,
    private readonly log: RunLog,
    private readonly signal: AbortSignal,
  ) {}

  /** Says whether it changed anything. A write that gets no answer is sent again once a look shows that it is not there. */
  async take(step: SiteStep): Promise<boolean> {
    let settle: ReturnType<RunLog['intend']> | undefined
    let mayStillArrive = false
    for (let tries = 1; ; tries++) {
      const look = await this.lookAt(step, tries > 1)
      if (look === 'changed')
        throw new LeftAlone('incomplete', 'It has been changed since the plan was made, and is left alone.', {
          hint: 'Try again for a new plan.',
        })
      if ('isMade' in look && !settle) return false
      const intent = { at: isoSeconds(this.ctx.now()), site: step.site.id, change: siteChange.parse(step) }
      settle ??= this.log.intend(intent)
      let id: string | undefined
      try {
        id = ('write' in look ? await look.write() : look.id) ?? undefined
      } catch (error) {
        // Protection and settings take several writes, so a refusal does not prove that none was made.
        if (step.kind === 'booster' && tries === 1 && hasCode(error, ...REFUSALS)) settle('failed')
        if (!gotNoAnswer(error) || tries >= TRIES * WRITES[step.kind]) throw error
        // A 500 comes from the service itself, which has then finished with the request.
        mayStillArrive ||= error.status !== 500
        if (error.status !== 500) await this.ctx.wait(RESEND_AFTER, this.signal)
        continue
      }
      settle('done', id)
      if (id !== undefined) this.made.add(id)
      if (mayStillArrive && 'write' in look && step.kind === 'booster' && !step.from) await this.removeCopies(step)
      return true
    }
  }

  private lookAt(step: SiteStep, isRetry: boolean): Promise<Look> {
    if (step.kind === 'booster') return this.lookAtBooster(step)
    return step.kind === 'settings' ? lookAtSettings(this.ctx, step) : lookAtProtection(this.ctx, step, isRetry)
  }

  private async unclaimed({ site, others }: StepOf<'booster'>): Promise<SiteBooster[]> {
    return (await readBoosters(this.ctx, site)).filter(({ id }) => !this.made.has(id) && !others.includes(id))
  }

  private async lookAtBooster(step: StepOf<'booster'>): Promise<Look> {
    const { ctx } = this
    const { site, from, to } = step
    const boosters = await this.unclaimed(step)
    const current = step.id === null ? findBooster(boosters, step) : boosters.find(({ id }) => id === step.id)
    if (isSameBooster(current, to)) return { isMade: true, id: current?.id }
    if (!isSameBooster(current, from)) return 'changed'
    if (!current) return { write: async () => (to ? this.add(step, to) : undefined) }
    if (!to) return { write: () => deleteBooster(ctx, site, current) }
    return { write: async () => void (await updateBooster(ctx, current, to)) }
  }

  private async add(step: StepOf<'booster'>, to: BoosterState): Promise<string> {
    const [{ site }, { api }] = [step, this.ctx]
    async function create(): Promise<SiteBooster | undefined> {
      const reply = await api.boosters.create(site, to)
      const isWhole = reply.site?.id === site.id && reply.status !== null && reply.action === to.action
      return isWhole ? siteBooster(reply) : undefined
    }
    const made = await addAndConfirm('booster', {}, create, () => this.unclaimed(step), {
      before: [],
      // The server may number the priorities itself.
      isIt: (booster) => isSameBooster({ ...booster, priority: to.priority }, to),
      missing: `${siteName(site)} has no such booster`,
    })
    return made.id
  }

  /** A first try can arrive after the second. */
  private async removeCopies(step: StepOf<'booster'>): Promise<void> {
    await this.ctx.wait(LINGER - RESEND_AFTER, this.signal)
    for (const copy of await this.unclaimed(step))
      if (isSameBooster(copy, step.to)) await deleteBooster(this.ctx, step.site, copy)
  }
}
