import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { layout } from '../../src/present/kit/layout'
import { richText } from '../../src/present/kit/rich-text'
import { parseFilter, unknownField, withField } from '../../src/tui/widgets/filter'
import { openUi } from '../support/ui'

type Ui = Awaited<ReturnType<typeof openUi>>
const ISSUES = '/vapt/1/vulnerabilities'
const issue = (ui: Ui, id: string) => ui.sandbox.state.issues.find((row) => row.id === id)!
const ids = (ui: Ui) => [...ui.screen().matchAll(/^│ [▸ ][● ] (\d+) /gm)].map(([, id]) => id)
const shows = (ui: Ui, wanted: string) => expect.poll(() => ids(ui).sort().join(' ')).toBe(wanted)

async function filter(ui: Ui, text: string) {
  await ui.press('/', 'ctrl-u')
  await ui.paste(text)
  await ui.press('enter')
}

async function resolve(ui: Ui, as: string, comment?: string) {
  await ui.press('r')
  await ui.choose(as)
  if (comment) await ui.paste(comment)
  await ui.press('ctrl-s')
}

describe('the list of issues', () => {
  test('has the open ones first, worst first, and keeps the id at any width', async () => {
    const ui = await openUi(ISSUES, { size: [80, 24] })
    await ui.see(/Issues · 13 · all that stands[^]*ASSIGNEE[^]*Team Member/)
    expect(
      ids(ui)
        .map((id) => issue(ui, id).severity)
        .slice(0, 4),
    ).toEqual(['critical', 'critical', 'high', 'high'])
    expect(ids(ui).slice(-4).sort()).toEqual(['45', '46', '50', '52'])
    await ui.resize(50, 14)
    await ui.see(/▸ +4\d +critical/)
  })

  test('takes in every audit that stands, until the switcher narrows it', async () => {
    const ui = await openUi(ISSUES, { before: (world) => (issue(world as Ui, '41').audit = '18') })
    await ui.see(/All that stands ▾[^]*41 +critical/)
    await ui.press('a')
    await ui.see('▸ All that stands')
    await ui.choose('Annual pentest')
    await ui.see('Issues · 12 · only Annual')
    await ui.press('a')
    await ui.see('▸ Annual pentest')
    await ui.choose('All that stands')
    await ui.see('Issues · 13')
    await ui.press('1')
    await ui.see(/critical +2 [^]*41 +critical/)
  })

  test('spans projects, without the audits that have been replaced', async () => {
    const ui = await openUi('/vapt/my-projects', { size: [99, 40] })
    await ui.see('Projects · 5')
    await ui.press('I')
    await ui.see(/All issues · \d+[^]*Storefront[^]*Mobile API/)
    expect(ids(ui)).not.toContain('33')
    await filter(ui, 'project:mobile status:open')
    await ui.see(/2 of 21 · \/project/)
    await shows(ui, '37 38')
    await ui.press('enter')
    await ui.see(/Mobile API ▾[^]*Issue 37/)
  })

  test("shows an analyst's draft to analysts", async () => {
    const ui = await openUi('/vapt/3/vulnerabilities', { as: 'analyst', size: [80, 24] })
    await ui.see(/56 .*Draft/)
  })
})

describe('the filter', () => {
  test('takes fields, lists, quotes and exclusions, and leaves other colons alone', () => {
    const read = (text: string) =>
      parseFilter(text, ['status']).map(({ field, values, excludes }) => [field, values, excludes])
    expect(read('-Status:open,"in review" "a b" 2001:db8::1 status: -')).toEqual([
      ['status', ['open', 'in review'], true],
      [undefined, ['a b'], false],
      [undefined, ['2001:db8::1'], false],
    ])
    expect(unknownField(parseFilter('fe80::1 face::1 https://x -stats:open', []))).toBe('stats')
    expect(withField('a -status:b "c d"', 'status', 'open')).toBe('a "c d" status:open')
  })

  test('finds rows by any field, and names one that there is not', async () => {
    const ui = await openUi(ISSUES)
    await ui.see('Issues · 13')
    for (const [text, rows] of [
      ['status:solved', '45 46 52'],
      ['severity:critical,high status:open -sql', '42 43 44'],
      ['-assignee:none', '44 48'],
      ['status:false', '49'],
      ['id:4', ''],
      ['43', '43'],
      ['member', '44 48'],
      ['solved critical', '46'],
    ]) {
      await filter(ui, text)
      await shows(ui, rows)
    }
    await filter(ui, 'member')
    await ui.press('Y')
    await ui.see('Copied without member')
    await filter(ui, 'owner:me')
    await ui.see('No field "owner"')
  })

  test('that was typed last is the one kept, even on leaving at once', async () => {
    const ui = await openUi(ISSUES)
    await ui.see('Issues · 13')
    for (const text of ['a', 'b', 'c', 'd', 'last']) await filter(ui, text)
    await ui.ctx.close()
    expect(readFileSync(join(ui.configDir, 'config.json'), 'utf8')).toContain('"filter": "last"')
  })

  test('that excludes a status is copied as a command with the same rows', async () => {
    const ui = await openUi(ISSUES)
    await ui.see('Issues · 13')
    await filter(ui, 'severity:critical,high -status:solved')
    await shows(ui, '41 42 43 44')
    await ui.press('Y')
    await expect.poll(() => ui.copied).toHaveLength(1)
    expect(ui.screen()).not.toContain('Copied without')
    expect((await ui.astra(ui.copied[0].replace('astra ', ''))).rows.map(([id]) => id)).toEqual(ids(ui))
  })

  test('is remembered with its sort, and Y says what the command cannot express', async () => {
    const ui = await openUi(ISSUES)
    await ui.see('Issues · 13')
    await filter(ui, 'severity:critical,high -sql')
    await ui.press('S')
    await ui.choose('ID')
    await ui.press('S')
    await ui.see(/▸ ID/)
    await ui.press('enter', 'Y')
    await ui.see('Copied without -sql sort:id ↓')
    await expect.poll(() => ui.ctx.profile.here.lists?.[ISSUES].sort).toEqual({ by: 'id', descending: true })
    const again = await openUi(ISSUES, { world: ui })
    await again.see('/severity:critical,high -sql')
    expect(ids(ui)).toEqual(ids(ui).sort().reverse())
    await expect.poll(() => ids(again)).toEqual(ids(ui))
  })

  test('is saved as a view that : opens, and views of the first format open too', async () => {
    const ui = await openUi('/waf/my-websites', {
      before({ env, sandbox }) {
        const sample = readFileSync(join(import.meta.dirname, '../fixtures/views/config.json'), 'utf8')
        mkdirSync(env.ASTRA_CONFIG_DIR!, { recursive: true })
        writeFileSync(join(env.ASTRA_CONFIG_DIR!, 'config.json'), sample.replace('http://127.0.0.1:4680', sandbox.url))
      },
    })
    await ui.see('of 6 · /shop')
    await ui.press(':')
    await ui.choose('save-view')
    await ui.paste('tills')
    await ui.press('enter')
    await ui.see(':tills opens it')
    await ui.press('esc', ':')
    await ui.choose('fires')
    await expect.poll(() => ids(ui)).toEqual(['41', '46', '42'])
    await ui.press(':')
    await ui.choose('tills')
    await ui.see('of 6 · /shop')
    await ui.press(':')
    await ui.choose('delete-view')
    await ui.choose('fires')
    await expect.poll(() => ui.ctx.profile.here.views?.map(({ name }) => name)).toEqual(['tills'])
  })
})

test(': finds sites, projects and issues by id or name, and tabs by their titles', async () => {
  const ui = await openUi(ISSUES)
  await ui.see('Issues · 13')
  for (const [text, choice, page] of [
    ['35', /▸ .*issue 35/, 'Issue 35'],
    ['sql inj', /▸ SQL injection/, 'Issue 41'],
    ['partner p', /▸ Partner Portal/, /Partner Portal ▾[^]*Security score/],
    ['Settings', /▸ project-settings/, /\[6:Settings/],
    ['shop.example', /▸ shop\.example\.com/, /shop\.example\.com ▾[^]*Attacks/],
  ] as const) {
    await ui.press(':')
    await ui.paste(text)
    await ui.see(choice)
    await ui.press('enter')
    await ui.see(page)
  }
})

describe('inside an issue', () => {
  test('next and previous follow the list, and the text can be searched', async () => {
    const ui = await openUi(ISSUES, { size: [80, 24] })
    await ui.see('Issues · 13')
    const [first, second] = ids(ui)
    await ui.press('enter', ']')
    await ui.see(`Issue ${second}`)
    await ui.press('[', '[')
    await ui.see(new RegExp(`Issue ${first}[^]*first of the list`))
    await ui.see('comment')
    await filter(ui, 'suggested FIXES')
    await ui.see(/match 1 of 1[^]*Suggested fixes/)
    await ui.press('esc', 'esc')
    await ui.see('Issues · 13')
    await ui.press('enter')
    await ui.see(`Issue ${first}`)
    await ui.press('3')
    await ui.see('Issues · 13 · all that stands')
  })

  test('its link, its proof of concept and all of it can be copied', async () => {
    const code = `curl '${'x'.repeat(200)}'\n\t-d a`
    const ui = await openUi(`${ISSUES}/41`, {
      before: (world) => (issue(world as Ui, '41').proofOfConcept = `\`\`\`sh\n${code}\x1b[201~\n\`\`\``),
    })
    await ui.see('2 comments')
    await expect.poll(async () => (await ui.press('M'), ui.copied.length)).toBe(1)
    await ui.press('l', 'X')
    const [markdown, link, proof] = ui.copied
    expect(link).toMatch(/^http.*\/vapt\/1\/vulnerabilities\/41\?audit=16$/)
    expect([proof.startsWith(code), proof.includes('\x1b'), proof.includes('`')]).toEqual([true, false, false])
    expect(markdown).toMatch(/^# SQL injection[^]*## Proof of concept[^]*## Findings[^]*Please fix this one first/i)
  })

  test('a Markdown table is drawn as one, and loses nothing', () => {
    const drawn = (source: string, width: number) =>
      layout(richText(source), width).map((line) =>
        line
          .map(({ text }) => text)
          .join('')
          .trimEnd(),
      )
    const table = '| Name | Value |\n|---|---|\n| `q` | one two three four |'
    expect(drawn(table, 18)).toEqual(['Name  Value', '────  ────────────', 'q     one two', '      three four'])
    expect(drawn(`${table}\n| id | a | whoami |`, 80).at(-1)).toBe('| id | a | whoami |')
  })
})

describe('u', () => {
  test('takes a bulk change back, by way of Unsolved where it must, and leaves what has changed since', async () => {
    const ui = await openUi(ISSUES)
    await ui.see('Issues · 13')
    await filter(ui, 'id:41,43,44')
    await ui.press('*')
    await resolve(ui, 'Accept Risk', 'Internal')
    await ui.see('Accept Risk: 3 issues?')
    await ui.press('y')
    await ui.see('3 issues: now Accept Risk')
    issue(ui, '43').status = 'solved'
    await ui.press('u')
    await ui.see(/Issue 43 stays Solved: it has been changed since[^]*Undo the status change of 2 issues\?/)
    await ui.press('y')
    await ui.see('2 issues: back as before')
    expect(['41', '43', '44'].map((id) => issue(ui, id).status)).toEqual(['unsolved', 'solved', 'under_review'])
    await ui.press('u')
    await ui.see('no change of status to undo')
  })

  test('says that a published draft cannot go back', async () => {
    const ui = await openUi('/vapt/3/vulnerabilities/56', { as: 'analyst' })
    await ui.see('Description')
    await ui.press('P')
    await ui.see('Publish 1 issue')
    await ui.press('y')
    await ui.see(': published')
    await ui.press('u')
    await ui.see('nothing leads back to Draft')
  })
})

describe('marks', () => {
  test('set a mode on several sites, from a picker that starts on the mode in force', async () => {
    const ui = await openUi('/waf/my-websites')
    await ui.see('Sites · 6')
    await filter(ui, 'id:1,2')
    await ui.press('m')
    await ui.see(/▸ \w+ .* now/)
    await ui.press('esc', '*', 'm')
    await ui.see('Protection of 2 sites')
    await ui.choose('Off')
    await ui.see('off on 2 sites?')
    await ui.press('y')
    await ui.gone('marked')
    for (const site of ['1', '2'])
      expect((await ui.astra(`protection status --site ${site}`)).stdout).toMatch(/\boff\b/i)
  })

  test.each([
    ['assign', ['A'], 1],
    ['balance', ['B'], 2],
  ])('%s several audits', async (how, keys, people) => {
    const ui = await openUi('/gc', {
      as: 'analyst',
      before({ sandbox: { state } }) {
        const portal = state.audits.find(({ id }) => id === '17')!
        state.audits.push({ ...portal, id: '90' }, { ...portal, id: '91' })
        state.auditAuditors.length = 0
      },
    })
    await ui.see('Portal pentest')
    await filter(ui, 'id:17,90')
    await ui.press('*', ...keys)
    if (how === 'assign') await ui.see('Analyst Beta').then(() => ui.choose('Analyst Beta'))
    await ui.see('Make 2 assignments?')
    await ui.press('y')
    const made = ui.sandbox.state.auditAuditors
    await expect.poll(() => made.map(({ audit }) => audit).sort()).toEqual(['17', '90'])
    expect(new Set(made.map(({ userAccount }) => userAccount)).size).toBe(people)
  })
})

test('help can be searched', async () => {
  const ui = await openUi(ISSUES)
  await ui.see('Issues · 13')
  await ui.press('?', '/')
  await ui.type('quit')
  await ui.see('Ctrl-C quits')
  expect(ui.screen()).not.toContain('Resolve, reopen')
})

describe('a long list', () => {
  const long = { extraIssues: 3000, size: [99, 30] as [number, number] }
  async function cost(ui: Ui, work: () => Promise<unknown>) {
    const before = ui.sandbox.requests.length
    await work()
    await expect.poll(() => ui.sandbox.requests.every(({ status }) => status > 0)).toBe(true)
    return ui.sandbox.requests.slice(before).map(({ path }) => path)
  }

  test('starts with the worst, patches a written row, and has the server search', async () => {
    const ui = await openUi(ISSUES, long)
    await ui.see(/about 3,01\d in all[^]*▸ +4\d +critical[^]*Generated/)
    const write = await cost(ui, async () => {
      await resolve(ui, 'Mark Ready')
      await ui.see(/▸ +4\d +critical.*In review/)
    })
    expect(write.length, write.join()).toBeLessThanOrEqual(5)
    await ui.press(...Array(8).fill('pgdn'))
    await ui.see('row 1')
    await ui.press('g')
    await ui.see(/▸ +4\d +critical.*In review/)
    const search = await cost(ui, async () => {
      await filter(ui, 'generated 1234')
      await ui.see(/Issues · 2 ·[^]*▸ +1234 [^]*Generated issue 1234/)
    })
    expect(search.length, search.join()).toBeLessThan(9)
    expect(await cost(ui, () => filter(ui, 'id:45').then(() => ui.see(/Issues · 1 ·[^]*▸ +45 /)))).toHaveLength(1)
  })

  test('has every row at its end, even one whose severity is unknown', async () => {
    const ui = await openUi(ISSUES, {
      ...long,
      extraIssues: 600,
      before: (world) => (issue(world as Ui, '41').severity = 'dire'),
    })
    await ui.see('Generated')
    await ui.press('G')
    await ui.see(/Issues · 613[^]*41 +dire/)
  })

  test('says that a sort is partial until all has loaded', async () => {
    const ui = await openUi(ISSUES, long)
    await ui.see('Generated')
    let release = () => {}
    const held = new Promise<void>((done) => (release = done))
    ui.sandbox.intercept = (_, next) => held.then(next)
    await ui.press('S')
    await ui.choose('Title')
    await ui.see('partial')
    release()
    await ui.see('Issues · 3,013')
    expect(ui.screen()).not.toContain('partial')
  })

  test("has an overview from the server's counts, marked as provisional", async () => {
    const ui = await openUi('/vapt/1/web-scan', long)
    await ui.see(/provisional[^]*critical +2 [^]*medium +1K[^]*▸ +4\d +critical[^]*Generated/)
    const paths = ui.sandbox.requests.map(({ path }) => path)
    expect(paths.length, paths.join()).toBeLessThanOrEqual(20)
  })
})
