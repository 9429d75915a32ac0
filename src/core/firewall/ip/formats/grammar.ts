// The definition of a line-based format, and helpers for parsing its lines.
import { asWarnings } from '../../../../base/diagnostic'
import { isEntry } from '../entry'
import type { ListedAddresses, ParsedLine, AddressAttributes } from './row'

/** Parses one line. `code` is the line without its comment. */
export type LineReader = (code: string, comment: string) => ParsedLine | ParsedLine[]

export interface Grammar {
  /** Matches a line that only this format has. The format with the most matching lines is detected. */
  mark?: RegExp
  /** Matches a line that identifies the format, however many bare addresses the file also has. */
  proof?: RegExp
  /** Matches the start of a comment. By default a comment starts at the first `#` outside quotes. */
  comment?: RegExp
  /** True for firewall and server configuration, where `192.0.2.7/24` means the network and `\` continues a line. */
  isConfig?: boolean
  /** Matches the start of a statement that continues to the next `}`. */
  opens?: RegExp
  /**
   * Creates the reader for one file. `lines` allows a first pass, for formats where a later line affects an earlier
   * line.
   */
  reader(file: { name: string; lines: () => Iterable<string> }): LineReader
}

export const NO_ADDRESS: ParsedLine = { ignored: 'it names no address' }
export const OUTGOING: ParsedLine = { ignored: 'it is about outgoing traffic' }
export const NARROWER = 'it is about some ports or connections only, but a rule covers every request from the address'
const EVERYONE = /^(all|any(where)?|unix:|0\.0\.0\.0\/0|0\/0|::\/0)$/i
const QUOTED = String.raw`"(?:[^"\\]|\\.){0,1024}"|'[^']{0,1024}'`
const WORD = new RegExp(`(?:${QUOTED}|\\S){1,4096}`, 'g')
const QUOTED_OR_HASH = new RegExp(`${QUOTED}|#`, 'g')

export function isComment(line: string): boolean {
  return /^("?[#＃]|\/\/|[\s,;"]*$)/.test(line)
}

/** Returns the index of the first `#` outside quotes, or -1. */
export function findCommentStart(line: string): number {
  if (line.includes('#')) for (const found of line.matchAll(QUOTED_OR_HASH)) if (found[0] === '#') return found.index
  return -1
}

/** Splits a line into words. Quoted text stays one word, so an option inside a quoted comment is not parsed. */
export function splitQuotedWords(line: string): string[] {
  return line.match(WORD) ?? []
}

export function stripQuotes(word: string): string {
  return /^(["']).*\1$/.test(word) ? word.slice(1, -1).replace(/\\(["\\])/g, '$1') : word
}

/** Returns the word that follows any of `names`, without its quotes. */
export function findWordAfter(words: readonly string[], ...names: string[]): string | undefined {
  const word = words.find((_, at) => names.includes(words[at - 1] ?? ''))
  return word === undefined ? undefined : stripQuotes(word)
}

/**
 * Builds the parsed line for a rule with these source addresses. Sources that mean everyone, such as `any`, are
 * dropped.
 */
export function buildRuleLine(sources: readonly string[], said: Omit<ListedAddresses, 'entries'>): ParsedLine {
  const entries = sources.filter((source) => !EVERYONE.test(source))
  return entries.length > 0 ? { ...said, entries } : NO_ADDRESS
}

export function warnIfNarrower(isNarrower: unknown): AddressAttributes {
  return isNarrower ? { diagnostics: asWarnings([NARROWER]) } : {}
}

/** Ignores a line that is not a rule. A bare address is rejected instead, because two lists were probably joined. */
export function ignoreOtherLine(line: string): ParsedLine {
  return isEntry(line.replace(/;.*/, ''))
    ? { rejected: 'a bare address, in a list of another format' }
    : { ignored: 'not a rule that blocks or allows an address' }
}
