import { isIP } from 'node:net'
import ipaddr from 'ipaddr.js'
import { invalid } from '../../../base/errors'

export interface Network {
  family: 4 | 6
  prefix: number
  first: bigint
  last: bigint
  /** The canonical form: a host has no prefix, and IPv6 follows RFC 5952. Equal networks have equal text. */
  text: string
}

export const BITS = { 4: 32, 6: 128 } as const
const MAPPED_IPV4 = 0xffffn

export function createNetworkAt(family: 4 | 6, first: bigint, prefix: number): Network {
  const hostBits = BITS[family] - prefix
  const address = formatAddress(family, first)
  return {
    family,
    prefix,
    first,
    last: first + (1n << BigInt(hostBits)) - 1n,
    text: hostBits === 0 ? address : `${address}/${prefix}`,
  }
}

function formatAddress(family: 4 | 6, value: bigint): string {
  if (family === 6)
    return new ipaddr.IPv6([...Buffer.from(value.toString(16).padStart(32, '0'), 'hex')]).toRFC5952String()
  const bits = Number(value)
  return [bits >>> 24, (bits >>> 16) & 255, (bits >>> 8) & 255, bits & 255].join('.')
}

/** Parses an address. `net.isIP` validates it, because ipaddr.js accepts `1` and reads `010.1.1.1` as octal. */
function readAddress(text: string): { family: 4 | 6; value: bigint } | undefined {
  const family = text.includes('%') ? 0 : isIP(text)
  if (family === 4)
    return { family, value: BigInt(text.split('.').reduce((sum, octet) => sum * 256 + Number(octet), 0)) }
  if (family !== 6) return undefined
  // ipaddr.js reads ::192.0.2.1 as ::ffff:192.0.2.1, so a dotted ending is converted to hex first.
  const hex = text.replace(/(\d+)\.(\d+)\.(\d+)\.(\d+)$/, (_, a: string, b: string, c: string, d: string) =>
    [Number(a) * 256 + Number(b), Number(c) * 256 + Number(d)].map((group) => group.toString(16)).join(':'),
  )
  return { family, value: ipaddr.IPv6.parse(hex).parts.reduce((sum, group) => (sum << 16n) + BigInt(group), 0n) }
}

export function isName(text: string): boolean {
  return /^[a-z]+:\/\/|^[a-z0-9.-]{1,253}\.[a-z]{2,63}$/i.test(text)
}

/** Parses a prefix length (`24`) or a netmask (`255.255.255.0`) into a prefix length. Other text gives NaN. */
function readPrefix(text: string, family: 4 | 6): number {
  if (/^\d{1,3}$/.test(text)) return Number(text)
  const mask = family === 4 ? readAddress(text) : undefined
  const bits = mask?.family === 4 ? mask.value.toString(2).padStart(32, '0') : ''
  return /^1+0*$/.test(bits) ? bits.lastIndexOf('1') + 1 : NaN
}

/** Returns the network, or the reason why the text is not a valid network. */
export function readNetwork(text: string): Network | string {
  const [host = '', length, extra] = text.split('/')
  const address = extra === undefined ? readAddress(host) : undefined
  if (!address) return isName(text) ? 'a host name or URL; names are never resolved' : 'not an IP address or network'
  let { family, value } = address
  let prefix = length === undefined ? BITS[family] : readPrefix(length, family)
  if (!(prefix <= BITS[family]))
    return length?.includes('.')
      ? 'the mask must be a netmask, such as 255.255.255.0'
      : `the prefix must be a number from 0 to ${BITS[family]}`
  if (family === 6 && value >> 32n === MAPPED_IPV4 && prefix >= 96) {
    family = 4
    value &= 0xffffffffn
    prefix -= 96
  }

  const hostBits = BigInt(BITS[family] - prefix)
  const network = createNetworkAt(family, (value >> hostBits) << hostBits, prefix)
  // An address with host bits set is rejected. Widening it could block a whole network when one address was meant.
  return network.first === value
    ? network
    : `it could mean the address ${formatAddress(family, value)} or the network ${network.text}`
}

export function parseNetwork(text: string, where?: string): Network {
  const network = readNetwork(text.trim())
  if (typeof network !== 'string') return network
  throw invalid(
    `"${text}"${where ? ` in ${where}` : ''} cannot be used: ${network}.`,
    'Give an address such as 203.0.113.7, or a network such as 198.51.100.0/24.',
  )
}

/** Orders networks by address: IPv4 before IPv6, and each network before the narrower networks inside it. */
export function compareNetworks(a: Network, b: Network): number {
  return a.family - b.family || Number(a.first > b.first) - Number(a.first < b.first) || a.prefix - b.prefix
}

export function overlaps(a: Network, b: Network): boolean {
  return a.family === b.family && a.first <= b.last && b.first <= a.last
}

export function contains(outer: Network, inner: Network): boolean {
  return outer.family === inner.family && outer.first <= inner.first && inner.last <= outer.last
}

/** Returns the fewest networks that contain exactly the addresses from `first` to `last`. */
export function coverRange(family: 4 | 6, first: bigint, last: bigint): Network[] {
  const networks: Network[] = []
  for (let start = first; start <= last;) {
    const aligned = start === 0n ? BITS[family] : highestBit(start & -start)
    const hostBits = Math.min(aligned, highestBit(last - start + 1n))
    networks.push(createNetworkAt(family, start, BITS[family] - hostBits))
    start += 1n << BigInt(hostBits)
  }
  return networks
}

function highestBit(value: bigint): number {
  return value.toString(2).length - 1
}

/** Indexes `networks`, and returns a function that finds in constant time the widest network that contains a given network. */
export function indexContainingNetworks(networks: readonly Network[]): (inner: Network) => Network | undefined {
  const head = ({ family, first }: Network, prefix: number): string =>
    `${family}/${prefix}/${first >> BigInt(BITS[family] - prefix)}`
  const byHead = new Map(networks.map((network) => [head(network, network.prefix), network]))
  const prefixes = [...new Set(networks.map((network) => network.prefix))].sort((a, b) => a - b)
  return (inner) => {
    const prefix = prefixes.find((length) => length <= inner.prefix && byHead.has(head(inner, length)))
    return prefix === undefined ? undefined : byHead.get(head(inner, prefix))
  }
}
