import stringWidth from 'string-width'
import { expect, test } from 'vitest'
import { AREAS } from '../../src/tui/screens'
import { poisoning, UNSAFE } from '../support/hostile'
import { openUi } from '../support/ui'

type Ui = Awaited<ReturnType<typeof openUi>>

const pages = AREAS.flatMap((area) => area.pages)
const pathOf = (pattern: string) =>
  pattern.replace(':id', '1').replace(':item', pattern.includes('compliances') ? 'pci_dss' : '41')

/** Until every request is answered, and neither they nor the screen have changed since the last look. */
async function settled(ui: Ui) {
  let last = ''
  const isStill = () => {
    const [before, { requests }] = [last, ui.sandbox]
    last = `${requests.length}${ui.screen()}`
    return last === before && requests.every(({ status }) => status > 0) && !/│ ░+ +│/.test(last)
  }
  await expect.poll(isStill).toBe(true)
}

function expectWhole(ui: Ui, where: string) {
  const frame = ui.ink.lastFrame()!.replace(/\p{Cc}\[2?7m/gu, '')
  const lines = frame.split('\n')
  expect(frame, where).not.toMatch(UNSAFE)
  expect(frame, where).not.toContain('bug of its own')
  expect(lines, where).toHaveLength(24)
  expect(
    lines.filter((line) => stringWidth(line) > 80),
    where,
  ).toEqual([])
  const boxed = lines.filter((line) => /^[│╭╰]/.test(line))
  expect(boxed.length, where).toBeGreaterThan(10)
  expect(
    boxed.filter((line) => stringWidth(line) !== 80 || !/[│╮╯]$/.test(line)),
    where,
  ).toEqual([])
}

// The pages come from the registries, so a new one is covered as soon as it is entered there.
test.each([
  ['free text is hostile', poisoning(false)],
  ['every string is hostile', poisoning(true)],
  ['every request is refused', async () => Response.json({ detail: 'No\x1b[2J' }, { status: 403 })],
])('every page, and what Enter opens on it, stays whole when %s', async (_, intercept) => {
  const ui = await openUi('/no/such/page', { size: [80, 24] })
  await ui.see('5 unread')
  ui.sandbox.intercept = intercept
  for (const { pattern } of pages) {
    await ui.press(':')
    await ui.paste(pathOf(pattern))
    await ui.see('▸ Go to')
    await ui.press('enter')
    await settled(ui)
    expect(ui.screen(), pattern).not.toContain('There is no screen')
    expectWhole(ui, pattern)
    await ui.press('enter')
    await settled(ui)
    expectWhole(ui, `Enter on ${pattern}`)
    await ui.press('esc')
  }
})
