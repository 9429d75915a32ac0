import type { Site } from '../../api/firewall/sites'
import { cmsLabel } from '../../core/firewall/platforms'
import { protectionOf, type Protection, type ProtectionStatus } from '../../core/firewall/protection'
import { siteName } from '../../core/names'
import { bold, fields, line, muted, toned, type Block, type Column, type Format, type Span } from '../kit/document'
import { calendar, codeColumn, dateColumn, idColumn, named, words } from '../kit/format'

const PROTECTION_TONES = { off: 'danger', monitoring: 'warn', blocking: 'good' } as const

export const PROTECTION_MEANS: Record<Protection, string> = {
  blocking: 'Attacks are stopped, and IP rules apply.',
  monitoring: 'Attacks are recorded, and nothing is blocked.',
  off: 'Nothing is recorded or blocked.',
}

export function protectionLabel(level: Protection | null): Span {
  return level ? toned(words(level), PROTECTION_TONES[level]) : muted('Unknown')
}

export function siteStateLabel(state: string | null): Span {
  return toned(words(state), state === 'connected' ? 'good' : state === 'disconnected' ? 'danger' : 'muted')
}

export const domainColumn: Column<{ domain: string | null }> = {
  header: 'Domain',
  value: (site) => site.domain,
  shrinkTo: 20,
}
export const stateColumn: Column<{ state: string | null }> = {
  header: 'State',
  value: (site) => site.state,
  show: (site) => siteStateLabel(site.state),
}

export const siteColumns: Column<Site>[] = [
  idColumn,
  domainColumn,
  { header: 'Name', value: (site) => site.name, shrinkTo: 12, optional: true },
  stateColumn,
  {
    header: 'Protection',
    value: (site) => protectionOf(site.options),
    show: (site) => protectionLabel(protectionOf(site.options)),
  },
  { ...codeColumn('CMS', (site: Site) => site.cms, cmsLabel), optional: true },
  dateColumn('Added', (site) => site.createdAt),
]

export const protectionColumns: Column<ProtectionStatus>[] = [
  idColumn,
  domainColumn,
  { header: 'Protection', value: (status) => status.protection, show: (status) => protectionLabel(status.protection) },
  stateColumn,
]

/** `plugin` says more than the site's own record can. */
export function siteDetail(site: Site, format: Format, plugin: { version?: Span; update?: Span } = {}): Block[] {
  const synced =
    site.gkSync === false
      ? toned(`No${site.gkSyncErrorReason ? `: ${site.gkSyncErrorReason}` : ''}`, 'warn')
      : calendar(site.lastSyncedAt, format)
  return [
    line(bold(siteName(site)), muted(`  site ${site.id}`)),
    fields(
      ['Name', site.name],
      ['URL', site.url],
      ['State', siteStateLabel(site.state)],
      ['Problem', site.state === 'disconnected' ? site.disconnectedMessage : null],
      ['Protection', protectionLabel(protectionOf(site.options))],
      ['CMS', named(site.cms, format, cmsLabel)],
      ['Plugin', plugin.version ?? site.workerVersion],
      ['Last update', plugin.update],
      ['Synced', synced],
      ['Added', calendar(site.createdAt, format)],
    ),
  ]
}
