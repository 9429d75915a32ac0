// Handles a source that makes an exception inside one of its networks: `deny 192.0.2.5; allow 192.0.2.0/24;`.
import { BITS, coverRange, createNetworkAt, type Network } from '../network'

function byStart(a: Network, b: Network): number {
  return a.family - b.family || (a.first < b.first ? -1 : Number(a.first > b.first))
}

/**
 * The networks that a source marks with the opposite type, such as allowed networks in a list that is read for blocks.
 */
export class ExcludedNetworks {
  private readonly byText = new Map<string, Network>()
  private readonly prefixes = new Set<number>()
  private sorted: Network[] | undefined

  get size(): number {
    return this.byText.size
  }

  add(network: Network): void {
    this.byText.set(network.text, network)
    this.prefixes.add(network.prefix)
    this.sorted = undefined
  }

  /** Whether any excluded network that has been added so far contains the whole of this network. */
  contain({ family, first, prefix }: Network): boolean {
    return [...this.prefixes].some((length) => {
      const hostBits = BigInt(BITS[family] - length)
      return length <= prefix && this.byText.has(createNetworkAt(family, (first >> hostBits) << hostBits, length).text)
    })
  }

  /** Returns the excluded networks that equal this network or lie inside it, in address order. */
  findInside(network: Network): Network[] {
    const sorted = (this.sorted ??= [...this.byText.values()].sort(byStart))
    let low = 0
    for (let high = sorted.length; low < high;) {
      const middle = (low + high) >> 1
      if (byStart(sorted[middle] ?? network, network) < 0) low = middle + 1
      else high = middle
    }
    const found: Network[] = []
    for (let next = sorted[low]; next?.family === network.family && next.first <= network.last; next = sorted[++low])
      if (next.prefix >= network.prefix) found.push(next)
    return found
  }

  /** Returns the parts of a network that remain after the excluded networks are cut out. */
  subtractFrom(network: Network): Network[] {
    const parts: Network[] = []
    let start = network.first
    for (const { first, last } of this.findInside(network)) {
      parts.push(...coverRange(network.family, start, first - 1n))
      if (last >= start) start = last + 1n
    }
    return [...parts, ...coverRange(network.family, start, network.last)]
  }
}
