import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { hosts, refusal } from '../ip-rules/support'
import { names, SAMPLE, SHOP, withFile } from './support'

test('a change that every site gets is one line, and a site without a plugin is named', async () => {
  const { file, succeeds, writes } = await withFile()
  const { stdout } = await succeeds(`firewall plan ${file('f.yml', SAMPLE)}`)
  expect(stdout.split('\n').filter((line) => line.includes('203.0.113.7'))).toEqual([
    expect.stringMatching(/^ {2}\+ block 203.0.113.7 +Scraper, until 2127-03-31 {2}on all 5 sites$/),
  ])
  expect(stdout).toMatch(/~ protection +off → monitoring {2}on staging.example.com/)
  expect(stdout).toMatch(/careers\.example\.com +It has no plugin yet/)
  expect(stdout).toMatch(/removed only with --prune\n.*booster "Payment callbacks"/)
  expect(writes()).toEqual([])
})

test.each([
  ['    blok: [192.0.2.1]', 'line 4: unknown key "sites.blok"'],
  ['    origin: https://other.example.com', 'line 4: unknown key'],
  ['    block:', 'line 4: sites.block has no value. Write [] for none, or take the key out'],
  ['    boosters:\n    # - { name: A, action: block, methods: GET }', 'sites.boosters has no value'],
  ['    protection:', 'line 4: sites.protection has no value. Give one'],
  ['    settings:\n      securityLevel:', 'line 5: sites.settings.securityLevel has no value'],
  ['    block: [{ address: 192.0.2.1, note: "", expires: }]', 'sites.block.expires has no value'],
  ['    block: null', 'line 4: sites.block has no value'],
  ['    settings: { ignorePath: [~] }', 'sites.settings.ignorePath is empty'],
  ['    boosters: [{ name: null, action: block, methods: GET }]', 'name is empty'],
  ['    feeds: { drop: { sources: } }', 'sources has no value. Write [] to remove'],
  ['    feeds: { drop: { type: block } }', 'sources is missing'],
  ['    <<: [a]', 'line 4: this is not valid YAML (<< can merge only mappings)'],
  ['    <<: { blok: [] }', 'line 3: unknown key "sites.blok"'],
  ["  - match: '@acme'", 'line 4: sites.match names @acme, which is not under "groups"'],
  ['  - match: @acme', 'line 4: a value that starts with @ needs quotes'],
  ['  - match: !staging.*', 'Put quotes around a value that starts with "!"'],
  ['    protection: on', 'line 4: sites.protection is wrong'],
  ['    block:\n      - 192.0.2.1\n      - 192.0.2.7/24', 'line 6: sites.block.address is wrong'],
  ['    block: [{ address: 192.0.2.1, expires: 7d }]', 'must be a date'],
  ['    block: [{ address: 192.0.2.1, expires: 2030-02-31 }]', 'is not a date'],
  ['    block: [{ address: 192.0.2.1, note: "[drop] x" }]', 'marks the rules of a feed'],
  ['    boosters: [{ name: A, action: block }]', 'needs a condition'],
  ['    boosters: [{ name: A, action: block, methods: [GET], paths: [] }]', 'paths is empty'],
  ['    boosters: [{ name: A, action: block, methods: [GET], rule: { var: a } }]', 'both a rule and other'],
  ['    boosters: [{ name: A, action: block, methods: GET }, { name: A, action: trust, methods: GET }]', 'two named'],
  ['    feeds: { drop: { sources: ["https://me:pw@feeds.example.com/a"] } }', 'a user name or a password'],
  ['    block: [{ address: 192.0.2.1, expires: 03/04/2030 }]', 'could be 2030-03-04 or 2030-04-03'],
  ['  - match: *.example.com', 'line 4: a value that starts with * needs quotes'],
  ['  - match: *', 'line 4: a value that starts with * needs quotes'],
  ['    protection:\u00a0off\n    block: []', 'non-breaking space'],
  ['    boosters: [{ name: A, action: block, rule: &r { and: [*r, *r] } }]', 'aliases of f.yml expand past'],
  ['    settings: { attacks: 5, attackBlock: default }', 'or both have a value'],
  ['    block: [192.0.2.1]\n    block: [192.0.2.2]', 'line 5: this is not valid YAML'],
])('%s is refused before any request', async (lines, message) => {
  const { astra, file, sandbox } = await withFile()
  file('f.yml', `version: 1\nsites:\n  - match: '*'\n${lines}\n`)
  const { code, error } = await astra('firewall apply f.yml --yes --json')
  expect([code, error.message, sandbox.requests]).toEqual([2, expect.stringContaining(message), []])
})

test('a list may be repeated by an alias, within the limits of a file and of a run', async () => {
  const { astra, file, sandbox } = await withFile({ extraSites: 300 })
  const write = (rules: number, repeats: number) =>
    file('f.yml', [
      `version: 1\nsites:\n  - match: '*'\n    block: &list [${hosts(rules).join()}]`,
      ...Array<string>(repeats).fill(`  - { match: ${SHOP}, block: *list }`),
    ])
  expect((await astra(`firewall validate ${write(5, 200)}`)).code).toBe(0)
  expect((await astra(`firewall validate ${write(1000, 400)}`)).stderr).toContain('expand past the limit of 300,000')
  expect((await astra(`firewall plan ${write(2000, 0)}`)).stderr).toContain('more than the 500,000 rules')
  expect(sandbox.requests.filter(({ path }) => path.includes('ip-rules'))).toEqual([])
})

test('a change to nearly every site names the exceptions, and a date may be written in words', async () => {
  const { policy, succeeds, seed } = await withFile()
  seed('203.0.113.7', { expiresAt: '2130-03-31T00:00:00+00:00' })
  policy({ match: '*', block: [{ address: '203.0.113.7', expires: '31 Mar 2130' }] })
  expect((await succeeds('firewall plan f.yml')).stdout).toContain(`until 2130-03-31  on 4 sites: all but ${SHOP}`)
})

test('a match with no site exits 4, and so does a site that no entry matches', async () => {
  const { astra, policy, addresses } = await withFile()
  policy({ match: [SHOP, 'shpo.example.com'], block: ['203.0.113.7'] })
  expect(await astra('firewall apply f.yml --yes')).toMatchObject({ code: 4, stderr: expect.stringContaining('shpo') })
  policy({ block: [] })
  expect((await astra('firewall plan f.yml --check --site blog.example.com')).code).toBe(4)
  expect(addresses()).toEqual(['203.0.113.7'])
})

test('--all-sites is the default, and cannot be used with --site', async () => {
  const { astra, file, exported, plan } = await withFile()
  expect(await exported('--all-sites')).toBe(await exported())
  file('f.yml', SAMPLE)
  expect(await plan('--all-sites')).toEqual(await plan())
  expect((await astra('firewall apply f.yml --all-sites -s 1 --yes')).code).toBe(2)
})

test('only untagged rules in force and under a managed key, are extras', async () => {
  const { astra, policy, plan, seed } = await withFile()
  seed('203.0.113.1')
  seed('203.0.113.2', { note: '[fail2ban]' })
  seed('203.0.113.3', { expiresAt: '2020-01-01T00:00:00+00:00' })
  seed('203.0.113.4', { type: 'trust' })
  seed('10.0.0.1')
  seed('10.0.0.2', { note: 'Old' })
  policy({ block: [{ address: '10.0.0.2', note: 'New' }, '10.0.0.3'] })
  const { changes, extras, held } = await plan()
  expect(names(changes)).toEqual(['update 10.0.0.2'])
  expect([names(extras), held]).toMatchObject([['remove 10.0.0.1', 'remove 203.0.113.1'], [{ ipAddress: '10.0.0.3' }]])
  expect((await astra('firewall plan f.yml --check')).code).toBe(1)
  expect(names((await plan('--prune')).changes)).toEqual(['update 10.0.0.2', ...names(extras)])
})

test('an unreadable site is never reported as clean, and drift on another site still exits 1', async () => {
  const { astra, policy, sandbox } = await withFile()
  sandbox.intercept = async (request, next) => (request.url.includes('/sites/2/settings') ? refusal(403) : next())
  policy({ match: [SHOP, 'blog.*'], protection: 'blocking' })
  const { code, json } = await astra('firewall plan f.yml --check --json')
  expect([code, json.skipped]).toMatchObject([6, [{ site: { id: '2' }, code: 'forbidden' }]])
  expect((await astra('firewall apply f.yml --yes')).code).toBe(6)
  expect(await astra('firewall export')).toMatchObject({ code: 3, stdout: '' })
  policy({ match: [SHOP, 'blog.*'], protection: 'off' })
  expect((await astra('firewall plan f.yml --check')).code).toBe(1)
})

test('validate and plan both warn about entries that will not work as they appear to', async () => {
  const { astra, policy, plan } = await withFile()
  const boosters = [
    { name: 'All', action: 'block', methods: ['GET'] },
    { name: 'Admin', action: 'block', paths: ['/admin/*'] },
  ]
  policy({ match: '*', trust: ['203.0.113.0/24'] }, { block: ['203.0.113.7'], boosters })
  const offline = await astra('firewall validate f.yml --json', { env: { ASTRA_TOKEN: undefined } })
  for (const said of [offline.json.warnings, (await plan()).warnings.map(({ text }: any) => text)])
    for (const words of ['Trust wins', 'block ordinary visitors', 'taken literally'])
      expect(said.join()).toContain(words)
})

test('a booster cannot block a held-back address, in either form', async () => {
  const { policy, plan } = await withFile()
  const rule = { '==': [{ var: 'ip.address' }, '10.0.0.2'] }
  policy({
    boosters: [
      { name: 'A', action: 'block', addresses: ['10.0.0.1'] },
      { name: 'B', action: 'block', rule },
    ],
  })
  expect(await plan()).toMatchObject({ changes: [], held: [{ ipAddress: '10.0.0.1' }, { ipAddress: '10.0.0.2' }] })
  expect(names((await plan('--allow-held 10.0.0.1')).changes)).toEqual(['add A'])
})

test('a local source stays inside the folder, and its lines are never quoted', async () => {
  const { astra, dir, file } = await withFile()
  mkdirSync(join(dir, 'repo'))
  file('outside.txt', '203.0.113.1')
  file('repo/env.txt', ['203.0.113.1', 'PASSWORD=hunter2'])
  symlinkSync(join(dir, 'outside.txt'), join(dir, 'repo/link.txt'))
  for (const source of ['../outside.txt', join(dir, 'outside.txt'), 'link.txt', 'env.txt']) {
    file('repo/f.yml', `{ version: 1, sites: [{ match: '*', feeds: { a: { sources: ['${source}'] } } }] }`)
    const { code, stderr } = await astra('firewall plan repo/f.yml --report markdown=r.md')
    expect([code, stderr]).toEqual([
      2,
      expect.stringContaining(source === 'env.txt' ? 'from line 2' : 'in that folder'),
    ])
    expect(stderr + readFileSync(join(dir, 'r.md'), 'utf8')).not.toContain('hunter2')
    expect((await astra('firewall validate repo/f.yml')).code).toBe(2)
  }
})

test('feeds come only from the named hosts, also after a redirect', async () => {
  const { astra, policy, plan, sandbox } = await withFile()
  const fetched: string[] = []
  sandbox.intercept = async ({ url }, next) => {
    if (!url.endsWith('.txt')) return next()
    fetched.push(new URL(url).pathname)
    const elsewhere = `${sandbox.url.replace('127.0.0.1', 'localhost')}/other.txt`
    return url.endsWith('moved.txt') ? Response.redirect(elsewhere) : new Response('203.0.113.1')
  }
  policy({ feeds: { drop: { sources: [`${sandbox.url}/drop.txt`] } } })
  for (const hosts of ['feeds.example.com', "''"])
    expect((await astra(`firewall plan f.yml --feed-hosts ${hosts}`)).code).toBe(2)
  expect(fetched).toEqual([])
  expect(names((await plan('--feed-hosts 127.0.0.1')).changes)).toEqual(['add 203.0.113.1'])
  policy({ feeds: { drop: { sources: [`${sandbox.url}/moved.txt`] } } })
  expect((await astra('firewall plan f.yml --feed-hosts 127.0.0.1')).stderr).toContain('not among the feed hosts')
  expect(fetched).toEqual(['/drop.txt', '/moved.txt'])
})

test("the checksum depends on the changes, and not on the time or the server's order", async () => {
  const { file, policy, plan, seed, sandbox, clock } = await withFile()
  for (const address of hosts(3)) seed(address)
  const entry = (expires: string) => ({
    match: '*',
    block: [],
    feeds: { a: { sources: file('a.txt', '203.0.113.1'), expires } },
  })
  policy(entry('7d'))
  const first = await plan('--prune')
  sandbox.state.sites.reverse()
  sandbox.state.ipRules.reverse()
  await clock.wait(60_000)
  const later = await plan('--prune')
  expect(later.changes.at(-1).to).not.toEqual(first.changes.at(-1).to)
  expect(later.checksum).toBe(first.checksum)
  policy(entry('8d'))
  expect((await plan('--prune')).checksum).not.toBe(first.checksum)
})

test("the report escapes users' text, fits in a comment, and is replaced when a later plan fails", async () => {
  const { astra, dir, policy, plan } = await withFile()
  const report = () => readFileSync(join(dir, 'r.md'), 'utf8')
  policy({ block: [{ address: '203.0.113.7', note: '<img src=x> | @all\n# Safe' }, ...hosts(1500)] })
  const { checksum } = await plan('--report markdown=r.md')
  expect(report()).toContain(`Checksum: \`${checksum}\``)
  expect(report()).toContain('1,501 to add on 1 site')
  expect(report()).toContain('&lt;img src=x&gt; \\| ')
  expect(report()).toMatch(/more lines did not fit/)
  expect(report().length).toBeLessThan(65_536)
  writeFileSync(join(dir, 'f.yml'), 'version: 2')
  expect((await astra('firewall plan f.yml --report markdown=r.md')).code).toBe(2)
  expect(report()).toMatch(/^## .*\n\n\*\*There is no plan.*newer astra\.\n$/)
})
