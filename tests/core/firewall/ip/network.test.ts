import { BlockList } from 'node:net'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { readEntry } from '../../../../src/core/firewall/ip/entry'
import { createHoldCheck } from '../../../../src/core/firewall/ip/held'
import {
  BITS,
  indexContainingNetworks,
  contains,
  coverRange,
  createNetworkAt,
  parseNetwork,
  readNetwork,
} from '../../../../src/core/firewall/ip/network'

const seeded = { seed: 5, numRuns: 300 }
const family = fc.constantFrom(4 as const, 6 as const)
// The generated IPv6 addresses start above the IPv4-mapped range, whose addresses are formatted as IPv4.
const address = (of: 4 | 6) => fc.bigInt(of === 4 ? 0n : 1n << 49n, (1n << BigInt(BITS[of])) - 1n)
const network = family.chain((of) =>
  fc.tuple(address(of), fc.integer({ min: 0, max: BITS[of] })).map(([value, prefix]) => {
    const hostBits = BigInt(BITS[of] - prefix)
    return createNetworkAt(of, (value >> hostBits) << hostBits, prefix)
  }),
)

describe('entries', () => {
  test.each([
    ['192.0.2.1/32', '192.0.2.1'],
    ['2001:0DB8:0:0:1:0:0:1/128', '2001:db8::1:0:0:1'],
    ['2001:db8:0:1:1:1:1:1', '2001:db8:0:1:1:1:1:1'],
    ['::ffff:192.0.2.1', '192.0.2.1'],
    ['::ffff:c000:200/120', '192.0.2.0/24'],
    ['192.0.2.0/255.255.255.0', '192.0.2.0/24'],
    ['192.000.002.010', '192.0.2.10'],
    ['192[.]0[.]2[.]1', '192.0.2.1'],
    ['Range:192.0.2.0/24', '192.0.2.0/24'],
    ['192.0.2.1-192.0.2.6', '192.0.2.1 192.0.2.2/31 192.0.2.4/31 192.0.2.6'],
    ['192.0.2.0 - 192.0.3.255', '192.0.2.0/23'],
    ['2001:db8::-2001:db8::ff', '2001:db8::/120'],
  ])('%s is %s', (text, expected) => {
    const entry = readEntry(text)
    expect(typeof entry === 'string' ? entry : entry.networks.map((found) => found.text).join(' ')).toBe(expected)
  })

  test.each([
    ['192.0.2.7/24', /address 192\.0\.2\.7 or the network 192\.0\.2\.0\/24/],
    ['192.0.2.9-192.0.2.1', /ends before it starts/],
    ['192.0.2.1-2001:db8::1', /one IPv4 end/],
    ['192.0.2.1-9', /whole address at each end/],
    ['192.0.2.0/255.0.255.0', /netmask/],
    ['192.0.2.0/0.0.0.0', /netmask/],
    ['192.0.2.0/33', /0 to 32/],
    ['192.0.2.0/', /0 to 32/],
    ['evil-host.example.com', /never resolved/],
    ['https://192.0.2.1/x', /never resolved/],
    ...['1.2.3', '1', '256.0.0.1', '0x7f.0.0.1', '192.0.2.1:80', 'fe80::1%eth0', '1.2.3.4.5'].map(
      (text): [string, RegExp] => [text, /not an IP address/],
    ),
  ])('%s is rejected', (text, reason) => expect(readEntry(text)).toMatch(reason))
})

describe('arithmetic', () => {
  test('a network reads back from its canonical text', () => {
    fc.assert(
      fc.property(network, (given) => void expect(readNetwork(given.text)).toEqual(given)),
      seeded,
    )
  })

  test('a cover is exact, aligned and as short as it can be', () => {
    const ends = family.chain((of) => fc.tuple(fc.constant(of), address(of), address(of)))
    fc.assert(
      fc.property(ends, ([of, a, b]) => {
        const [first, last] = a < b ? [a, b] : [b, a]
        const parts = coverRange(of, first, last)
        expect(parts.map((part) => part.first)).toEqual([first, ...parts.slice(0, -1).map((part) => part.last + 1n)])
        expect(parts.at(-1)!.last).toBe(last)
        const size = (at: number) => parts[at]!.last - parts[at]!.first + 1n
        expect(parts.filter((part, at) => part.first % size(at) !== 0n)).toEqual([])
        const halves = parts.filter(
          (part, at) => parts[at + 1]?.prefix === part.prefix && part.first % (2n * size(at)) === 0n,
        )
        expect(halves).toEqual([])
      }),
      { ...seeded, numRuns: 100 },
    )
  })

  test("containment agrees with Node's own", () => {
    fc.assert(
      fc.property(network, fc.constantFrom(-1n, 0n, 1n), fc.boolean(), (outer, step, atEnd) => {
        const value = (atEnd ? outer.last : outer.first) + step
        fc.pre(value >= 0n && value < 1n << BigInt(BITS[outer.family]))
        const host = createNetworkAt(outer.family, value, BITS[outer.family])
        const kind = `ipv${outer.family}` as const
        const list = new BlockList()
        list.addSubnet(outer.text.split('/')[0]!, outer.prefix, kind)
        expect(contains(outer, host)).toBe(list.check(host.text, kind))
      }),
      seeded,
    )
  })

  test('the index finds a container exactly when a search does', () => {
    fc.assert(
      fc.property(fc.array(network), network, (all, inner) => {
        const found = indexContainingNetworks(all)(inner)
        expect(found !== undefined && contains(found, inner)).toBe(all.some((outer) => contains(outer, inner)))
      }),
      seeded,
    )
  })
})

test.each([
  ['10.1.2.3', 'block', /private/],
  ['172.0.0.0/8', 'block', /private/],
  ['::1', 'block', /loopback/],
  ['169.254.1.1', 'block', /link-local/],
  ['100.127.255.255', 'block', /carrier/],
  ['224.0.0.1', 'block', /multicast/],
  ['255.255.255.255', 'block', /reserved/],
  ['2606:4700::1', 'block', /Cloudflare/],
  ['192.0.2.0/24', 'block', /neverBlock/],
  ['12.0.0.0/7', 'trust', /wider than \/8/],
  ['2000::/15', 'trust', /wider than \/16/],
  ['10.9.0.0/24', 'block', /private/],
  ['10.9.0.0/16', 'block', /^allowed$/],
  ['10.1.2.3', 'trust', /^allowed$/],
  ['12.0.0.0/8', 'block', /^allowed$/],
  ['100.128.0.0', 'block', /^allowed$/],
] as const)('holding %s from a %s rule: %s', (text, type, reason) => {
  const check = createHoldCheck([parseNetwork('192.0.2.9')], [parseNetwork('10.9.0.0/16')])
  expect(check(parseNetwork(text), type) ?? 'allowed').toMatch(reason)
})
