import type { ReactElement } from 'react'
import { setProtection } from '../../../actions/firewall/protection'
import type { Site } from '../../../api/firewall/sites'
import { PROTECTION_LEVELS, protectionOf } from '../../../core/firewall/protection'
import { siteName } from '../../../core/names'
import { PROTECTION_MEANS } from '../../../present/firewall/sites'
import { muted } from '../../../present/kit/document'
import { words } from '../../../present/kit/format'
import type { KeySpec } from '../../keys'
import { useUi } from '../../ui'
import { performs } from '../../widgets/perform'
import { Picker } from '../../widgets/picker'

export const PROTECTION_KEY: KeySpec = {
  keys: ['m'],
  does: 'Change the protection mode',
  hint: 'mode',
  command: 'protection',
  action: setProtection,
}

export function ProtectionMenu({ site }: { site: Site }): ReactElement {
  const ui = useUi()
  const choices = PROTECTION_LEVELS.toReversed().map((level) => ({
    label: words(level),
    about: PROTECTION_MEANS[level],
    note: level === protectionOf(site.options) ? muted('now') : undefined,
    choose: performs(ui, setProtection, { sites: [site], level }, { ask: true }),
  }))
  return <Picker title={`Protection of ${siteName(site)}`} choices={choices} />
}
