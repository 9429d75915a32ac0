import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { hasCode } from '../../../../src/base/errors'
import { LIST_FORMATS } from '../../../../src/core/firewall/ip/formats/row'
import { readNetwork } from '../../../../src/core/firewall/ip/network'
import { parseList, type ListOptions } from '../../../../src/core/firewall/ip/parse-list'
import { createAdviceFormatter } from '../../../../src/present/kit/next-steps'
import { samples } from '../../../support/files'

function parse(content: string | Buffer, options?: ListOptions) {
  const list = parseList(Buffer.from(content), 'the list', options)
  return { ...list, networks: list.entries.map((entry) => entry.network.text) }
}

const A = '192.0.2.1'
const B = '198.51.100.0/24'
const DECOY = '203.0.113.9'
const json = (value: unknown) => JSON.stringify(value, null, 2)

/** Each list holds A and B. DECOY appears wherever a plain search would find an address that must not be blocked. */
const LISTS: [name: string, format: string, text: string][] = [
  ['comments', 'plain', `# was ${DECOY}\n\n${A} # like ${DECOY}, but worse\n${B}\n`],
  ['one line', 'plain', `${A}, ${B}\n`],
  ['a range', 'plain', `192.0.2[.]1 198.51.100.0 - 198.51.100.255\n`],
  ['DROP', 'spamhaus', `; List of ${DECOY}\n${A} ; SBL1\n${B} ; SBL2\n; EOF\n`],
  ['DROP as JSON', 'ndjson', `{"cidr":"${A}","sblid":"SBL1"}\n{"cidr":"${B}"}\n{"type":"metadata","records":2}\n`],
  ['counts', 'ipsum', `# IP\tlists\n${A}\t8\n${B}\t24\n`],
  [
    'padded',
    'dshield',
    `Start\tEnd\tNetblock\n192.000.002.001\t192.000.002.001\t32\t9\n198.051.100.000\t198.051.100.255\t24\t7\tA, Inc\n`,
  ],
  [
    'a title',
    'csv',
    `Attackers of May,,\n,,\nSeen,IP Address,Note\n1,${A},"like ${DECOY},\n${DECOY}"\n2,${B},${DECOY}\n`,
  ],
  ['semicolons', 'csv', `sep=;\nland;adresse;grund\nDE;${A};a, b\nFR;${B};c\n`],
  ['no header', 'csv', `${A},scraper\n${B},"spam, mostly"\n`],
  ['few notes', 'csv', `${A},scraper\n${B}\n`],
  ['one column', 'csv', `ip\n${A}\n"${B}"\n`],
  ['a telling header', 'tsv', `server\tip\n${DECOY}\t${A}\n${DECOY}\t${B}\n`],
  ['a length column', 'csv', `network,prefix\n${A},32\n198.51.100.0,24\n`],
  ['stray quotes', 'csv', `ip,note\n${A},a 5" disk\n${B},x\n`],
  ['allow rows', 'csv', `# ip,type\n${A},block\n${DECOY},Allow\n${B},\n`],
  ['allow rows, no header', 'tsv', `1\t${A}\tblock\n2\t${DECOY}\ttrust\n3\t${B}\tblock\n`],
  ['CrowdSec', 'csv', `id,source,ip,reason,action\n1,crowdsec,Ip:${A},ssh-bf,ban\n2,cscli,Range:${B},manual,ban\n`],
  ['strings', 'json', json([A, B])],
  ['records', 'json', json([{ ipAddress: A, note: DECOY }, { ipAddress: DECOY, type: 'trust' }, { ip: B }])],
  ['AbuseIPDB', 'json', json({ meta: { ip: DECOY }, data: [{ ipAddress: A }, { ipAddress: B }] })],
  [
    'CrowdSec',
    'json',
    json([
      {
        source: { ip: DECOY },
        decisions: [
          { value: A, type: 'ban' },
          { value: 'FR', scope: 'Country' },
        ],
      },
      { source: { ip: DECOY }, decisions: null },
      { decisions: [{ value: B, scope: 'Range' }] },
    ]),
  ],
  ['AWS', 'json', json({ prefixes: [{ ip_prefix: A }], ipv6_prefixes: [{ ipv6_prefix: '::ffff:198.51.100.0/120' }] })],
  [
    'Cloudflare',
    'json',
    json({
      errors: [],
      result: [
        { ip: A },
        { mode: 'block', configuration: { value: B } },
        { mode: 'whitelist', configuration: { value: DECOY } },
      ],
    }),
  ],
  [
    'a server block',
    'nginx',
    `server {\n listen ${DECOY}:80;\n allow ${DECOY};\n deny ${A}; # deny ${DECOY};\n location / { deny ${B}; deny all; }\n}\n`,
  ],
  ['2.2', 'apache', `Order allow,deny\nAllow from ${DECOY}\nDeny from ${A} ${B}\ndeny from all\nDeny from env=bot\n`],
  [
    '2.4',
    'apache',
    `<RequireAll>\nRequire all granted\nRequire ip ${DECOY}\nRequire not ip ${A} ${B}\n</RequireAll>\n`,
  ],
  [
    'a save',
    'ipset',
    `create bad hash:net family inet\nadd bad ${A} timeout 0 comment "nomatch ${DECOY}"\nadd bad ${B}\nadd bad ${DECOY} nomatch\n`,
  ],
  [
    'a save',
    'iptables',
    [
      '*filter',
      ':INPUT ACCEPT [0:0]',
      `-A INPUT -s ${A}/32 -d ${DECOY}/32 -j DROP`,
      `[3:120] -A f2b -s ${B} -j REJECT --reject-with icmp-port-unreachable`,
      `-A INPUT -s ${DECOY} -m comment --comment "was -j DROP" -j ACCEPT`,
      `-A INPUT ! -s ${DECOY} -j DROP`,
      `-A OUTPUT -d ${DECOY} -m comment --comment "not -s ${DECOY} here" -j DROP`,
      'COMMIT\n',
    ].join('\n'),
  ],
  [
    'exits',
    'tor',
    `ExitNode 00AB\nPublished 2030-01-01 10:00:00\nExitAddress ${A} 2030-01-01 10:00:00\nExitAddress ${B} 2030-01-01 11:00:00\n`,
  ],
  [
    'a jail',
    'fail2ban',
    `Status for the jail: sshd\n|- Filter\n|  \`- File list:\t/var/log/${DECOY}.log\n\`- Actions\n   \`- Banned IP list:\t${A} ${B}\n`,
  ],
]

const SAVED: Record<string, (text: string) => string | Buffer> = {
  'as it is': (text) => text,
  'with a BOM and CRLF': (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`,
  'with CR': (text) => text.replaceAll('\n', '\r'),
  'as UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  'as UTF-16BE': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  gzipped: (text) => gzipSync(text),
  'with non-breaking spaces': (text) => text.replaceAll(' ', '\u00a0'),
  'with no final newline': (text) => text.trimEnd(),
}

test.each(LISTS)('%s (%s), however it was saved', (_, format, text) => {
  for (const [how, save] of Object.entries(SAVED))
    expect(parse(save(text)), how).toMatchObject({ format, networks: [A, B], rejected: [] })
})

test.each([
  ['a heading', `Indicators of the campaign\n${A}\n\nSecond wave\n${B}`, [1, 4]],
  ['a heading that could be a header', `IP addresses:\n${A}\n${B}`, [1]],
  ['a host name beside an address', `${A}\n${B}\n${DECOY}, evil.example.com`, [3]],
  ['a second address in a table without a header', `${A},a\n${B},b\n${DECOY},192.0.2.2\n${A},c`, [3]],
  ['half a line', `${A}\nmaybe ${DECOY}\n${B}\n${DECOY} nonsense`, [2, 4]],
  ['a deny that broke off', `deny ${A};\ndeny ${B};\ndeny ${DECOY}`, [3]],
  ['a bare address among rules', `deny ${A};\n${DECOY}\ndeny ${B};`, [2]],
  ['a bad first row', `192.0.2,typo\n${A},a\n${B},b`, [1]],
  ['a row after a note of two lines', `ip,note\n${A},"a\nb"\n,lost\n${B},c`, [4]],
  ['an expiry with two readings', `ip,expiresAt\n${A},2099-01-02 10:00\n${DECOY},01/02/2099\n${B},never`, [3]],
  ['ends that do not fit the prefix', `${A} ${A} 32\n198.51.100.0 198.51.100.255 24\n203.0.113.0 203.0.113.9 24`, [3]],
  ['a JSON line that broke off', `{"cidr":"${A}"}\n{"cidr":"${B}"}\n{"cidr":"${DECOY}`, [3]],
  ['records without one address', json([A, 7, { host: DECOY }, { ip: DECOY, cidr: B }, B]), [2, 3, 4]],
])('%s is rejected with its number', (_, text, lines) => {
  const { networks, rejected } = parse(text)
  expect(networks).toEqual([A, B])
  expect(rejected.map(({ line }) => line)).toEqual(lines)
})

test.each([
  ['a web page', `<!DOCTYPE html>\n<pre>\n${A}\n</pre>`, /is a web page/],
  ['an error body', json({ errors: [{ detail: 'Daily limit reached' }] }), /error message.*Daily limit/],
  ['an error beside an empty list', json({ message: 'Bad key', success: false, data: [] }), /error message.*Bad key/],
  ['JSON that broke off', `["${A}", "${B}`, /not whole, valid JSON/],
  ['two address columns', `src,dst\n${A},${DECOY}`, /ambiguous: columns "src" and "dst"/],
  ['two address columns and a port', `${A},${DECOY},80\n${A},${DECOY},443`, /ambiguous: columns 1 and 2/],
  ['an open quote', `ip,note\n${A},"a\n${B},b`, /quote that is not closed/],
  ['an open quote that a later one closes', `ip,note\n${A},"a\n${B},"b"`, /quote that is not closed/],
  ['a workbook', Buffer.from('PK\x03\x04rest'), /save|zip archive/],
  ['gzip that broke off', gzipSync(`${A}\n`.repeat(99)).subarray(0, 25), /damaged gzip/],
])('%s is refused as a whole', (_, content, message) => expect(() => parse(content)).toThrow(message))

test('the limits are named', () => {
  const megabyte = gzipSync(Buffer.alloc(1 << 20, '\n'))
  expect(() => parse(Buffer.concat(Array(65).fill(megabyte)))).toThrow(/limit of 64 MiB/)
  expect(() => parse(`${A}\n`.repeat(1_000_001))).toThrow(/limit of 1,000,000 entries/)
  expect(() => parse(`ip,note\n${A}${','.repeat(1_000_001)}`)).toThrow(/too long, at line 2/)
  expect(() => parse('::1 '.repeat(1_000_001))).toThrow(/limit of 1,000,000 entries/)
})

test('a column or a format can be chosen', () => {
  const table = `src,dst\n${A},${DECOY}`
  expect(parse(table, { column: 'SRC' }).networks).toEqual([A])
  expect(parse(table, { column: '2' }).networks).toEqual([DECOY])
  expect(parse(`${A},${DECOY}`, { column: '1' }).networks).toEqual([A])
  expect(parse(json([{ host: A }]), { column: 'host' }).networks).toEqual([A])
  expect(() => parse(table, { column: 'ip' })).toThrow(/no column "ip"/)
  expect(parse(`${A}\t8`, { format: 'plain' }).rejected).toHaveLength(1)
})

test('a space after each separator is not part of a note', () => {
  expect(parse(`ip, note, expiresAt\n${A}, [feed] x, 2099/01/31`).entries).toMatchObject([
    { note: '[feed] x', expiresAt: '2099-01-31T00:00:00Z' },
  ])
})

test('rows choose their type and site only when they are allowed to', () => {
  const table = `ip,type,site,note,expiresAt\n${A},allow,blog,'=1+1,2099-01-01\n${B},block,blog,,\n${DECOY},block,,,2001-01-01`
  const now = Date.now()
  const unasked = parse(table, { now })
  expect(unasked.entries).toEqual([{ network: readNetwork(B) }])
  expect(
    unasked.diagnostics
      .map(({ message }) => message)
      .map(createAdviceFormatter(() => 'FLAG'))
      .join('\n'),
  ).toMatch(/line 2: skipped.*allows it.*\n.*line 3: its site.*\n.*line 4: .*expiry/)
  expect(parse(table, { now, type: 'trust' }).networks).toEqual([A])
  expect(parse(table, { now, useColumns: true }).entries).toMatchObject([
    { type: 'trust', site: 'blog', note: '=1+1', expiresAt: '2099-01-01T00:00:00Z' },
    { type: 'block', site: 'blog' },
  ])
})

test('damaged lists give canonical networks or a clear refusal, never a crash', () => {
  const damage = fc.tuple(
    fc.nat(),
    fc.nat(6),
    fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom(...'"\n,;\t#/-[]{}:.0\0')),
  )
  const damaged = fc
    .tuple(fc.constantFrom(...LISTS.map(([, , text]) => text)), fc.array(damage, { maxLength: 4 }))
    .map(([text, edits]) =>
      edits.reduce(
        (now, [at, cut, put]) => now.slice(0, at % text.length) + put + now.slice((at % text.length) + cut),
        text,
      ),
    )
  const input = fc.oneof(
    { weight: 5, arbitrary: damaged },
    { weight: 1, arbitrary: fc.uint8Array().map((bytes) => Buffer.from(bytes)) },
  )
  fc.assert(
    fc.property(input, fc.option(fc.constantFrom(...LIST_FORMATS), { nil: undefined, freq: 2 }), (content, format) => {
      try {
        const { entries, networks } = parse(content, { format })
        expect(networks.map(readNetwork)).toEqual(entries.map((entry) => entry.network))
        expect(new Set(networks).size).toBe(networks.length)
      } catch (error) {
        if (!hasCode(error, 'invalid_input')) throw error
      }
    }),
    { seed: 5, numRuns: 3000 },
  )
})

describe.skipIf(!samples)('public feeds', () => {
  test('each gives the counts in its index', () => {
    const [, ...rows] = readFileSync(join(samples, 'lists/index.tsv'), 'utf8').trim().split('\n')
    expect(rows).toHaveLength(6)
    for (const [file, , , , , entries, invalid, distinct] of rows.map((row) => row.split('\t'))) {
      const { networks, duplicates, rejected } = parse(readFileSync(join(samples, 'lists', file!)))
      expect([networks.length + duplicates, rejected.length, networks.length].join(), file).toBe(
        [entries, invalid, distinct].join(),
      )
    }
  })
})
