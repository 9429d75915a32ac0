import type { ReactElement } from 'react'
import { setProtection } from '../../../actions/firewall/protection'
import { addSite, deleteSite, updateSite } from '../../../actions/firewall/sites'
import type { Site } from '../../../api/firewall/sites'
import { plural } from '../../../base/text'
import { sitePath } from '../../../core/dashboard'
import { isSetUp } from '../../../core/firewall/jobs'
import { PROTECTION_LEVELS, protectionOf } from '../../../core/firewall/protection'
import { CMS_NAMES, cmsLabel, parseSiteName, parseSiteUrl } from '../../../core/firewall/sites'
import { siteName } from '../../../core/names'
import { credentialRows, setupPath } from '../../../present/firewall/site-setup'
import { PROTECTION_MEANS } from '../../../present/firewall/sites'
import { fields } from '../../../present/kit/document'
import { words } from '../../../present/kit/format'
import { actionKey, type Handlers, type KeySpec } from '../../keys'
import { useUi, type Ui } from '../../ui'
import { Confirm } from '../../widgets/confirm'
import type { ListSelection } from '../../widgets/list-screen'
import { createActionHandler } from '../../widgets/perform'
import { Picker } from '../../widgets/picker'
import { Reader } from '../../widgets/reader'
import { ActionForm } from '../../widgets/action-form'

export const SITE_KEYS = {
  rename: actionKey(updateSite, 'r', 'Rename the site', 'rename', 'rename-site'),
  remove: { keys: ['D'], does: 'Delete the site', command: 'delete-site', action: deleteSite },
} satisfies Record<string, KeySpec>

export function createSiteHandlers(
  ui: Ui,
  site: Site | undefined,
  onDone?: () => void,
): Handlers<keyof typeof SITE_KEYS> {
  return {
    rename: site && (() => ui.open(<RenameSite site={site} />)),
    remove: site && createActionHandler(ui, deleteSite, { site }, { ask: true, byName: siteName(site), onDone }),
  }
}

export function homeOf(site: Site): string {
  return isSetUp(site) ? sitePath(site.id) : setupPath(site, false)
}

export function AddSite(): ReactElement {
  const ui = useUi()
  return (
    <ActionForm
      title="Add a site"
      draft="new site"
      fields={{
        address: { label: 'Address', placeholder: 'shop.example.com', required: true, check: parseSiteUrl },
        cms: { label: 'Built on', choices: Object.fromEntries(CMS_NAMES.map((cms) => [cms, cmsLabel(cms)])) },
        name: { label: 'Name', placeholder: 'Its domain, unless you give one' },
      }}
      action={addSite}
      input={({ address, cms }, { name }) => ({ url: parseSiteUrl(address), cms, name })}
      onDone={(site) => ui.go(homeOf(site))}
    />
  )
}

function RenameSite({ site }: { site: Site }): ReactElement {
  return (
    <ActionForm
      title={`Rename ${siteName(site)}`}
      draft={`rename site ${site.id}`}
      fields={{ name: { label: 'Name', initial: site.name ?? '', required: true } }}
      action={updateSite}
      input={({ name }) => ({ site, name: parseSiteName(name) })}
    />
  )
}

export const PROTECTION_KEY: KeySpec = actionKey(setProtection, 'm', 'Change the protection mode', 'mode', 'protection')

interface Props {
  site: Site
  /** The sites marked in a list. If given, they are changed instead of `site`. */
  marks?: ListSelection<Site>
}

export function ProtectionMenu({ site, marks }: Props): ReactElement {
  const ui = useUi()
  const sites = marks?.rows ?? [site]
  const choices = PROTECTION_LEVELS.toReversed().map((level) => ({
    label: words(level),
    about: PROTECTION_MEANS[level],
    current: sites.every(({ options }) => protectionOf(options) === level),
    choose: createActionHandler(ui, setProtection, { sites, level }, { ask: true, onDone: () => marks?.unmark(sites) }),
  }))
  return (
    <Picker
      title={`Protection of ${sites.length > 1 ? plural(sites.length, 'site') : siteName(site)}`}
      choices={choices}
    />
  )
}

export const CREDENTIALS_KEY: KeySpec = {
  keys: ['c'],
  does: "Show the plugin's credentials, after asking",
  command: 'credentials',
}

export function showCredentials({ ctx, open }: Ui, site: Site): void {
  open(
    <Confirm
      title="Plugin credentials"
      body={['They are secret: whoever has them can act as the plugin.']}
      question="Show them on the screen?"
      onYes={async () => {
        const rows = credentialRows(await ctx.api.sites.readCredentials(site.id), true)
        open(<Reader title="Plugin credentials" blocks={[fields(...rows)]} width={120} />)
      }}
    />,
  )
}
