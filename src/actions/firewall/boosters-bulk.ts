// The actions that turn on, turn off and delete any number of boosters.
import type { Booster, BoosterFields } from '../../api/firewall/rules'
import { asWarnings, type Diagnostic } from '../../base/diagnostic'
import { plural } from '../../base/text'
import { describeRule } from '../../core/firewall/booster-logic'
import type { CheckedBooster } from '../../core/firewall/booster-match'
import { assessEnabling, getEnablingFields } from '../../core/firewall/booster-plan'
import { boosterName, loadBoosters, isWorking } from '../../core/firewall/boosters'
import { siteName } from '../../core/names'
import { showFirst, indented, muted, success } from '../../present/kit/document'
import { listFailedRows, type Changes } from '../plans'
import { checkOwnership, createStep, findCurrent, type BoostersInput } from './booster-steps'
import { firewallAction, propose, type Proposed } from './run'

/** A change that is applied to each of several boosters. */
interface BulkChange {
  command: `boosters ${string}`
  verb: string
  /** What each booster is afterwards, such as "off". */
  state: string
  isDone: (booster: CheckedBooster) => boolean
  /** The fields to change. Null deletes the booster. */
  fields: (booster: CheckedBooster) => Partial<BoosterFields> | null
  asks: boolean
  diagnostics?: Diagnostic[]
}

/** Proposes one change for each booster. The output omits ids, so that equal changes on several sites can be merged. */
function proposeForEach(
  { site, boosters: named }: BoostersInput,
  all: readonly CheckedBooster[],
  { command, verb, state, isDone, fields, asks, diagnostics }: BulkChange,
): Proposed<Changes<CheckedBooster>> {
  const sites = [site]
  // A booster that no longer exists counts as already deleted.
  const isGone = ({ id }: Booster): boolean => state === 'deleted' && !all.some((booster) => booster.id === id)
  const boosters = named.map((booster) => (isGone(booster) ? booster : findCurrent(all, booster)))
  const unchanged = boosters.filter((booster) => isGone(booster) || isDone(booster))
  const due = boosters.filter((booster) => !unchanged.includes(booster))
  const already = showFirst(unchanged, (booster) => `${boosterName(booster)}: already ${state}`)
  if (due.length === 0) return { sites, result: { data: { changed: [], unchanged, failed: [] }, text: already } }

  const title = `${verb} ${plural(due.length, 'booster')} of ${siteName(site)}`
  const listed = showFirst(due, (booster) =>
    indented(boosterName(booster), muted(`  ${describeRule(booster.jsonLogicFormat.rule)}`)),
  )
  return propose({
    title,
    label: { command },
    sites,
    steps: due.map((booster) => ({ ...createStep(site, all, booster, fields(booster)), booster })),
    question: asks ? `${title}?` : undefined,
    diagnostics,
    preview: { data: { changed: due, unchanged, failed: [] }, text: [`${title}:`, ...listed] },
    name: ({ id }) => `booster ${id}`,
    report(outcome) {
      const changed = outcome.done.map(({ item, result }) => result.booster ?? item.booster)
      const [only, other] = changed
      return {
        data: { changed, unchanged, failed: listFailedRows(outcome, ({ booster: { id, name } }) => ({ id, name })) },
        text: [...showFirst(changed, (booster) => success(`${boosterName(booster)}: ${state}`)), ...already],
        summary: `${only && !other ? boosterName(only) : plural(changed.length, 'booster')}: ${state}.`,
      }
    },
  })
}

export const enableBoosters = firewallAction({
  command: 'boosters enable',
  writes: 'boosters.update',
  refusal: checkOwnership,
  sites: ({ site }: BoostersInput) => [site],
  async propose(ctx, input: BoostersInput) {
    const all = await loadBoosters(ctx, input.site)
    const due = input.boosters.map((booster) => findCurrent(all, booster)).filter((booster) => !isWorking(booster))
    const { dangers, diagnostics } = await assessEnabling(ctx, input.site, all, due)
    return proposeForEach(input, all, {
      command: 'boosters enable',
      verb: 'Turn on',
      state: 'on',
      isDone: isWorking,
      fields: getEnablingFields,
      asks: dangers.length > 0,
      diagnostics: [...diagnostics, ...asWarnings(dangers)],
    })
  },
})

export const disableBoosters = firewallAction({
  command: 'boosters disable',
  writes: 'boosters.update',
  refusal: checkOwnership,
  sites: ({ site }: BoostersInput) => [site],
  propose: async (ctx, input: BoostersInput) =>
    proposeForEach(input, await loadBoosters(ctx, input.site), {
      command: 'boosters disable',
      verb: 'Turn off',
      state: 'off',
      isDone: ({ status, deletedAt }) => status === false || deletedAt !== null,
      fields: () => ({ status: false }),
      asks: false,
    }),
})

export const deleteBoosters = firewallAction({
  command: 'boosters delete',
  writes: 'boosters.delete',
  refusal: checkOwnership,
  sites: ({ site }: BoostersInput) => [site],
  propose: async (ctx, input: BoostersInput) =>
    proposeForEach(input, await loadBoosters(ctx, input.site), {
      command: 'boosters delete',
      verb: 'Delete',
      state: 'deleted',
      isDone: ({ deletedAt }) => deletedAt !== null,
      fields: () => null,
      asks: true,
    }),
})
