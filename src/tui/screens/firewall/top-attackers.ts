// The overview panel that ranks a site's attackers, and shows whether a rule already covers each attacker.
import type { Site } from '../../../api/firewall/sites'
import { loadSiteVerdicts } from '../../../core/firewall/ip/check'
import type { AddressVerdict } from '../../../core/firewall/ip/verdict'
import { barChart } from '../../../present/kit/charts'
import { bold, muted, toned } from '../../../present/kit/document'
import type { Line } from '../../../present/kit/layout'
import { pad, measureWidth } from '../../../present/kit/width'
import { useData } from '../../data'
import { defineKeys, useKeys } from '../../keys'
import { useRemembered, useUi, type Size } from '../../ui'
import { makeClickable } from '../../widgets/lines'
import { START, useCursor } from '../../widgets/movement'
import { inside, panel } from '../../widgets/panel'
import { loadedLines } from '../../widgets/tiles'
import { offerBlock } from './block-attacker'
import { ADDRESS_KEYS, createAddressHandlers } from './rule-form'
import { useThreatsFrom } from './threats'

const KEYS = defineKeys('Firewall', 'Top attackers', {
  ...ADDRESS_KEYS,
  open: { keys: ['enter'], does: "Show the attacker's threats", hint: 'threats' },
  mark: { keys: ['space'], does: 'Mark the attacker, to block or trust several at once', hint: 'mark' },
})

export const QUIET: Line[] = [[muted('No attacks in this time.')]]

const VERDICT_WORDS: Record<AddressVerdict, string> = {
  blocked: 'blocked',
  trusted: 'trusted',
  not_enforced: 'inactive',
  partly: 'partly',
  no_rule: '',
  unknown: '?',
}
const NO_MARKS: readonly string[] = []

/** Returns the panel's lines, and binds its keys. */
export function useTopAttackers(site: Site, days: number, size: Size): Line[] {
  const ui = useUi()
  const room = inside(size)
  const attackers = useData({
    key: ['attackers', site.id, days],
    load: ({ api }) => api.threats.listTopAttackers(site.id, days),
  })
  const verdicts = useData({ key: ['verdicts', site.id, site.options], load: (ctx) => loadSiteVerdicts(ctx, site) })
  const worst = (attackers.data ?? []).map((one) => ({ ...one, id: one.ipAddress ?? 'unknown' }))
  // The last line is reserved for the chart's scale.
  const height = Math.max(1, room.height - 1)
  const { row, index, top, moveTo } = useCursor(worst, height, useRemembered(`attacker ${site.id}`, START))
  const [marks, setMarks] = useRemembered(`marked attackers ${site.id}`, NO_MARKS)
  const marked = worst.filter(({ id }) => marks.includes(id))
  const showThreats = useThreatsFrom(site)

  const address = row?.ipAddress
  const toggle = (one: string): void => {
    setMarks((all) => (all.includes(one) ? all.filter((other) => other !== one) : [...all, one]))
    moveTo(index + 1)
  }
  const chosen = marked.length > 0 ? marked : row ? [row] : []
  const onDone = (): void => setMarks(() => NO_MARKS)
  const actions = createAddressHandlers(ui, site, chosen, onDone)
  useKeys(KEYS, {
    ...actions,
    block:
      offerBlock(ui, { attackers: chosen.map((one) => ({ ...one, site })), scope: 'here', onDone }) ?? actions.block,
    open: address ? () => showThreats(address, days) : undefined,
    mark: address ? () => toggle(address) : undefined,
  })

  const lines = loadedLines(attackers, room, () => {
    const longest = Math.max(0, ...worst.map(({ id }) => measureWidth(id)))
    const bars = worst.map((one, at) => {
      const verdict = verdicts.error ? 'unknown' : verdicts.data?.verdictFor(one.id, one.country)
      const gutter = (at === index ? '▸' : ' ') + (marks.includes(one.id) ? '●' : ' ')
      const word = verdict ? VERDICT_WORDS[verdict] : ''
      const label = `${gutter}${one.country ?? '  '} ${pad(one.id, Math.min(longest, 18))} ${word}`.trimEnd()
      const isHandled = verdict === 'blocked'
      return {
        label: at === index ? bold(label, 'accent') : isHandled ? muted(label) : label,
        value: one.count ?? 0,
        tone: isHandled ? ('muted' as const) : undefined,
      }
    })
    if (bars.length === 0) return QUIET
    const chart = barChart(bars, room.width, { top, height })
    return chart.map((cells, at) => (at < chart.length - 1 ? makeClickable(cells, () => moveTo(top + at)) : cells))
  })
  const facts = [
    worst.length > height && muted(`${index + 1} of ${worst.length}`),
    marked.length > 0 && toned(`${marked.length} marked`, 'accent'),
    verdicts.data?.mayBeBehind === true && toned('plugin may lag', 'warn'),
  ]
  return panel({ title: 'Top attackers', facts, lines }, size)
}
