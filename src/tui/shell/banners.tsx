import type { RouteName } from '../../api/wire'
import { plural } from '../../base/text'
import { writeRefusal } from '../../core/account/guards'
import { isAnalyst } from '../../core/account/roles'
import { trialOf } from '../../core/account/trial'
import { isCancelled, needsAuditor } from '../../core/pentest/audits'
import { bold, muted, toned, type Tone } from '../../present/kit/document'
import { clip, layout, lineWidth, type Line } from '../../present/kit/layout'
import { paint } from '../../present/kit/paint'
import { cancelledNotice } from '../../present/pentest/audits'
import { defineKeys, useKeys } from '../keys'
import type { PageRecords } from '../pages'
import { useSiteBanners } from '../screens/firewall/banners'
import { AuditorPicker } from '../screens/pentest/assign-auditor'
import { useKept, useUi, type Ui } from '../ui'
import { spread } from '../widgets/panel'
import { Picker, type Choice } from '../widgets/picker'

export interface Banner {
  text: string
  tone: Tone
  /** `run` may be the reason why it is unavailable. */
  action?: { label: string; run: Choice['choose']; writes?: RouteName } | undefined
  /** It can be dismissed until the interface is next started. */
  dismissible?: boolean
}

const BANNER_KEYS = defineKeys('Everywhere', 'Banners', {
  act: { keys: ['!'], does: 'Do what a banner offers. With several, choose which', command: 'banner' },
  dismiss: { keys: ['x'], does: 'Dismiss the trial banner', command: 'dismiss' },
})

function pentestBanners({ project, audit }: PageRecords, { user, format, browse, open }: Ui): Banner[] {
  const banners: Banner[] = []
  if (audit && isCancelled(audit)) banners.push({ text: cancelledNotice(audit, format()), tone: 'warn' })
  if (audit && audit.id === project?.currentAudit?.id && needsAuditor(audit) && isAnalyst(user)) {
    const run = (): void => open(<AuditorPicker audit={audit} />)
    const action = { label: 'Assign Auditor', run, writes: 'auditors.assign' } as const
    banners.push({ text: 'This audit has no auditor yet.', tone: 'warn', action })
  }
  const trial = project && trialOf(project, user, format().now)
  if (trial) {
    const { daysLeft, canUpgrade } = trial
    const when = daysLeft === null ? 'when it ends' : daysLeft === 0 ? 'today' : `in ${plural(daysLeft, 'day')}`
    const action = canUpgrade ? { label: 'Upgrade', run: () => browse('/my-account/subscriptions') } : undefined
    banners.push({ text: `Trial: billing starts by itself ${when}.`, tone: 'accent', action, dismissible: true })
  }
  return banners
}

/** A line for each thing that needs attention on this site, project or audit. It binds their keys. */
export function useBannerLines(records: PageRecords, width: number): Line[] {
  const ui = useUi()
  const [dismissed, setDismissed] = useKept('trial dismissed', false)
  const all = [...useSiteBanners(records.site), ...pentestBanners(records, ui)]
  const banners = all.filter((banner) => !(banner.dismissible && dismissed))
  const choices = banners.flatMap(({ action }): Choice[] => {
    const refusal = action?.writes && writeRefusal(ui.ctx, ui.user, action.writes)
    return action ? [{ label: action.label, choose: refusal ?? action.run }] : []
  })
  useKeys(BANNER_KEYS, {
    act: choices.length > 1 ? () => ui.open(<Picker title="Needs attention" choices={choices} />) : choices[0]?.choose,
    dismiss: banners.some((banner) => banner.dismissible) ? () => setDismissed(() => true) : undefined,
  })
  return banners.flatMap(({ text, tone, action, dismissible }) => {
    const keys = [
      ...(action
        ? [bold(' !'), typeof action.run === 'string' ? muted(` ${action.label} `) : ` ${action.label} `]
        : []),
      ...(dismissible ? [bold(' x'), muted(' dismiss ')] : []),
    ]
    const [first = [], ...more] = layout([text.trim()], width - lineWidth(clip(keys, width)) - 3)
    const plain = (lines: Line[]): string => lines.map((line) => paint(line, false)).join(' ')
    // A lone banner may take a second line. Several must leave room for the page.
    if (banners.length > 1 || more.length === 0) return [spread([toned(` ▌${text.trim()}`, tone)], keys, width)]
    return [spread([toned(` ▌${plain([first])}`, tone)], keys, width), clip([toned(` ▌${plain(more)}`, tone)], width)]
  })
}
