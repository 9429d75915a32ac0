import type { Site, SiteFields } from '../../api/firewall/sites'
import { collectAll } from '../../api/listing'
import { invalid } from '../../base/errors'
import { keysOf } from '../../base/json'
import { parseUrl } from '../../base/validate'
import { createAndConfirm, writeAndConfirm } from '../confirm-write'
import type { Context } from '../context'
import { siteName } from '../names'
import { removeAndConfirm } from '../records'

/** A site's address, from a bare domain or a URL. */
export function parseSiteUrl(text: string): string {
  const typed = text.trim()
  const url = parseUrl(typed.includes('://') ? typed : `https://${typed}`, 'The site')
  if (url.username || url.password || url.search || url.hash || !/^[\w-]+(\.[\w-]+)+$/.test(url.hostname)) {
    throw invalid(
      "That is not a site's address.",
      'Give its domain, such as shop.example.com, or its home page without a user, a query or a fragment.',
    )
  }
  return url.href.replace(/\/$/, '')
}

export function parseSiteName(text: string): string {
  if (text.trim() !== '') return text.trim()
  throw invalid('The name is empty.', 'Give the site a name, such as Shop.')
}

export function domainOf(url: string): string {
  return new URL(url).hostname
}

function sitesNear(ctx: Context, url: string): Promise<Site[]> {
  return collectAll(ctx.api.sites.near(domainOf(url)), 'sites')
}

function isAt(site: Site, url: string): boolean {
  return site.domain?.toLowerCase() === domainOf(url)
}

export async function siteAt(ctx: Context, url: string): Promise<Site | undefined> {
  return (await sitesNear(ctx, url)).find((site) => isAt(site, url))
}

export function addSite(ctx: Context, fields: SiteFields): Promise<Site> {
  return createAndConfirm({
    create: () => ctx.api.sites.create(fields),
    list: () => sitesNear(ctx, fields.url),
    isIt: (site) => isAt(site, fields.url),
    missing: `it lists no site for ${domainOf(fields.url)}`,
  })
}

/** The fields that the site does not show yet. */
export function differingFields(site: Site, fields: Partial<SiteFields>): (keyof SiteFields)[] {
  const shown = { name: site.name, url: site.url?.replace(/\/$/, ''), cms: site.cms }
  return keysOf(shown).filter((key) => fields[key] !== undefined && fields[key] !== shown[key])
}

export function updateSite(ctx: Context, site: Site, fields: Partial<SiteFields>): Promise<Site> {
  const { sites } = ctx.api
  return writeAndConfirm({
    write: () => sites.update(site.id, fields),
    read: () => sites.view(site.id),
    shows: (read) => differingFields(read, fields).length === 0,
    wanted: fields,
    describe: (read) => `${siteName(site)} still has its old ${differingFields(read, fields).join(' and ')}`,
  })
}

export const DELETION_WARNING = 'Its protection ends, and its rules and history go with it. This cannot be undone.'

export async function deleteSite(ctx: Context, site: Site): Promise<void> {
  const { sites } = ctx.api
  await removeAndConfirm(
    'site',
    site.id,
    () => sites.delete(site.id),
    () => sites.view(site.id),
  )
  if (ctx.profile.here.site?.id === site.id) await ctx.profile.update((here) => delete here.site)
}
