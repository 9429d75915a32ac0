// How the results of several sites read together.
import type { Site } from '../../api/firewall/sites'
import { advice, type Message } from '../../base/advice'
import { plural } from '../../base/text'
import { alike, siteNames, type SiteRef } from '../../core/fleet'
import { siteName } from '../../core/names'
import { heading, indented, muted, type Block, type Column } from '../kit/document'

export const siteColumn: Column<{ site: SiteRef | null }> = {
  header: 'Site',
  value: ({ site }) => site?.domain ?? site?.id,
  shrinkTo: 16,
}

/** For a table with a row for each site. */
export const siteRowColumns: Column<{ site: SiteRef }>[] = [
  { header: 'ID', value: ({ site }) => site.id, show: ({ site }) => muted(site.id) },
  siteColumn,
]

/** People find the site beside the id. For scripts it goes last, so that every other field keeps its place. */
export function withSiteColumn<T>(columns: Column<T>[], forPeople: boolean): Column<T & { site: SiteRef | null }>[] {
  const at = forPeople ? 1 : columns.length
  return [...columns.slice(0, at), siteColumn, ...columns.slice(at)]
}

function mentions(said: unknown, site: Site): boolean {
  return JSON.stringify(said).includes(siteName(site))
}

/** What is said of each site. Sites of which the same is said, but for their names, are shown once. */
export function sideBySide(all: readonly { site: Site; blocks: Block[] }[]): Block[] {
  const groups = alike(all, ({ site, blocks }) => JSON.stringify(blocks).replaceAll(siteName(site), '\0'))
  return groups.flatMap(([{ site, blocks }, ...others]) => {
    if (blocks.length === 0) return []
    const rest = others.map((other) => other.site)
    return [
      ...(mentions(blocks, site) ? [] : [heading(siteName(site))]),
      ...blocks,
      ...(rest.length > 0
        ? [indented(muted(`The same for ${plural(rest.length, 'more site')}: `), siteNames(rest))]
        : []),
    ]
  })
}

/** Each message once, with the sites that it is about where it does not name them. */
export function aboutSites(all: readonly { site: Site; messages: readonly Message[] | undefined }[]): Message[] {
  const each = all.flatMap(({ site, messages = [] }) => messages.map((message) => ({ site, message })))
  return alike(each, ({ message }) => JSON.stringify(message)).map((same) => {
    const [{ site, message }] = same
    if (same.length === 1 && mentions(message, site)) return message
    return advice`${siteNames(same.map((one) => one.site))}: ${message}`
  })
}
