// One entry of a list, in any of the ways that people write an address, a network or a range.
import { invalid } from '../../../base/errors'
import { MAX_ENTRIES } from './formats/limits'
import { cover, readNetwork, type Network } from './network'

export interface Entry {
  networks: Network[]
  /** An octet had leading zeros, which some tools read as octal. */
  padded: boolean
}

/** Longer than any range of two IPv6 addresses, so that a huge line costs nothing to refuse. */
const LONGEST = 160
const DOTTED = /(?<![\w.])\d{1,3}(\.\d{1,3}){3}(?![\w.])/g

/** The entry's networks, or the reason why it has none. */
export function readEntry(written: string): Entry | string {
  if (written.length > LONGEST) return 'not an IP address or network'
  const bare = written
    .trim()
    .replace(/^(ip|range):\s*/i, '')
    .replace(/[[({]([.:])[\])}]/g, '$1')
  const text = /(^|\D)0\d/.test(bare) ? bare.replace(DOTTED, (quad) => quad.split('.').map(Number).join('.')) : bare
  const networks = readRange(text) ?? readNetwork(text)
  if (typeof networks === 'string') return networks
  return { networks: Array.isArray(networks) ? networks : [networks], padded: text !== bare }
}

function readRange(text: string): Network[] | string | undefined {
  const ends = text.split(/[-–]/)
  if (ends.length !== 2) return undefined
  const [first, last] = ends.map((end) => readNetwork(end.trim()))
  if (typeof first !== 'object') return undefined
  if (typeof last !== 'object' || text.includes('/')) return 'a range needs a whole address at each end'
  if (first.family !== last.family) return 'the range has one IPv4 end and one IPv6 end'
  if (first.first > last.first) return 'the range ends before it starts'
  return cover(first.family, first.first, last.first)
}

export function isEntry(text: string): boolean {
  return typeof readEntry(text) !== 'string'
}

/** Whether the text starts as an address does, so that a mistyped one is not passed over as a title. */
export function resemblesAddress(text: string): boolean {
  return /^\s*(ip:|range:)?(\d+(\[?\.\]?\d+){2}|[\da-f]{0,4}::|([\da-f]{1,4}:){3})/i.test(text)
}

/** The entries of a line that lists them with spaces or commas. `A - B` is one entry. */
export function splitEntries(text: string): string[] {
  const entries: string[] = []
  // The split is bounded, so that one endless line meets the limit on entries before it fills the memory.
  for (const word of text.split(/[\s,]+/, 3 * (MAX_ENTRIES + 1))) {
    const last = entries.at(-1)
    if (last && last.length <= LONGEST && (/[-–]$/.test(last) || /^[-–]/.test(word)))
      entries[entries.length - 1] += word
    else if (word) entries.push(word)
  }
  return entries
}

/** What was typed as arguments or in a form. Each network comes once. */
export function parseEntries(typed: readonly string[]): Network[] {
  const networks = splitEntries(typed.join(' ')).flatMap((text) => {
    const entry = readEntry(text)
    if (typeof entry !== 'string') return entry.networks
    throw invalid(
      `"${text}" cannot be used: ${entry}.`,
      'Give an address such as 203.0.113.7, a network such as 198.51.100.0/24, or a range A-B.',
    )
  })
  if (networks.length === 0) throw invalid('No address was given.', 'Is a shell variable unset?')
  return [...new Map(networks.map((network) => [network.text, network])).values()]
}

export function parseOneEntry(typed: string): Network {
  const [network, other] = parseEntries([typed])
  if (network && !other) return network
  throw invalid(`"${typed}" is more than one address or network.`, 'Give one at a time.')
}
