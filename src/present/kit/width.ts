import type stringWidth from 'string-width'

/** Characters that every terminal gives one cell each: Latin, punctuation, arrows, boxes, blocks and shapes. */
export const ONE_CELL = /^[ -~\u00a0-\u00ac\u00ae-\u02e9\u2010-\u2027\u2039\u203a\u2190-\u2193\u2500-\u25fc✓✗]*$/
let segmenter: Intl.Segmenter | undefined
let measure: typeof stringWidth | undefined

/** How many terminal cells the text takes. */
export function widthOf(text: string): number {
  if (ONE_CELL.test(text)) return text.length
  // string-width takes as long to load as Node takes to start, and most output has no use for it.
  measure ??= (require('string-width') as { default: typeof stringWidth }).default
  return measure(text)
}

export function graphemes(text: string): string[] {
  if (ONE_CELL.test(text)) return text.split('')
  segmenter ??= new Intl.Segmenter()
  return Array.from(segmenter.segment(text), ({ segment }) => segment)
}

/** The longest start of the text that fits in `width` cells. */
export function head(text: string, width: number): string {
  if (ONE_CELL.test(text)) return text.slice(0, Math.max(0, width))
  let [taken, used] = ['', 0]
  // No character is so long that the rest of a huge text could matter.
  for (const char of graphemes(text.slice(0, (width + 1) * 16))) {
    used += widthOf(char)
    if (used > width) break
    taken += char
  }
  return taken
}

export function truncate(text: string, width: number): string {
  const start = head(text, width)
  return start === text ? text : width < 1 ? '' : `${head(start, width - 1)}…`
}

export function pad(text: string, width: number, align?: 'right'): string {
  const fill = ' '.repeat(Math.max(0, width - widthOf(text)))
  return align === 'right' ? fill + text : text + fill
}
