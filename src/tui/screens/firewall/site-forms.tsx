import type { ReactElement } from 'react'
import type { Site } from '../../../api/firewall/sites'
import { invalid } from '../../../base/errors'
import { CMS_NAMES, cmsLabel } from '../../../core/firewall/platforms'
import {
  addSite,
  deleteSite,
  DELETION_WARNING,
  domainOf,
  parseSiteName,
  parseSiteUrl,
  siteAt,
  updateSite,
} from '../../../core/firewall/sites'
import { siteName } from '../../../core/names'
import { setupPath } from '../../../present/firewall/site-setup'
import type { Handlers, KeySpec } from '../../keys'
import { useUi, type Ui } from '../../ui'
import { DeleteByName } from '../../widgets/delete'
import { Form } from '../../widgets/form'

export const SITE_KEYS = {
  rename: { keys: ['r'], does: 'Rename the site', hint: 'rename', command: 'rename-site', writes: 'sites.update' },
  remove: { keys: ['D'], does: 'Delete the site', command: 'delete-site', writes: 'sites.delete' },
} satisfies Record<string, KeySpec>

export function siteActions(
  { ctx, open }: Ui,
  site: Site | undefined,
  onDeleted?: () => void,
): Handlers<keyof typeof SITE_KEYS> {
  return {
    rename: site && (() => open(<RenameSite site={site} />)),
    remove:
      site &&
      (() =>
        open(
          <DeleteByName
            noun="site"
            name={siteName(site)}
            effect={DELETION_WARNING}
            work={() => deleteSite(ctx, site).then(onDeleted)}
          />,
        )),
  }
}

export function AddSite(): ReactElement {
  const { ctx, go } = useUi()
  return (
    <Form
      title="Add a site"
      draft="new site"
      fields={{
        address: { label: 'Address', placeholder: 'shop.example.com', required: true, check: parseSiteUrl },
        cms: { label: 'Built on', choices: Object.fromEntries(CMS_NAMES.map((cms) => [cms, cmsLabel(cms)])) },
        name: { label: 'Name', placeholder: 'Its domain, unless you give one' },
      }}
      onSubmit={async ({ address, cms, name }) => {
        const url = parseSiteUrl(address)
        if (await siteAt(ctx, url)) throw invalid(`${domainOf(url)} is one of your sites already.`)
        const site = await addSite(ctx, { url, cms, name: name.trim() || domainOf(url) })
        go(setupPath(site, false))
        return `Added ${siteName(site)}. It is not protected until its plugin is installed.`
      }}
    />
  )
}

function RenameSite({ site }: { site: Site }): ReactElement {
  const { ctx } = useUi()
  return (
    <Form
      title={`Rename ${siteName(site)}`}
      draft={`rename site ${site.id}`}
      fields={{ name: { label: 'Name', initial: site.name ?? '', required: true } }}
      onSubmit={async ({ name }) => {
        const renamed = await updateSite(ctx, site, { name: parseSiteName(name) })
        return `${siteName(site)} is now called ${renamed.name}.`
      }}
    />
  )
}
