import fc from 'fast-check'
import stringWidth from 'string-width'
import { describe, expect, test } from 'vitest'
import { AstraError, invalid } from '../../src/base/errors'
import { layout, paint } from '../../src/present/kit/layout'
import { Confirm } from '../../src/tui/widgets/confirm'
import { Form } from '../../src/tui/widgets/form'
import { panel } from '../../src/tui/widgets/panel'
import { Picker, rankMatches } from '../../src/tui/widgets/picker'
import { renderTextAreaLines, applyEditKey, renderFieldLine, createFieldState } from '../../src/tui/widgets/text-field'
import { openDialog } from '../support/ui'

const plain = (lines: Parameters<typeof paint>[0][]) => lines.map((line) => paint(line, false))
const hostile = fc.string({
  unit: fc.constantFrom('a', ' ', '語', '😀', 'e\u0301', '\n', '\x1b[2J', '\u202e', '\t'),
  maxLength: 60,
})

describe('a form', () => {
  function openForm(onSubmit: (values: Record<string, string>) => Promise<string | void>) {
    const check = (text: string) => {
      if (!text.includes('@')) throw invalid('That is no address.')
    }
    const fields = {
      name: { label: 'Name', required: true },
      text: { label: 'Text', multiline: true, required: true },
      kind: { label: 'Kind', choices: { a: 'First', b: 'Second' } },
      mail: { label: 'Mail', lowerCase: true, check },
    }
    return openDialog(<Form title="Test" fields={fields} onSubmit={onSubmit} />)
  }

  test('asks for what is needed, checks the rest, and sends what was typed', async () => {
    const sent: unknown[] = []
    const ui = await openForm(async (values) => void sent.push(values))
    await ui.press('enter')
    await ui.see('Name is needed.')
    await ui.press('a', 'enter', 'x', 'enter', 'y', 'tab', 'right', 'tab', 'M', 'enter')
    await ui.see('That is no address.')
    expect(sent).toEqual([])
    await ui.press('@', 'enter')
    await expect.poll(ui.closed).toBe(true)
    expect(sent).toEqual([{ name: 'a', text: 'x\ny', kind: 'b', mail: 'm@' }])
  })

  test('takes a paste as text, keeps it when sending fails, and sends once however often it is asked', async () => {
    const sent: unknown[] = []
    let fail: (error: Error) => void = () => undefined
    const ui = await openForm((values) => new Promise((_, reject) => ((fail = reject), sent.push(values))))
    await ui.paste('one\r\ntwo\r')
    await ui.press('tab')
    await ui.paste('first\rsecond\x13')
    await ui.see('second')
    expect(sent).toEqual([])
    await ui.press('ctrl-s', 'ctrl-s', 'esc')
    fail(new AstraError('server', 'It broke.'))
    await ui.see(/one two[^]*second[^]*It broke/)
    expect(sent).toEqual([{ name: 'one two', text: 'first\nsecond', kind: 'a', mail: '' }])
    expect(ui.closed()).toBe(false)
    await ui.press('ctrl-l')
    await ui.gone('one two')
  })

  test('is not sent by an Enter that came with other keys', async () => {
    const sent: unknown[] = []
    const ui = await openDialog(
      <Form title="Test" fields={{ name: { label: 'Name' } }} onSubmit={async (values) => void sent.push(values)} />,
    )
    await ui.press('ab\r', 'longer\r', '!')
    await ui.see('ablonger!')
    expect(sent).toEqual([])
  })
})

test('a question takes y alone: not Enter, a paste or a y among other keys', async () => {
  let done = 0
  const body = [...Array.from({ length: 40 }, (_, row) => `row ${row}`), 'the last row']
  const ui = await openDialog(<Confirm title="Test" body={body} question="Sure?" onYes={async () => void done++} />)
  await ui.see('Sure?')
  await ui.paste('y')
  await ui.press('enter', 'y\r', 'yes\r', 'G')
  await ui.see(/the last row[^]*Sure\?/)
  expect(done).toBe(0)
  await ui.press('y')
  await expect.poll(ui.closed).toBe(true)
  expect(done).toBe(1)
})

test('a picker searches, scrolls, and does not take a choice that is unavailable', async () => {
  const chosen: number[] = []
  const choices = Array.from({ length: 50 }, (_, n) => ({
    label: `item ${n}`,
    choose: n ? () => chosen.push(n) : 'No.',
  }))
  const ui = await openDialog(<Picker title="Test" choices={choices} />)
  await ui.press('enter', 'pgdn', 'pgdn')
  await ui.see('▸ item 24')
  expect(ui.closed()).toBe(false)
  await ui.type('zz')
  await ui.see('Nothing matches.')
  await ui.press('enter', 'ctrl-u', '4', '2', 'enter')
  await expect.poll(() => chosen).toEqual([42])
})

test('search puts a whole name before a start, a part, a description and scattered letters', () => {
  const items = [
    { label: 'six tests' },
    { label: 'x', about: 'a site' },
    { label: 'websites' },
    { label: 'sites' },
    { label: 'site' },
    { label: 'no' },
  ]
  expect(rankMatches(items, 'Site').map((item) => item.label)).toEqual(['site', 'sites', 'websites', 'x', 'six tests'])
})

describe('text', () => {
  const after = (text: string, ...keys: string[]) =>
    keys.reduce(
      (state, name) => applyEditKey(state, { name, text: name.length === 1 ? name : undefined }, true),
      createFieldState(text),
    ).text

  test('is edited by whole characters, words and lines', () => {
    expect(after('a👩‍👩‍👧', 'backspace')).toBe('a')
    expect(after('😀b', 'home', 'right', 'x')).toBe('😀xb')
    expect(after('one two ', 'ctrl-w')).toBe('one ')
    expect(after('long line\nab', 'up', 'x', 'down', 'y')).toBe('loxng line\naby')
    expect(after('', 'backspace', 'left', 'up', 'ctrl-w', 'x')).toBe('x')
  })

  test('loses one word to Ctrl-W after a very long word', () => {
    // A quadratic search would run past the test's time limit.
    const long = 'x'.repeat(1_000_000)
    expect(applyEditKey(createFieldState(`${long} last `), { name: 'ctrl-w' }).text).toHaveLength(long.length + 1)
    expect(applyEditKey(createFieldState(''), { name: 'paste', text: `a${'\n'.repeat(1_000_000)}b` }).text).toBe('a b')
  })

  test('never passes its width, and keeps the caret in view', () => {
    fc.assert(
      fc.property(hostile, fc.integer({ min: 8, max: 40 }), (text, width) => {
        const look = { width, focused: true }
        for (const lines of [
          [renderFieldLine(createFieldState(text), look)],
          renderTextAreaLines(createFieldState(text), look, 3),
        ]) {
          for (const line of plain(lines)) expect(stringWidth(line)).toBeLessThanOrEqual(width)
          expect(lines.flat().filter((cell) => cell.caret)).toHaveLength(1)
        }
      }),
      { seed: 1, numRuns: 300 },
    )
  })
})

test('a panel is exactly its size, whatever is in it', () => {
  fc.assert(
    fc.property(hostile, hostile, fc.integer({ min: 10, max: 50 }), (title, text, width) => {
      const lines = plain(
        panel({ title, facts: [text], foot: [text], lines: layout([text], 60) }, { width, height: 4 }),
      )
      expect(lines.map((line) => stringWidth(line))).toEqual([width, width, width, width])
      expect(lines.join('')).not.toMatch(/[\p{Cc}\u202e]/u)
    }),
    { seed: 1, numRuns: 300 },
  )
})
