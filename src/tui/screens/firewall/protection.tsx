import type { ReactElement } from 'react'
import type { Site } from '../../../api/resources/sites'
import { siteName } from '../../../core/names'
import { protectionOf, PROTECTION_LEVELS, setProtection, type Protection } from '../../../core/protection'
import { muted } from '../../../present/document'
import { words } from '../../../present/format'
import { PROTECTION_MEANS } from '../../../present/sites'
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
