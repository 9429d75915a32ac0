// The build hands these to Ink in place of the library's own (see tsup.config.ts). They give the same results, but
// work on runs of characters where the library works on each cell, which was three quarters of the cost of a frame.
import * as library from '@alcalzone/ansi-tokenize'
import type { AnsiCode, StyledChar, Token } from '@alcalzone/ansi-tokenize'
import { ONE_CELL, STYLE } from './cells'

const styleTokens = new Map<string, Token[]>()

export function tokenize(line: string): Token[] {
  const parts = line.split(STYLE)
  if (!parts.every((part, index) => index % 2 === 1 || ONE_CELL.test(part))) return library.tokenize(line)
  const tokens: Token[] = []
  for (const [index, part] of parts.entries()) {
    if (index % 2 === 0) for (const value of part) tokens.push({ type: 'char', value, fullWidth: false })
    else {
      if (!styleTokens.has(part)) styleTokens.set(part, library.tokenize(part))
      tokens.push(...(styleTokens.get(part) ?? []))
    }
  }
  return tokens
}

/** The characters of a run share one array of styles. */
export function styledCharsFromTokens(tokens: Token[]): StyledChar[] {
  let styles: AnsiCode[] = []
  const chars: StyledChar[] = []
  for (const token of tokens) {
    if (token.type === 'ansi') styles = library.reduceAnsiCodesIncremental(styles, [token])
    else if (token.type === 'char') chars.push({ type: 'char', value: token.value, fullWidth: token.fullWidth, styles })
  }
  return chars
}

export function styledCharsToString(chars: StyledChar[]): string {
  const runs: StyledChar[] = []
  let run: StyledChar | undefined
  for (const char of chars) {
    if (run && (run.styles === char.styles || run.styles.length + char.styles.length === 0)) run.value += char.value
    else runs.push((run = { ...char }))
  }
  return library.styledCharsToString(runs)
}
