// The names that tables and JSON records give their fields.
import type { RuleType } from '../../../../api/vocabulary'
import type { Columns } from './row'

const ADDRESS_NAMES =
  /^(ips?|ip(v[46])?(addr|address|addresses|range|prefix|cidr|network)|ipv[46]|(client|remote|attacker)(ip|addr|address|ipaddress)|cidrs?|address|network|netblock|subnet|range|value|indicator)$/
const TYPE_NAMES = ['type', 'ruletype', 'action', 'mode']
const TRUSTING = /^(trust(ed)?|allow(ed|list)?|whitelist(ed)?|accept|permit)$/i
const BLOCKING = /^(block(ed|list)?|blacklist(ed)?|deny|ban(ned)?|drop|reject)$/i

/** What our CSV puts before a cell that a spreadsheet would run as a formula. */
export const FORMULA_GUARD = /^'(?='*(\s*[=+\-@]|\t))/

/** `IP Address`, `ip_address` and `ipAddress` are one name. */
export function foldName(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '')
}

export function namesAddress(name: string): boolean {
  // "IP addresses:" is a heading in a report.
  return !name.trimEnd().endsWith(':') && ADDRESS_NAMES.test(foldName(name))
}

/** Trust wins over block, so that a row which says both is never blocked. */
export function typeAmong(words: readonly (string | undefined)[]): RuleType | undefined {
  const says = (pattern: RegExp): boolean => words.some((word) => word !== undefined && pattern.test(word.trim()))
  return says(TRUSTING) ? 'trust' : says(BLOCKING) ? 'block' : undefined
}

/** `field` gives the value under a folded name. */
export function columnsOf(field: (name: string) => string | undefined): Columns {
  return {
    note: field('note') || field('notes') || undefined,
    expiresAt: (field('expiresat') ?? field('expires'))?.trim() || undefined,
    type: typeAmong(TYPE_NAMES.map(field)),
    site: field('site')?.trim() || undefined,
  }
}

/** Some lists keep a network's length in a field of its own. Without it, only its first address would be read. */
export function withLength(address: string, field: (name: string) => string | undefined): string {
  const length = ['prefix', 'prefixlength', 'cidr', 'mask', 'netmask', 'subnetmask']
    .map((name) => field(name)?.trim().replace(/^\//, '') ?? '')
    .find((value) => /^(\d{1,3}|255(\.\d+){3})$/.test(value))
  return length && !address.includes('/') ? `${address.trim()}/${length}` : address
}
