import type { ReactElement } from 'react'
import { setProtection } from '../../../actions/firewall/protection'
import type { Site } from '../../../api/firewall/sites'
import { plural } from '../../../base/text'
import { PROTECTION_LEVELS, protectionOf } from '../../../core/firewall/protection'
import { siteName } from '../../../core/names'
import { PROTECTION_MEANS } from '../../../present/firewall/sites'
import { words } from '../../../present/kit/format'
import type { KeySpec } from '../../keys'
import { useUi } from '../../ui'
import type { Selection } from '../../widgets/list-screen'
import { performs } from '../../widgets/perform'
import { Picker } from '../../widgets/picker'

export const PROTECTION_KEY: KeySpec = {
  keys: ['m'],
  does: 'Change the protection mode',
  hint: 'mode',
  command: 'protection',
  action: setProtection,
}

interface Props {
  site: Site
  /** On a list: the marked sites, which are changed in its place. */
  marks?: Selection<Site>
}

export function ProtectionMenu({ site, marks }: Props): ReactElement {
  const ui = useUi()
  const sites = marks?.rows ?? [site]
  const choices = PROTECTION_LEVELS.toReversed().map((level) => ({
    label: words(level),
    about: PROTECTION_MEANS[level],
    current: sites.every(({ options }) => protectionOf(options) === level),
    choose: performs(ui, setProtection, { sites, level }, { ask: true, onDone: () => marks?.unmark(sites) }),
  }))
  return (
    <Picker
      title={`Protection of ${sites.length > 1 ? plural(sites.length, 'site') : siteName(site)}`}
      choices={choices}
    />
  )
}
