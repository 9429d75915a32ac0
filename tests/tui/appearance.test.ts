import { describe, expect, test } from 'vitest'
import { paint } from '../../src/present/kit/layout'
import { issueColumns } from '../../src/present/pentest/issues'
import { listMenuEntries } from '../../src/tui/router'
import { AREAS } from '../../src/tui/screens'
import { buildHeader } from '../../src/tui/shell/header'
import { renderTableLines } from '../../src/tui/widgets/table'
import { openUi } from '../support/ui'

describe('colour', () => {
  function row(status: string, isSelected: boolean) {
    const issue = { id: '1', severity: 'critical', title: 'Injection', status, labels: [], createdAt: null } as never
    const format = { now: 0, formatAdvice: String }
    const view = { columns: issueColumns, longest: [], rows: [issue], width: 140, format }
    const [, line] = renderTableLines({ ...view, selected: isSelected ? issue : undefined })
    return (text: string) => line!.find((cell) => cell.text.includes(text))
  }

  test.each(['solved', 'wont_fix', 'false_positive'])('an issue that is %s is muted', (status) => {
    expect(['critical', 'Injection'].map((text) => row(status, false)(text)?.tone)).toEqual(['muted', 'muted'])
  })

  test.each(['unsolved', 'under_review', 'something new'])(
    'an issue that is %s keeps its severity, selected too',
    (status) => {
      expect(row(status, false)('critical')).toMatchObject({ tone: 'critical' })
      expect(row(status, true)('critical')).toMatchObject({ tone: 'critical', bar: true })
    },
  )

  test.each([
    ['/vapt/1/web-scan', /Bounty value[^]*In review/],
    ['/vapt/1/vulnerabilities/41', /Affected components/],
    ['/waf/1/dashboard', /in 14 days[^]*United States/],
  ])('on %s, cyan marks the current tabs and the selection alone', async (path, shown) => {
    const ui = await openUi(path, { colour: true })
    await ui.see(shown)
    await ui.see('5 unread')
    const unselected = ui.ink
      .lastFrame()!
      .split('\n')
      .filter((line) => !line.includes('▸'))
    const cyan = unselected.flatMap((line) =>
      line
        .split('\x1b[36m')
        .slice(1)
        .map((run) => run.split('\x1b[39m')[0]!),
    )
    expect(cyan.map((run) => run.replace(/\p{Cc}\[\d+m/gu, ''))).toEqual([
      expect.stringMatching(/^\[\w+\]$/),
      expect.stringMatching(/^\[\d:\w+\]$/),
    ])
  })
})

test.each([50, 64, 80, 100, 140, 200])(
  'at %i columns, every tab is named, has a space on each side, and stays on its line',
  (width) => {
    for (const area of AREAS.filter((one) => listMenuEntries(one, true).length > 1)) {
      const entries = listMenuEntries(area, true).filter(({ key }) => key)
      const places = entries.flatMap(({ page }) =>
        ['', 'a', 'long '.repeat(30)].map((name) => {
          const records = name ? { project: { id: '1', name }, audit: { id: '2', name } } : {}
          const facts = {
            user: { roles: [], email: 'me@example.com' },
            place: { area, page },
            records,
            hasSites: true,
            settings: {},
          }
          const lines = buildHeader(facts as never, width).lines.map((line) => paint(line, false))
          return entries.map(({ key, page: { title, short = title } }) => {
            const name = new RegExp(`(^| )\\[?${key}:(${title}|${short})\\]?( |$)`)
            const row = lines.findIndex((line) => name.test(line))
            expect(row, `${title} in\n${lines.join('\n')}`).toBeGreaterThan(-1)
            return row
          })
        }),
      )
      for (const place of places) expect(place).toEqual(places[0])
    }
  },
)

test('a dialog changes only the cells inside its own box, and the footer', async () => {
  const ui = await openUi('/vapt/1/vulnerabilities')
  await ui.see(/5 unread[^]*Issues · 13[^]*Preview/)
  const before = ui.screen().split('\n')
  await ui.press('S')
  await ui.see('Sort by')
  const after = ui.screen().split('\n')
  const top = after.findIndex((line) => line.includes('╭ Sort by'))
  const bottom = after.findIndex((line) => line.includes('╰ enter choose'))
  const outside = (lines: string[]) =>
    lines.slice(0, -1).map((line, row) => (row < top || row > bottom ? line : line.slice(0, 14) + line.slice(86)))
  expect(bottom).toBeGreaterThan(top)
  expect(outside(after)).toEqual(outside(before))
})

test('a confirmation gives its count once', async () => {
  const ui = await openUi('/waf/1/ip-rules')
  await ui.see('IP rules · 5')
  await ui.press('space', 'space', 'space', 'd')
  await ui.see('Remove 3 rules from shop.example.com?')
  expect(ui.screen()).toContain('╭ Remove IP rules ─')
  expect(ui.screen()).not.toContain('3 to remove')
})

test("an issue's page shows its id and status once, fresh data has no age, and help starts with the main keys", async () => {
  const ui = await openUi('/vapt/1/vulnerabilities/41', { size: [80, 24] })
  await ui.see('Issue 41 · critical · Unsolved · 2 comments')
  expect(ui.screen().match(/issue 41|Unsolved|Updated/gi)).toEqual(['Issue 41', 'Unsolved'])
  expect(ui.screen().split('\n').at(-2)).toMatch(/^╰/)
  await ui.press('?')
  await ui.see(/╭ Keys.*\n.*Issue actions.*\n.*Resolve/)
})

test("help on Home starts with Home's keys, and not with undo", async () => {
  const ui = await openUi('/', { size: [60, 18] })
  await ui.see('Malware')
  await ui.press('?')
  await ui.see(/╭ Keys.*\n.*Home /)
})

test('a sparkline in the selected row is not drawn in reverse video', async () => {
  const ui = await openUi('/waf/my-websites', { colour: true })
  await ui.see(/▸ .*▁{2}/)
  const selected = ui.ink
    .lastFrame()!
    .split('\n')
    .find((line) => line.includes('▸'))!
  const reversed = selected
    .split('\x1b[7m')
    .slice(1)
    .map((part) => part.split('\x1b[27m')[0])
    .join('')
  expect(reversed).toContain('example.com')
  expect(reversed).not.toMatch(/[▁-█]/)
})

test("every chart of a site's overview has bars at 60x18", async () => {
  const ui = await openUi('/waf/1/dashboard', { size: [60, 18] })
  await ui.see(/█[^]*Origins.*\n.*━.*││.*━/)
})

describe("a report's sections", () => {
  async function openReport() {
    const ui = await openUi('/vapt/1/web-scan', { size: [80, 24] })
    await ui.see('Security score')
    await ui.press('R', 'tab')
    await ui.see(/\[x\] Description◂[^]*\[x\] Affected components[^]*\[x\] Findings[^]*space tick/)
    return ui
  }

  test('are ticked, and those that are ticked are asked for', async () => {
    const ui = await openReport()
    const asked: string[] = []
    ui.sandbox.intercept = async (request, next) => {
      asked.push(decodeURIComponent(request.url) + (await request.clone().text()))
      return next()
    }
    await ui.press('z', 'space', 'right', 'right', 'space', 'space', 'left', 'left', 'left', 'space')
    await ui.see(/\[ \] Description[^]*\[x\] Affected components[^]*\[ \] Findings◂/)
    await ui.press('enter')
    await ui.see('Saved')
    const request = asked.find((text) => text.includes('affectedComponents'))
    expect(request).toMatch(/impact.*proofOfConcept/)
    expect(request).not.toMatch(/description|findings/)
  })

  test('cannot all be left out', async () => {
    const ui = await openReport()
    for (let box = 0; box < 7; box++) await ui.press('space', 'right')
    await ui.press('enter')
    await ui.see('Sections: tick at least one')
  })
})

test('Top attackers and Origins keep their scales at 80x24', async () => {
  const ui = await openUi('/waf/1/dashboard', { size: [80, 24] })
  await ui.see(/Top attackers[^]*0┈+\d+ ││/)
  await ui.see(/Origins[^]*││ +0┈+\d+ │$/m)
})

test('Compliance of one audit says what another audit has open', async () => {
  const ui = await openUi('/vapt/1/compliances?audit=16', {
    before: ({ sandbox }) => (sandbox.state.issues.find(({ id }) => id === '41')!.audit = '18'),
  })
  await ui.see(/one\s+audit[^]*1 critical[^]*PCI DSS/)
  await ui.press('enter')
  await ui.see(/╭ SOC 2[^]*one\s+audit/)
})

test('the question before an email names the team, and what cannot be known', async () => {
  const ui = await openUi('/vapt/1/vulnerabilities/41')
  await ui.see('2 comments')
  await ui.press(':')
  await ui.choose('email')
  await ui.see(/project's team:[^]*demo@[^]*does not say/)
})

test('a change that the server drops is reported in the words of the screen', async () => {
  const ui = await openUi('/vapt/1/vulnerabilities/42')
  await ui.see('0 comments')
  ui.sandbox.intercept = async (request, next) => (request.method === 'PATCH' ? Response.json({}) : next())
  await ui.press('r')
  await ui.choose('Mark Ready')
  await ui.press('enter')
  await ui.see(/Unsolved,[\s│]+not[\s│]+In[\s│]+review/)
})

test('a mode is a badge in the first line, and leaves the areas whole', async () => {
  const ui = await openUi('/', { flags: { readOnly: true }, size: [80, 24] })
  await ui.see(/^ astra .* Account +read-only {2}5 unread/)
})
