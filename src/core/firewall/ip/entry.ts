// Parses one entry of a list: an address, a network or a range, in any of the common notations.
import { invalid } from '../../../base/errors'
import { distinctBy } from '../../../base/json'
import { MAX_ENTRIES } from './formats/row'
import { coverRange, createNetworkAt, readNetwork, type Network } from './network'

export interface AddressEntry {
  networks: Network[]
  /** True if an octet had leading zeros, which some tools read as octal. */
  padded: boolean
  /** Set if the address had bits set beyond its prefix. Those bits were cleared. */
  masked?: true
}

/** The length limit of an entry. It fits any range of two IPv6 addresses, and makes a huge line cheap to reject. */
const MAX_ENTRY_LENGTH = 160
const DOTTED = /(?<![\w.])\d{1,3}(\.\d{1,3}){3}(?![\w.])/g

/** Returns the entry's networks, or the reason why it is invalid. `192.0.2.7/24` is valid only if `mask` is set. */
export function readEntry(written: string, mask: boolean = false): AddressEntry | string {
  if (written.length > MAX_ENTRY_LENGTH) return 'not an IP address or network'
  const bare = written
    .trim()
    .replace(/^(ip|range):\s*/i, '')
    .replace(/[[({]([.:])[\])}]/g, '$1')
  const text = /(^|\D)0\d/.test(bare) ? bare.replace(DOTTED, (quad) => quad.split('.').map(Number).join('.')) : bare
  const networks = readPattern(text) ?? readRange(text) ?? readNetwork(text)
  if (typeof networks === 'string') {
    const whole = mask ? maskHostBits(text) : undefined
    return whole ? { networks: [whole], padded: text !== bare, masked: true } : networks
  }
  return { networks: Array.isArray(networks) ? networks : [networks], padded: text !== bare }
}

/** Returns the network that contains an address with a prefix: `192.0.2.0/24` for `192.0.2.7/24`. */
function maskHostBits(text: string): Network | undefined {
  const [, address = '', length = ''] = /^([^/]+)\/(.+)$/.exec(text) ?? []
  const [host, size] = [address, `${address.includes(':') ? '::' : '0.0.0.0'}/${length}`].map(readNetwork)
  if (typeof host !== 'object' || typeof size !== 'object' || host.family !== size.family) return undefined
  return createNetworkAt(host.family, host.first & ~size.last, size.prefix)
}

/** Parses `192.0.2.*` or `192.0.2.[16-31]`. Only wildcards may follow the first pattern, so the result is one range. */
function readPattern(text: string): Network[] | string | undefined {
  const [, fixed, low = '0', high = '255', rest = ''] =
    /^((?:\d+\.){1,3})(?:\*|\[(\d+)-(\d+)\])((?:\.\*|\.\[0-255\]){0,2})$/.exec(text) ?? []
  if (fixed === undefined || `${fixed}${rest}`.split('.').length > 4) return undefined
  const end = (octet: string, fill: string): string => `${fixed}${octet}.${fill}.${fill}`.split('.', 4).join('.')
  return readRange(`${end(low, '0')}-${end(high, '255')}`)
}

function readRange(text: string): Network[] | string | undefined {
  const ends = text.split(/[-–]/)
  if (ends.length !== 2) return undefined
  const [first, last] = ends.map((end) => readNetwork(end.trim()))
  if (typeof first !== 'object') return undefined
  if (typeof last !== 'object' || text.includes('/')) return 'a range needs a whole address at each end'
  if (first.family !== last.family) return 'the range has one IPv4 end and one IPv6 end'
  if (first.first > last.first) return 'the range ends before it starts'
  return coverRange(first.family, first.first, last.first)
}

const ADDRESS_DIGIT = '[0-9a-fA-F０-９ａ-ｆＡ-Ｆ]'
const ADDRESS_LIKE = new RegExp(`${ADDRESS_DIGIT}(?:[.:/．。｡：／－-]{0,3}${ADDRESS_DIGIT}){2,90}`, 'g')

/** Converts addresses typed with an East Asian input method to ASCII. Other text, such as a note, is not changed. */
export function foldFullWidth(text: string): string {
  if (!/[０-９．。｡：／－]/.test(text)) return text
  return text.replace(ADDRESS_LIKE, (written) => {
    const folded = written.normalize('NFKC').replaceAll('。', '.')
    return folded !== written && findAddressLookalikes(folded).length > 0 ? folded : written
  })
}

export function isEntry(text: string): boolean {
  return typeof readEntry(text) !== 'string'
}

/** Removes the port from `192.0.2.1:8080` or `[2001:db8::1]:443`. Any other text is returned unchanged. */
export function withoutPort(text: string): string {
  if (!text.includes(':')) return text
  const [, four, six] = /^\s*(?:([\d.[\]]{7,24})|\[([\da-f:.]{2,45})\]):\d{1,5}\s*$/i.exec(text) ?? []
  return four ?? six ?? text
}

/** Whether the text is a valid entry, with or without a port. */
export function holdsEntry(text: string): boolean {
  return isEntry(withoutPort(text))
}

const DOT = String.raw`(?:\\?\.|[[({]\.[\])}])`
const LOOKALIKE = new RegExp(
  [
    String.raw`(?<!\d\.?)(?:(?:\d{1,3}${DOT}){3}\d{0,3}(?!\d)|(?:\d{1,3}\\\.){2})`,
    String.raw`(?<!\w)(?=[\da-f]{0,3}\d)[\da-f]{1,4}(?:(?::[\da-f]{1,4}){7}|(?::[\da-f]{1,4}){0,6}::[\da-f:]{0,34})`,
    String.raw`(?<!\w)f[\da-f]{3}(?::[\da-f]{1,4}){0,6}::[\da-f:]{0,34}`,
  ].join('|'),
  'gi',
)

/** Returns every piece of text that looks like an address, even if it is partial, defanged or a regular expression. */
export function findAddressLookalikes(text: string): string[] {
  return text.match(LOOKALIKE) ?? []
}

/** Whether the text starts like an address. This keeps a mistyped address from being skipped as a title. */
export function resemblesAddress(text: string): boolean {
  return /^\s*(ip:|range:|\[)?(\d+\.(\d+\.)?\*|\d+(\[?\.\]?\d+){2}|([\da-f]{1,4}:)?[\da-f]{0,4}::|([\da-f]{1,4}:){3})/i.test(
    text,
  )
}

/** Splits a line into entries at spaces and commas. The range `A - B` stays one entry. */
export function splitEntries(text: string): string[] {
  const entries: string[] = []
  // The split is bounded, so that a huge line reaches the limit on entries before it exhausts the memory.
  for (const word of text.split(/[\s,，、；]+/, 3 * (MAX_ENTRIES + 1))) {
    const last = entries.at(-1)
    if (last && last.length <= MAX_ENTRY_LENGTH && (/[-–]$/.test(last) || /^[-–]/.test(word)))
      entries[entries.length - 1] += word
    else if (word) entries.push(word)
  }
  return entries
}

/** Parses entries that were typed as arguments or in a form, and removes duplicates. */
export function parseEntries(typed: readonly string[]): Network[] {
  const networks = splitEntries(foldFullWidth(typed.join(' '))).flatMap((text) => {
    const entry = readEntry(text)
    if (typeof entry !== 'string') return entry.networks
    throw invalid(
      `"${text}" cannot be used: ${entry}.`,
      'Give an address such as 203.0.113.7, a network such as 198.51.100.0/24, or a range A-B.',
    )
  })
  if (networks.length === 0) throw invalid('No address was given.', 'Is a shell variable unset?')
  return distinctBy(networks, ({ text }) => text)
}

export function parseOneEntry(typed: string): Network {
  const [network, other] = parseEntries([typed])
  if (network && !other) return network
  throw invalid(`"${typed}" is more than one address or network.`, 'Give one at a time.')
}
