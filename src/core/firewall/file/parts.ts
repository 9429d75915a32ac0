// An apply that was stopped and the run that finished it are one change to the user, and are undone as one.
import type { JournalRun, JournalSiteStep, JournalStep } from '../../../store/journal'
import type { SiteChange } from '../../../store/site-changes'
import type { Context } from '../../context'
import { findRun, journalOf, readIfWhole } from '../ip/history'

export interface WholeRun extends JournalRun {
  /** The stopped runs that it holds too, oldest first. */
  parts: string[]
}

/** The steps of both, later ones first. Two that are about one thing become one, from the first state to the last. */
function joinSteps<Step extends JournalStep | JournalSiteStep>(
  earlier: readonly Step[],
  later: readonly Step[],
  keyOf: (step: Step) => string | null,
  join: (first: Step, last: Step) => Step[],
): Step[] {
  const mayBeMade = ({ outcome }: Step): boolean => outcome !== 'failed'
  const firsts = new Map(earlier.filter(mayBeMade).map((step) => [keyOf(step), step]))
  firsts.delete(null)
  const keys = new Set(later.filter(mayBeMade).map(keyOf))
  keys.delete(null)
  return [
    ...later.filter(mayBeMade).flatMap((last) => {
      const first = firsts.get(keyOf(last))
      return first ? join(first, last) : [last]
    }),
    ...earlier.filter((step) => !keys.has(keyOf(step))),
  ]
}

function joinChanges(first: SiteChange, last: SiteChange): SiteChange {
  if (first.kind === 'settings' && last.kind === 'settings')
    return { ...last, from: { ...last.from, ...first.from }, to: { ...first.to, ...last.to } }
  if (first.kind === 'booster' && last.kind === 'booster') return { ...last, from: first.from }
  return first.kind === 'protection' && last.kind === 'protection' ? { ...last, from: first.from } : last
}

function joinRuns(earlier: JournalRun, later: WholeRun): WholeRun {
  return {
    ...later,
    parts: [earlier.id, ...later.parts],
    finishes: earlier.id,
    sites: [...new Map([...earlier.sites, ...later.sites].map((site) => [site.id, site])).values()],
    steps: joinSteps(
      earlier.steps,
      later.steps,
      ({ id }) => id,
      ({ before }, last) => (before || last.after ? [{ ...last, before }] : []),
    ),
    siteSteps: joinSteps(
      earlier.siteSteps,
      later.siteSteps,
      ({ site, change }) => (change.kind === 'booster' ? change.id : `${site} ${change.kind}`),
      (first, last) => [{ ...last, change: joinChanges(first.change, last.change) }],
    ),
    badLines: [...earlier.badLines, ...later.badLines],
    lost: [...earlier.lost, ...later.lost],
  }
}

/** The named run or the last apply, with the stopped runs that it finished. */
export async function findWholeRun(ctx: Context, id: string | undefined): Promise<WholeRun> {
  let whole: WholeRun = { ...(await findRun(ctx, id, 'apply')), parts: [] }
  for (let next = whole.finishes; next !== undefined && !whole.parts.includes(next);) {
    const earlier = await readIfWhole(journalOf(ctx), next)
    if (earlier) whole = joinRuns(earlier, whole)
    next = earlier?.finishes
  }
  return whole
}
