import { plural } from '../../base/text'
import { findTrial } from '../../core/account/billing'
import { isAnalyst } from '../../core/account/roles'
import { isCancelled, needsAuditor } from '../../core/pentest/audits'
import type { Line } from '../../present/kit/layout'
import { cancelledNotice } from '../../present/pentest/audits'
import { defineKeys, useKeys } from '../keys'
import { useKeyLabel } from '../keys/mentions'
import type { PageRecords } from '../pages'
import { useSiteBanners } from '../screens/firewall/banners'
import { offerAuditorPicker } from '../screens/pentest/auditor-actions'
import { useRemembered, useUi, type Ui } from '../ui'
import { bannerLines, type Banner } from '../widgets/banner'
import { Picker } from '../widgets/picker'

const BANNER_KEYS = defineKeys('Everywhere', 'Banners', {
  open: { keys: ['!'], does: 'Do what a banner offers. With several, choose which', command: 'banner' },
  dismiss: { keys: ['x'], does: 'Dismiss the trial banner', command: 'dismiss' },
})

function listPentestBanners({ project, audit }: PageRecords, ui: Ui): Banner[] {
  const { user, format, browse } = ui
  const banners: Banner[] = []
  if (audit && isCancelled(audit)) banners.push({ text: cancelledNotice(audit, format()), tone: 'warn' })
  if (audit && audit.id === project?.currentAudit?.id && needsAuditor(audit) && isAnalyst(user)) {
    const offer = { label: 'Assign Auditor', choose: offerAuditorPicker(ui, audit) }
    banners.push({ text: 'This audit has no auditor yet.', tone: 'warn', offer })
  }
  const trial = project && findTrial(project, user, format().now)
  if (trial) {
    const { daysLeft, canUpgrade } = trial
    const when = daysLeft === null ? 'when it ends' : daysLeft === 0 ? 'today' : `in ${plural(daysLeft, 'day')}`
    const offer = canUpgrade ? { label: 'Upgrade', choose: () => browse('/my-account/subscriptions') } : undefined
    banners.push({ text: `Trial: billing starts automatically ${when}.`, tone: 'active', offer, dismissible: true })
  }
  return banners
}

/** Returns the banner lines for the current site, project or audit, and binds the banners' keys. */
export function useBannerLines(records: PageRecords, width: number): Line[] {
  const ui = useUi()
  const [dismissed, setDismissed] = useRemembered('trial dismissed', false)
  const all = [...useSiteBanners(records.site), ...listPentestBanners(records, ui)]
  const banners = all.filter((banner) => !(banner.dismissible && dismissed))
  const choices = banners.flatMap(({ offer }) => offer ?? [])
  useKeys(BANNER_KEYS, {
    open: choices.length > 1 ? () => ui.open(<Picker title="Needs attention" choices={choices} />) : choices[0]?.choose,
    dismiss: banners.some((banner) => banner.dismissible) ? () => setDismissed(() => true) : undefined,
  })
  return bannerLines(banners, width, { open: useKeyLabel('!'), dismiss: useKeyLabel('x') })
}
