import fc from 'fast-check'
import stringWidth from 'string-width'
import { describe, expect, it } from 'vitest'
import { decodeText } from '../../src/base/reading/decode'
import { escapeCsvCell, escapeJsonText, escapeControls } from '../../src/base/text'
import { fields, table, type Block } from '../../src/present/kit/document'
import { formatCalendarDate, formatCompactNumber, formatRelativeDate, scoreTone } from '../../src/present/kit/format'
import { layout, paint } from '../../src/present/kit/layout'
import { renderRichText } from '../../src/present/kit/rich-text'

const plain = (blocks: Block[], width: number) => layout(blocks, width).map((line) => paint(line, false).trimEnd())
const UNSAFE = /[\p{Cc}\u202a-\u202e\u2066-\u2069]/u
const hostile = fc.string({
  unit: fc.constantFrom(
    'a',
    'word',
    ' ',
    '漢',
    '👩‍👩‍👧',
    '🇮🇳',
    'e\u0301',
    '\x1b[2J',
    '\x9b',
    '\n',
    '\t',
    '\u202e',
    '"',
    '=',
  ),
  maxLength: 40,
})

describe('layout', () => {
  it('never passes the width or lets a control character through', () => {
    fc.assert(
      fc.property(
        fc.array(fc.tuple(hostile, hostile), { maxLength: 4 }),
        fc.integer({ min: 6, max: 90 }),
        (rows, width) => {
          const columns = [0, 1].map((index) => ({
            header: 'Column',
            value: (row: string[]) => row[index],
            shrinkTo: 8,
          }))
          for (const line of plain(
            [
              table(columns, rows, { now: 0 }),
              fields(...rows),
              ...rows.flat(),
              ...rows.flat().flatMap((text) => renderRichText(text, 2)),
            ],
            width,
          )) {
            expect(stringWidth(line)).toBeLessThanOrEqual(width)
            expect(line).not.toMatch(UNSAFE)
          }
        },
      ),
      { seed: 1, numRuns: 150 },
    )
  })

  it('loses nothing but spaces when it wraps', () => {
    fc.assert(
      fc.property(hostile, fc.integer({ min: 4, max: 40 }), (text, width) => {
        expect(plain([text], width).join('').replaceAll(' ', '')).toBe(escapeControls(text).replaceAll(' ', ''))
      }),
      { seed: 2, numRuns: 200 },
    )
  })

  it('shrinks a column, and then drops an optional one', () => {
    const columns = [
      { header: 'ID', value: () => '41' },
      { header: 'Title', value: () => 'SQL injection in search', shrinkTo: 10 },
      { header: 'Found', value: () => '3d ago', optional: true as const },
    ]
    const at = (width: number) => plain([table(columns, [0], { now: 0 })], width)[1]
    expect([at(80), at(24), at(18)]).toEqual([
      '41  SQL injection in search  3d ago',
      '41  SQL injecti…  3d ago',
      '41  SQL injection…',
    ])
  })
})

describe('rich text', () => {
  it('shows a payload in Markdown as it is', () => {
    const text =
      'Send <img src=x onerror=alert(1)> to **search**.\n\n- one\n- [two](https://example.com/a)\n\n```\n<script>a && b</script>\n```'
    expect(plain(renderRichText(text), 80)).toEqual([
      'Send <img src=x onerror=alert(1)> to search.',
      '',
      '• one',
      '• two (https://example.com/a)',
      '',
      '  <script>a && b</script>',
    ])
  })

  it('reads HTML, and an entity cannot smuggle in an escape', () => {
    expect(plain(renderRichText('<p>Use &lt;b&gt;&#27;[2J</p><p>Second</p>'), 80)).toEqual([
      'Use <b>\\x1b[2J',
      '',
      'Second',
    ])
  })
})

describe('text', () => {
  it('keeps the exact value in JSON', () => {
    fc.assert(
      fc.property(hostile, (text) => {
        const json = escapeJsonText(JSON.stringify({ text }))
        expect(JSON.parse(json)).toEqual({ text })
        expect(json).not.toMatch(UNSAFE)
      }),
      { seed: 3 },
    )
  })

  it.each([
    ['=cmd|calc', "'=cmd|calc"],
    [' +1', "' +1"],
    ['@SUM(A1)', "'@SUM(A1)"],
    ['a,"b"', '"a,""b"""'],
    ['x;=1', '"x;=1"'],
  ])('writes %j as the CSV cell %j', (text, cell) => expect(escapeCsvCell(text)).toBe(cell))

  it('reads files as Windows saves them', () => {
    const utf16 = Buffer.from('\ufeffcafé', 'utf16le')
    const saved = [Buffer.from('café'), Buffer.from('\ufeffcafé'), utf16, Buffer.from(utf16).swap16()]
    expect(saved.map((bytes) => decodeText(bytes))).toEqual(Array(4).fill('café'))
    expect(decodeText(Buffer.from('caf\xe9 \x93\x80\x94', 'latin1'))).toBe('café “€”')
  })
})

describe('numbers and dates', () => {
  const format = { now: Date.parse('2026-03-11T12:00:00Z'), timeZone: 'Asia/Kolkata' }

  it('gives the weekday within seven days, in the time zone', () => {
    expect(formatCalendarDate('2026-03-09T20:00:00Z', format)).toMatch(/^Tuesday,? 01:30$/)
    expect(formatCalendarDate('2026-03-01T12:00:00Z', format)).toBe('1 Mar 2026')
  })

  it('gives ages, and leaves a malformed date as it is', () => {
    const dates = ['2026-03-08T11:00:00Z', '2026-03-18T11:59:58Z', '2026-03-11T11:59:30Z', 'scan 1', null]
    expect(dates.map((date) => formatRelativeDate(date, format))).toEqual(['3d ago', 'in 7d', 'just now', 'scan 1', ''])
  })

  it('shortens numbers and colours scores', () => {
    expect([999, 1200, 3e6, 4e9, 5e12].map(formatCompactNumber)).toEqual(['999', '1.2K', '3M', '4B', '5T'])
    expect([24, 25, 50, 75].map(scoreTone)).toEqual(['danger', 'caution', 'warn', 'good'])
  })
})
