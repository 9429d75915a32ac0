// The bundle gives Ink this in place of its ANSI reader. Ink reads every line of every frame anew, which is half the
// cost of a key press, although scrolling brings only a line or two that the last frame did not have.
import * as reader from '@alcalzone/ansi-tokenize'

export * from '@alcalzone/ansi-tokenize'

/** Enough for every line of a tall frame with two panes and a dialog. */
const LINES_KEPT = 300

const tokensOfLine = new Map<string, reader.Token[]>()
const charsOfTokens = new WeakMap<reader.Token[], reader.StyledChar[]>()

export function tokenize(line: string, endChar?: number): reader.Token[] {
  if (endChar !== undefined) return reader.tokenize(line, endChar)
  const tokens = tokensOfLine.get(line) ?? reader.tokenize(line)
  // A Map keeps the order of insertion, so its first key is the one that was used longest ago.
  tokensOfLine.delete(line)
  tokensOfLine.set(line, tokens)
  if (tokensOfLine.size > LINES_KEPT) tokensOfLine.delete(tokensOfLine.keys().next().value ?? line)
  return tokens
}

export function styledCharsFromTokens(tokens: reader.Token[]): reader.StyledChar[] {
  const chars = charsOfTokens.get(tokens) ?? reader.styledCharsFromTokens(tokens)
  charsOfTokens.set(tokens, chars)
  return chars
}
