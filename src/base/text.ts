// Text helpers. Findings and threats contain attackers' payloads, so all server text is escaped with these functions.

/** Matches control and escape characters, line separators, and the marks that reorder or hide text. */
const UNSAFE = /[\p{Cc}\p{Cs}\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]/gu
const NAMED: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' }

function hex(char: string, digits: number): string {
  return (char.codePointAt(0) ?? 0).toString(16).padStart(digits, '0')
}

function escapeCharacter(char: string): string {
  if (char.length > 1) return `\\u{${hex(char, 5)}}`
  return NAMED[char] ?? (char < '\u0100' ? `\\x${hex(char, 2)}` : `\\u${hex(char, 4)}`)
}

/** Escapes every unsafe character, including line breaks, so that the text stays on one line. */
export function escapeControls(text: string): string {
  return text.replace(UNSAFE, escapeCharacter)
}

/** Like `escapeControls`, but preserves line breaks and tabs. */
export function escapeControlsKeepingLines(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(/[^\n\t]+/g, escapeControls)
}

/** Escapes JSON text so that it is safe on a terminal. The result parses to exactly the same value. */
export function escapeJsonText(json: string): string {
  // JSON escapes a character above U+FFFF as a surrogate pair.
  return json.replace(UNSAFE, (char) => (char in NAMED ? char : char.replace(/[^]/g, (half) => `\\u${hex(half, 4)}`)))
}

/** A CSV cell that a spreadsheet will not run as a formula. */
export function escapeCsvCell(text: string): string {
  const shown = escapeControlsKeepingLines(text)
  const inert = /^\s*[=+\-@]|^\t/.test(shown) ? `'${shown}` : shown
  return /[",;\n\t]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert
}

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' }

export function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (char) => ENTITIES[char] ?? char)
}

export function plural(count: number, one: string, many: string = `${one}s`): string {
  return `${withCommas(count)} ${count === 1 ? one : many}`
}

/** Converts a service code such as `proofOfConcept` or `pending_setup` to plain words for use in a sentence. */
export function humaniseCode(code: string): string {
  return code.replace(/(?<=[a-z])[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`).replaceAll('_', ' ')
}

export function capitalise(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1)
}

export function withCommas(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',')
}

/** Trims surrounding blank space. The first line keeps its indent, because in Markdown an indent marks code. */
export function tidyText(text: string): string {
  return text
    .replace(/\r\n?/g, '\n')
    .replace(/^\s*\n/, '')
    .trimEnd()
}

/** Matches the log commands of Azure Pipelines, TeamCity and older GitHub runners, which work anywhere in a line. */
const ANYWHERE = /#(?=#(?:vso|teamcity)?\[)/gi
/** GitHub's `::name::`, at the start of a line. An IPv6 address has one `::` at most, so it never matches. */
const AT_START = /^([^\S\n]*):(?=:[a-z].*::)/gim

/**
 * Escapes text so that a CI runner does not treat it as a log command. One character of each command becomes a `\u`
 * escape, which JSON parses to the same value.
 */
export function escapeLogCommands(text: string): string {
  if (!text.includes('##') && !text.includes('::')) return text
  return text.replace(ANYWHERE, '\\u0023').replace(AT_START, '$1\\u003a')
}

/** Normalises a heading or a key, so that `IP Address`, `ip_address` and `ipAddress` are equal. */
export function foldName(name: string): string {
  return name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '')
}

/** Yields the non-empty lines one at a time, so that 64 MiB of short lines never become one array. */
export function* splitLines(text: string): Generator<{ line: number; text: string }> {
  for (let start = 0, line = 1; start < text.length; line++) {
    const found = text.indexOf('\n', start)
    const end = found === -1 ? text.length : found
    if (end > start) yield { line, text: text.slice(start, end) }
    start = end + 1
  }
}

let collator: Intl.Collator | undefined

/** Compares text in natural order, in which site-2 comes before site-10. */
export function compareNaturally(a: string, b: string): number {
  collator ??= new Intl.Collator('en', { numeric: true })
  return collator.compare(a, b)
}

/** Formats the first `most` items with `show`, and adds an item that counts the rest. */
export function firstFew<T, Shown>(items: readonly T[], most: number, show: (item: T) => Shown): (Shown | string)[] {
  const shown = items.slice(0, most).map(show)
  return items.length > most ? [...shown, `and ${withCommas(items.length - most)} more`] : shown
}

/** Formats a value as the contents of a JSON file. */
export function formatJsonFile(value: unknown): string {
  return `${escapeJsonText(JSON.stringify(value, null, 2))}\n`
}
