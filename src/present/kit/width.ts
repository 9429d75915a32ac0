import type stringWidth from 'string-width'

/** Matches text whose characters take one cell in every terminal: Latin, punctuation, arrows, boxes and shapes. */
export const ONE_CELL = /^[ -~\u00a0-\u00ac\u00ae-\u02e9\u2010-\u2027\u2039\u203a\u2190-\u2193\u2500-\u25fc✓✗]*$/
/** Matches text made of kana, ideographs and Hangul syllables, which take two cells each. */
const TWO_CELLS = /^[\u3041-\u3096\u30a1-\u30fa\u4e00-\u9fff\uac00-\ud7a3]*$/
let segmenter: Intl.Segmenter | undefined
let measure: typeof stringWidth | undefined

/** Returns the number of terminal cells that the text takes. */
export function measureWidth(text: string): number {
  if (ONE_CELL.test(text)) return text.length
  if (TWO_CELLS.test(text)) return text.length * 2
  // string-width takes as long to load as Node takes to start, and most output does not need it.
  measure ??= (require('string-width') as { default: typeof stringWidth }).default
  return measure(text)
}

export function splitGraphemes(text: string): string[] {
  if (ONE_CELL.test(text)) return text.split('')
  return Array.from(segmentsOf(text), ({ segment }) => segment)
}

function segmentsOf(text: string): Intl.Segments {
  segmenter ??= new Intl.Segmenter()
  return segmenter.segment(text)
}

/**
 * Returns the greatest string length that could fit in `width` cells. Callers cut text to this length first, because
 * measuring a huge text would take minutes.
 */
export function maxLengthForWidth(width: number): number {
  return (width + 1) * 16
}

/** Returns the longest prefix of the text that fits in `width` cells. */
export function takeWidth(text: string, width: number): string {
  if (width < 0) return ''
  // The slice takes one extra character, because that character may be a combining accent on the one before it.
  const start = text.slice(0, width + 1)
  if (ONE_CELL.test(start)) return start.slice(0, width)
  if (TWO_CELLS.test(start)) return start.slice(0, Math.floor(width / 2))
  let taken = ''
  let used = 0
  for (const { segment: char } of segmentsOf(text.slice(0, maxLengthForWidth(width)))) {
    used += measureWidth(char)
    if (used > width) break
    taken += char
  }
  return taken
}

export function truncate(text: string, width: number): string {
  const start = takeWidth(text, width)
  return start === text ? text : width < 1 ? '' : `${takeWidth(start, width - 1)}…`
}

export function pad(text: string, width: number, align?: 'right'): string {
  const fill = ' '.repeat(Math.max(0, width - measureWidth(text)))
  return align === 'right' ? fill + text : text + fill
}
