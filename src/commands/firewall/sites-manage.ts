import { invalid } from '../../base/errors'
import { writeCommand } from '../../cli/command'
import { choice, parsed, required } from '../../cli/input'
import { CMS_NAMES, cmsLabel } from '../../core/firewall/platforms'
import {
  addSite,
  deleteSite,
  DELETION_WARNING,
  differingFields,
  domainOf,
  parseSiteName,
  parseSiteUrl,
  siteAt,
  updateSite,
} from '../../core/firewall/sites'
import { siteName } from '../../core/names'
import { setupBlocks } from '../../present/firewall/site-setup'
import { indented, muted, success, warning } from '../../present/kit/document'
import { namedSite, oneSite } from './shared'

const name = parsed('--name <name>', 'What to call the site', parseSiteName)
const cms = choice('--cms <cms>', 'What the site is built on', CMS_NAMES)

export const add = writeCommand({
  name: 'add',
  summary: 'Add a site, and show how to install its plugin',
  examples: ['astra sites add store.example.com --cms wordpress --name Store'],
  inputs: { url: required(parsed('<url>', "The site's domain or home page", parseSiteUrl)), cms: required(cms), name },
  async plan(ctx, { url, cms, name = domainOf(url) }) {
    const existing = await siteAt(ctx, url)
    if (existing) return { data: existing, text: [`${siteName(existing)} is already there, as site ${existing.id}.`] }
    return {
      route: 'sites.create',
      preview: { data: { url, cms, name }, text: [`This would add ${url} (${cmsLabel(cms)}).`] },
      async apply() {
        const site = await addSite(ctx, { url, cms, name })
        const added = success(`Added ${siteName(site)} as site ${site.id}. It is not protected yet.`)
        return { data: site, text: [added, '', ...setupBlocks(site, ctx.settings.dashboardUrl, false)] }
      },
    }
  },
})

export const update = writeCommand({
  name: 'update',
  summary: 'Rename a site, or change its address or CMS',
  examples: ["astra sites update shop.example.com --name 'Main shop'"],
  inputs: { ...oneSite, name, url: parsed('--url <url>', "The site's domain or home page", parseSiteUrl), cms },
  async plan(ctx, { name, url, cms, ...where }) {
    const fields = { name, url, cms }
    if (!(name ?? url ?? cms)) throw invalid('There is nothing to change.', 'Give --name, --url or --cms.')
    const site = await namedSite(ctx, where)
    const changes = differingFields(site, fields).map((key) =>
      indented(`${key}: ${site[key] ?? 'not set'}`, muted(' → '), fields[key] ?? ''),
    )
    if (changes.length === 0) return { data: site, text: [`${siteName(site)} is already like that.`] }
    return {
      route: 'sites.update',
      preview: {
        data: { ...site, name: name ?? site.name, url: url ?? site.url, cms: cms ?? site.cms },
        text: [`This would change ${siteName(site)}:`, ...changes],
      },
      apply: async () => ({
        data: await updateSite(ctx, site, fields),
        text: [success(`Changed ${siteName(site)}.`), ...changes],
      }),
    }
  },
})

export const remove = writeCommand({
  name: 'delete',
  summary: 'Delete a site, with its rules and history',
  details: 'The site must be named: the default site is never deleted.',
  examples: ['astra sites delete staging.example.com'],
  inputs: oneSite,
  async plan(ctx, input) {
    if ((input.named ?? input.site) === undefined) throw invalid('Name the site to delete.', 'See: astra sites list')
    const site = await namedSite(ctx, input)
    return {
      route: 'sites.delete',
      question: `Delete ${siteName(site)}?`,
      preview: { data: site, text: [warning(`This deletes ${siteName(site)} (site ${site.id}). ${DELETION_WARNING}`)] },
      async apply() {
        await deleteSite(ctx, site)
        return { data: site, text: [success(`Deleted ${siteName(site)}. Its plugin can now be removed.`)] }
      },
    }
  },
})
