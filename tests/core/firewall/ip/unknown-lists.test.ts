// Tests logs, YAML and other sources that were not written as lists of addresses.
import { describe, expect, test } from 'vitest'
import type { AstraError } from '../../../../src/base/errors'
import { parseEntries } from '../../../../src/core/firewall/ip/entry'
import { parseList, type ListOptions } from '../../../../src/core/firewall/ip/parse-list'
import { findSourceError } from '../../../../src/core/firewall/ip/sources'
import { createAdviceFormatter, formatCommandLine } from '../../../../src/present/kit/next-steps'

const NOW = Date.parse('2030-01-01T00:00:00Z')
const A = '192.0.2.1'
const B = '203.0.113.9'
const N = '198.51.100.0/24'
const V6 = '2001:db8::7'
const json = JSON.stringify
const formatAdvice = createAdviceFormatter((step) => formatCommandLine(step, { accountOptions: {}, env: {} }))
type Options = ListOptions & { name?: string }

function parse(content: string, { name = 'list', ...options }: Options = {}) {
  const list = parseList(Buffer.from(content), name, { now: NOW, ...options })
  const warnings = list.diagnostics.map(({ message }) => formatAdvice(message)).join('\n')
  return { ...list, name, warnings, networks: list.entries.map((entry) => entry.network.text) }
}

/** Returns the error and its hints as a user would see them, even when invalid lines may be skipped. */
function refusal(content: string, options?: Options) {
  let error
  try {
    error = findSourceError(parse(content, options), true)
  } catch (thrown) {
    error = thrown as AstraError
  }
  return error ? [error.message, ...error.hint.map(formatAdvice)].join('\n') : 'not refused'
}

const CHROME = 'Mozilla/5.0 (X11; rv:1.9.2.8) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0.0.0 Safari/537.36'
const each = (line: (address: string) => string) => [A, B, A].map(line).join('\n')

describe('a scan', () => {
  test.each([
    [
      'a combined log',
      each((ip) => `${ip} - - [04/Mar/2030:10:00:00 +0000] "GET /?a=1,2 HTTP/1.1" 200 5 "-" "${CHROME}"`),
    ],
    [
      'a log with escaped quotes',
      each((ip) => `${ip} - - [04/Mar/2030:10:00:00] "GET /\\",\\"x HTTP/1.1" 400 5 "a,"b`),
    ],
    [
      'an Apache error log',
      each((ip) => `[Mon Mar 04 10:00:00.1 2030] [core:error] [client ${ip}:51000] AH00126: bad`),
    ],
    ['an nginx error log', each((ip) => `2030/03/04 10:00:00 [error] 7#7: *1 open() failed, client: ${ip}, server: x`)],
    [
      'an IIS log',
      `#Fields: date time c-ip\n${each((ip) => `2030-03-04 10:00:00 ${ip} ${CHROME.replaceAll(' ', '+')}`)}`,
    ],
    [
      'an HAProxy log',
      each((ip) => `Mar  4 10:00:00 lb haproxy[7]: ${ip}:40000 [04/Mar/2030:10:00:00.1] web 0/0/1/2/3 200`),
    ],
    ['auth.log', each((ip) => `Mar  4 10:00:00 gw sshd[7]: Failed password for root from ${ip} port 22 ssh2`)],
    ['a ufw log', each((ip) => `kernel: [UFW BLOCK] IN=eth0 MAC=52:54:00:12:34:56:52:54:00:65:43:21:08:00 SRC=${ip}`)],
    ['a log with levels', each((ip) => `ERROR: too many requests from ${ip}.`)],
    ['tcpdump', `10:00:00.1 IP ${A}.40000 > ${B}.22: Flags [S]`],
    ['a report', `The actor used 192.0.2[.]1 and hxxp://203[.]0[.]113[.]9/24/x, with OID 1.3.6.1.4.1.9.`],
    ['XML', `<?xml version="1.0"?><hosts><address addr="${A}"/><ip>${B}</ip></hosts>`],
    ['JSON with addresses inside messages', json([{ message: `denied\n${A}` }, { message: `ip%3D${B}` }])],
    ['a MISP search', json({ response: { Attribute: [{ value: `${A}|443` }, { value: `a.example|${B}` }] } })],
    [
      'a MISP event with only objects',
      json({ Event: { Object: [{ Attribute: [{ value: A }, { value: `a|${B}` }] }] } }),
    ],
    [
      'STIX',
      json({ type: 'bundle', objects: [{ pattern: `[ipv4-addr:value = '${A}' OR ipv4-addr:value IN ('${B}/32')]` }] }),
    ],
    ['Chinese prose', '攻击来自１９２．０．２．１和203。0。113。9。'],
  ])('is suggested for %s, and reads it', (_, content) => {
    expect(refusal(content)).toMatch(/has 2 addresses[^]*--input-format scan/)
    expect(parse(content, { format: 'scan' })).toMatchObject({ networks: [A, B], rejected: [] })
  })

  test.each([
    [`to [${V6}]:443, from client:2001:db8::8: refused, ::ffff:${A}`, [V6, '2001:db8::8', A]],
    [`"value":"198.51.100.0\\/24" and 2001:db8::/32`, [N, '2001:db8::/32']],
    [`inet ${B}/24 http://198.51.100.0/24`, [B, '198.51.100.0']],
    [`Deny tcp src outside:${A}/51000 dst inside:203.0.113.128/25`, [A, '203.0.113.128']],
    [`GET /ban/${A} by host/${B}:80 src_192.0.2.2`, [A, B, '192.0.2.2']],
    ['2030:10:00:00 dead::beef face::add 999.1.1.1 v1.2.3.4 "version": "1.2.3.4" 9.113.0.203.in-addr.arpa', []],
  ])('of %s gives %j', (content, networks) => expect(parse(content, { format: 'scan' }).networks).toEqual(networks))

  test('is suggested when only a few lines are readable by chance', () => {
    const error = findSourceError(parse(`${each((ip) => `GET / from ${ip}`)}\n${A}`), false)
    expect(error?.hint.map(formatAdvice).join('\n')).toMatch(/has 2 addresses in all[^]*--input-format scan/)
  })

  test('reports what it leaves out', () => {
    expect(parse(`${A} Chrome/120.0.0.0`, { format: 'scan' }).warnings).toMatch(/look like versions.*120\.0\.0\.0/)
  })

  test.each([
    ['a list of allowed addresses', `allow ${A};\nallow ${B};`],
    ['expired rows', `ip,expires\n${A},2020-01-01`],
    ['rows with an ambiguous expiry', `ip,expires\n${A},03/04/2031`],
    ['a list that has only comments left', `# removed ${A}\n`],
  ])('is not suggested for %s', (_, content) => {
    expect(refusal(content)).toMatch(/holds no IP address to use/)
    expect(refusal(content)).not.toContain('scan')
  })

  test('is refused, and not suggested, for trust', () => {
    expect(refusal(`seen from ${A}`, { type: 'trust' })).toMatch(/^list has 1 address(?![^]*scan)/)
    expect(refusal(A, { type: 'trust', format: 'scan' })).toMatch(/cannot be scanned for addresses to trust/)
  })
})

describe('YAML', () => {
  test.each([
    ['a bare list', `- ${A}\n- '${N}' # was ${B}`],
    ['a list without indentation', `---\nblocklist:\n- ${A}\n- ${N}\n...`],
    ['a flow list', `ips: [${A}, "${N}"]`],
    ['a flow list over several lines', `bad: [\n  ${A},\n  ${N}\n]`],
    [
      'nested keys',
      `http:\n  middlewares:\n    deny:\n      plugin:\n        ipDenyList:\n          - ${A}\n          - ${N}`,
    ],
    ['addresses as keys', `${A}:\n  reason: scraper\n${N}:\n  reason: probe`],
    ['records', `rules:\n  - {ip: ${A}, action: deny}\n  - {ip: ${B}, action: allow}\n  - ip: ${N}\n    expires: ~`],
    ['a disabled record', `- ip: ${A}\n- ip: ${B}\n  enabled: false\n- ip: ${N}`],
    ['anchors and merge keys', `- &ban {ip: ${A}, action: block}\n- <<: *ban\n  ip: ${N}`],
    ['several documents', `%YAML 1.2\n---\nspec:\n  nets: [${A}]\n---\n# nothing\n---\nspec:\n  nets: [${N}]\n`],
    [
      'CloudFormation tags',
      `Resources:\n  Set:\n    Properties:\n      Name: !Ref Name\n      Addresses:\n        - ${A}/32\n        - ${N}`,
    ],
    ['a key that ends like a daemon', `sshd:\n  - ${A}\n  - ${N}`],
  ])('with %s is read by its structure', (_, content) => {
    for (const text of [content, `\ufeff${content.replaceAll('\n', '\r\n')}`])
      expect(parse(text)).toMatchObject({ format: 'yaml', networks: [A, N], rejected: [] })
  })

  test('keeps notes and expiries as they are written', () => {
    expect(parse(`- ip: ${V6}\n  note: 007\n  expires: 2031-11-25`).entries).toMatchObject([
      { note: '007', expiresAt: '2031-11-25T00:00:00Z' },
    ])
  })

  test('never blocks an allow list, and never merges lists by default', () => {
    expect(parse(`whitelist:\n  reason: office\n  ip:\n    - ${A}`).networks).toEqual([])
    const two = `hooks:\n  - ${A}\nweb:\n  - ${B}`
    expect(refusal(two)).toMatch(/ambiguous[^]*--column hooks/)
    expect(parse(two, { column: 'web' }).networks).toEqual([B])
  })

  test('that is invalid or too large is refused with the cause', () => {
    expect(refusal(`---\na:\n  - ${A}\n---\nb:\n  - "${B}`)).toMatch(/not valid YAML \(line 6\)/)
    expect(refusal(`a:\n\t- ${A}`)).toMatch(/not valid YAML[^]*spaces, not tabs/)
    expect(refusal(`a: &a\n  - ${A}\n  - *a`)).toMatch(/aliases .* expand past the limit/)
    expect(refusal(`- ${A}\n`.repeat(400_000))).toMatch(/limit of 4 MiB of YAML/)
  })

  test.each([
    ['hosts', `ALL: ${A}\nsshd: ${B}`],
    ['plain', `Blocked:\n  ${A}\n  ${B}`],
    ['plain', `  ${A}\n  ${B}`],
    ['plain', `2001:db8::\n  ${A}`],
  ])('is not detected in place of %s: %j', (format, content) => expect(parse(content).format).toBe(format))
})

test.each([
  ['nginx', '"~*crawler" 1;\n', `deny ${A};\ndeny ${N};`],
  ['nginx', 'rewrite ^/a /b;\n', `geo $banned {\n default 0;\n ${A} 1;\n ${N} 1;\n}`],
  ['apache', 'RewriteRule ^a$ /b [L]\n', `Deny from ${A}\nRequire not ip ${N}`],
  ['iptables', 'modprobe x\n', `iptables -A INPUT -s ${A} -j DROP\niptables -A INPUT -s ${N} -j DROP`],
  ['nftables', 'include "a.nft"\n', `set banned {\n elements = { ${A},\n ${N} }\n}`],
  [
    'mikrotik',
    '/system note set note=a\n',
    `/ip firewall address-list\nadd address=${A} list=ban\nadd address=${N} list=ban`,
  ],
  ['csv', 'A long preamble\n', `ip;reason\n${A};a\n${N};b`],
])('%s is detected after 2,500 lines of %j', (format, filler, rules) => {
  expect(parse(filler.repeat(2500) + rules)).toMatchObject({ format, networks: [A, N], rejected: [] })
})

test('notes that start late make a table, as they do in a short list', () => {
  expect(parse(`${A}\n`.repeat(2500) + `${B},scraper`)).toMatchObject({ networks: [A, B], rejected: [] })
})

describe('a column of pass and block', () => {
  test.each([
    ['no header', `1,block,in,${A}\n2,pass,in,${B}`],
    ['spaces between the columns', `${A}   block\n${B}   pass`],
    ['the action first, and spaces', `block ${A}\npass ${B}`],
    ['a dash before the action', `${A} - block\n${B} - pass`],
    ['upper case and tabs', `1\tDROP\t${A}\n2\tPASS\t${B}`],
    ['an unfamiliar heading beside a type', `type,act,ip\ntraffic,blocked,${A}\ntraffic,passed,${B}`],
    ['a status heading', `ip,status\n${A},block\n${B},pass`],
    ['a first pass after the sampled rows', `1,block,${A}\n`.repeat(1200) + `2,pass,${B}`],
    ['a first block after the sampled rows', `2,pass,${B}\n`.repeat(1200) + `1,block,${A}`],
    ['mostly unknown actions', `1,rdr,${A}\n2,rdr,${A}\n3,pass,${B}`],
    ['a spreadsheet error in the first cell', `#REF!,block,${A}\n2,pass,${B}`],
    ['JSON lines', `${json({ src: B, act: 'pass' })}\n${json({ src: A, act: 'block' })}`],
    ['YAML', `- {ip: ${A}, result: drop}\n- {ip: ${B}, result: accept}`],
  ])('is the action, with %s', (_, content) => {
    expect(parse(content).networks).toEqual([A])
    expect(parse(content, { type: 'trust' }).networks).toEqual([B])
  })

  test.each([
    `ip,spf\n${A},pass\n${B},fail`,
    `ip,action,dkim\n${A},block,pass\n${B},block,pass`,
    `ip,note\n${A},pass\n${B},block`,
  ])('is not seen in %j', (content) => expect(parse(content).networks).toEqual([A, B]))
})

test.each([
  [{ duration: 1_900_000_000 }, undefined],
  [{ duration: '3600' }, undefined],
  [{ duration: 1.9e-7 }, undefined],
  [{ duration: 0 }, undefined],
  [{ duration: '12.5ms' }, undefined],
  [{ duration: '850µs' }, undefined],
  [{ duration: '1.9s', method: 'GET' }, undefined],
  [{ duration_seconds: 2, uri: '/' }, undefined],
  [{ timeout: 1_900_000_000 }, undefined],
  [{ lifetime: 1_900_000_000 }, undefined],
  [{ duration: '45s' }, '2030-01-01T00:00:45Z'],
  [{ duration: '４h', path: '/login' }, '2030-01-01T04:00:00Z'],
  [{ duration_seconds: 3600 }, '2030-01-01T01:00:00Z'],
  [{ expires: 1_900_000_000 }, '2030-03-17T17:46:40Z'],
])('the record %j has the expiry %s', (fields, expiresAt) => {
  const { entries, warnings } = parse(json([{ ip: A, ...fields }]))
  expect(entries).toEqual([expect.objectContaining({ expiresAt })])
  expect(warnings).toMatch(expiresAt ? /^$/ : /looks like an expiry, and was not used/)
})

test('a ban duration without a unit is rejected, so that a temporary ban does not become permanent', () => {
  expect(parse(`ip,ban duration\n${A},3600`).rejected).toMatchObject([
    { reason: expect.stringContaining('bare number') },
  ])
})

describe('full-width text', () => {
  test.each([
    '１９２．０．２．１\u3000１９８．５１．１００．０／２４',
    '192。0。2。1、198.51.100.0－198.51.100.255',
    'deny １９２.０.２.１;\ndeny 198.51.100.0／24;',
    `＃\u3000一覧\n１９２．０．２．１\u3000＃\u3000攻撃\n${N}`,
    `ＩＰ，理由\n１９２．０．２．１，攻撃\n${N}，調査`,
    `１９２．０．２．１，攻撃\n${N}，調査`,
    `１９２．０．２．１，${N}`,
    json(['１９２．０．２．１：８０', N]),
    `- １９２．０．２．１\n- ${N}`,
  ])('is folded in %j', (content) => expect(parse(content)).toMatchObject({ networks: [A, N], rejected: [] }))

  test('is folded in typed addresses, but not in notes', () => {
    expect(parseEntries(['２００１：ｄｂ８：：７，192.0.2.1']).map(({ text }) => text)).toEqual([V6, A])
    const note = '扫描，１２３次：ＡＢＣ。'
    expect(parse(`ip,note\n１９２．０．２．１,${note}`).entries).toMatchObject([{ network: { text: A }, note }])
  })
})
