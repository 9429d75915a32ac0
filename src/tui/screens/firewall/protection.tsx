import type { ReactElement } from 'react'
import type { Site } from '../../../api/firewall/sites'
import { PROTECTION_LEVELS, protectionOf, setProtection, type Protection } from '../../../core/firewall/protection'
import { siteName } from '../../../core/names'
import { PROTECTION_MEANS } from '../../../present/firewall/sites'
import { muted } from '../../../present/kit/document'
import { words } from '../../../present/kit/format'
import type { KeySpec } from '../../keys'
import { useUi } from '../../ui'
import { Confirm } from '../../widgets/confirm'
import { Picker } from '../../widgets/picker'
import { pushAndTell } from './push'

export const PROTECTION_KEY: KeySpec = {
  keys: ['m'],
  does: 'Change the protection mode',
  hint: 'mode',
  command: 'protection',
  writes: 'sites.set-settings',
}

export function ConfirmProtection({ site, level }: { site: Site; level: Protection }): ReactElement {
  const ui = useUi()
  return (
    <Confirm
      title="Protection"
      body={[PROTECTION_MEANS[level]]}
      question={`Set protection of ${siteName(site)} to ${level}?`}
      onYes={async () => {
        await setProtection(ui.ctx, site, level)
        await pushAndTell(ui, site, `Protection of ${siteName(site)} is now ${level}.`)
      }}
    />
  )
}

export function ProtectionMenu({ site }: { site: Site }): ReactElement {
  const { open } = useUi()
  const choices = PROTECTION_LEVELS.toReversed().map((level) => ({
    label: words(level),
    about: PROTECTION_MEANS[level],
    note: level === protectionOf(site.options) ? muted('now') : undefined,
    choose: () => open(<ConfirmProtection site={site} level={level} />),
  }))
  return <Picker title={`Protection of ${siteName(site)}`} choices={choices} />
}
