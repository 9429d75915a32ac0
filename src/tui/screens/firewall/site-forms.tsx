import type { ReactElement } from 'react'
import { addSite, deleteSite, updateSite } from '../../../actions/firewall/sites'
import type { Site } from '../../../api/firewall/sites'
import { sitePath } from '../../../core/dashboard'
import { isSetUp } from '../../../core/firewall/jobs'
import { CMS_NAMES, cmsLabel } from '../../../core/firewall/platforms'
import { parseSiteName, parseSiteUrl } from '../../../core/firewall/sites'
import { siteName } from '../../../core/names'
import { setupPath } from '../../../present/firewall/site-setup'
import type { Handlers, KeySpec } from '../../keys'
import { useUi, type Ui } from '../../ui'
import { Form } from '../../widgets/form'
import { perform, performs } from '../../widgets/perform'

export const SITE_KEYS = {
  rename: { keys: ['r'], does: 'Rename the site', hint: 'rename', command: 'rename-site', action: updateSite },
  remove: { keys: ['D'], does: 'Delete the site', command: 'delete-site', action: deleteSite },
} satisfies Record<string, KeySpec>

export function siteActions(ui: Ui, site: Site | undefined, onDone?: () => void): Handlers<keyof typeof SITE_KEYS> {
  return {
    rename: site && (() => ui.open(<RenameSite site={site} />)),
    remove: site && performs(ui, deleteSite, { site }, { ask: true, byName: siteName(site), onDone }),
  }
}

export function homeOf(site: Site): string {
  return isSetUp(site) ? sitePath(site.id) : setupPath(site, false)
}

export function AddSite(): ReactElement {
  const ui = useUi()
  return (
    <Form
      title="Add a site"
      draft="new site"
      fields={{
        address: { label: 'Address', placeholder: 'shop.example.com', required: true, check: parseSiteUrl },
        cms: { label: 'Built on', choices: Object.fromEntries(CMS_NAMES.map((cms) => [cms, cmsLabel(cms)])) },
        name: { label: 'Name', placeholder: 'Its domain, unless you give one' },
      }}
      onSubmit={({ address, cms, name }, running) => {
        const input = { url: parseSiteUrl(address), cms, name: name.trim() || undefined }
        return perform(ui, running, addSite, input, { onDone: (site) => ui.go(homeOf(site)) })
      }}
    />
  )
}

function RenameSite({ site }: { site: Site }): ReactElement {
  const ui = useUi()
  return (
    <Form
      title={`Rename ${siteName(site)}`}
      draft={`rename site ${site.id}`}
      fields={{ name: { label: 'Name', initial: site.name ?? '', required: true } }}
      onSubmit={({ name }, running) => perform(ui, running, updateSite, { site, name: parseSiteName(name) })}
    />
  )
}
