export const CSI = '\x1b['

/** Characters that every terminal gives one cell each: Latin, punctuation, arrows, boxes, blocks and shapes. */
export const ONE_CELL = /^[ -~\u00a0-\u00ac\u00ae-\u02e9\u2010-\u2027\u2039\u203a\u2190-\u2193\u2500-\u25fc✓✗]*$/

/** Splits a line into text, at the even places, and the codes that style it. */
export const STYLE = new RegExp(`(${CSI.replace('[', '\\[')}[\\d;]+m)`)
