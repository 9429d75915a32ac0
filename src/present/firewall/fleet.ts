// How the results of several sites read together.
import type { Site } from '../../api/firewall/sites'
import { plural } from '../../base/text'
import { alike, gistOf, mentions, someOf, type SiteRef } from '../../core/fleet'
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

export function sameFor(names: readonly string[]): Block[] {
  return names.length > 0 ? [indented(muted(`The same for ${plural(names.length, 'more site')}: `), someOf(names))] : []
}

/** What is said of each site. Sites of which the same is said, but for their names, are shown once. */
export function sideBySide(all: readonly { site: Site; blocks: Block[] }[]): Block[] {
  const groups = alike(all, ({ site, blocks }) => gistOf(blocks, site))
  return groups.flatMap(([{ site, blocks }, ...others]) => {
    if (blocks.length === 0) return []
    const rest = others.map((other) => other.site)
    return [...(mentions(blocks, site) ? [] : [heading(siteName(site))]), ...blocks, ...sameFor(rest.map(siteName))]
  })
}
