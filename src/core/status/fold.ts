// Folds low items that differ only by site into one row, so that they do not bury the rest.
import { astra, type NextStep } from '../../base/advice'
import { withCommas } from '../../base/text'
import { groupInOrder } from '../firewall/fleet'
import { MAX_SCAN_AGE_DAYS } from '../firewall/malware'
import type { AccountStatus } from '.'
import type { Item } from './items'
import { NEVER_SCANNED } from './sites'

export interface FoldedItem extends Item {
  /** The items that this row replaces, one for each site. Absent from a row that is a single item. */
  members?: Item[]
}

/** Returns what follows "57 sites" in the row's summary, or undefined for an item that is never folded. */
function describeGroup({ kind, summary, command }: Item): string | undefined {
  // A site that needs another step first, such as reconnecting, keeps its own row.
  if (command.command !== 'malware scan') return undefined
  if (kind === 'scan_outdated') return `have no finished malware scan from the last ${MAX_SCAN_AGE_DAYS} days`
  return summary === NEVER_SCANNED ? 'have never been scanned for malware' : 'have no finished malware scan'
}

/** Names the sites, or excludes the other sites of the account if that is shorter. */
function buildScanCommand(members: readonly Item[], { sites, isPartOfAccount }: AccountStatus): NextStep {
  const ids = new Set(members.flatMap(({ site }) => site?.id ?? []))
  const others = sites.filter(({ id }) => !ids.has(id)).map(({ id }) => `!${id}`)
  if (isPartOfAccount || others.length + 1 >= ids.size) return astra('malware scan', { site: [...ids] })
  return astra('malware scan', { allSites: true, ...(others.length > 0 && { site: others }) })
}

/** Returns the status's items in order. Each group takes the position of its first member. */
export function foldItems(status: AccountStatus): FoldedItem[] {
  const entries = status.items.map((item, at) => ({ item, at, group: describeGroup(item) }))
  return groupInOrder(entries, ({ group, at }) => group ?? String(at)).map((same): FoldedItem => {
    const [{ item, group }] = same
    if (same.length === 1) return item
    const members = same.map((entry) => entry.item)
    const summary = `${withCommas(members.length)} sites ${group}.`
    return { ...item, site: null, records: {}, summary, command: buildScanCommand(members, status), members }
  })
}
