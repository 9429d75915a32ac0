// Formats descriptions and comments, which arrive as Markdown or HTML. This module is slow to load, so import it
// lazily.
import { createContext, Script } from 'node:vm'
import { convert } from 'html-to-text'
import { getDefaults, Lexer, Tokenizer, type MarkedToken, type Token, type Tokens } from 'marked'
import { LIMITS } from '../../base/reading/limits'
import { plural } from '../../base/text'
import { bold, muted, toned, type Block, type Span, type Styled } from './document'

const STARTS_AS_HTML = /^\s*<(p|div|h[1-6]|[ou]l|pre|blockquote|table)[\s>][^]*<\/\1>/i
/** Text below this length always parses quickly, so it needs no deadline. */
const TIMED_FROM = 500
const MOST_PARSING_MS = 400
/** Texts that failed to parse in time. The interface redraws a text often, and should hit the deadline only once. */
const tooHeavy = new Set<string>()

/** Converts Markdown or HTML to blocks. Text that is too large or too slow to parse is shown unformatted. */
export function renderRichText(source: string, indent: number = 0): Block[] {
  if (source.length > LIMITS.formattedCharacters || tooHeavy.has(source)) return renderPlain(source, indent)
  try {
    return source.length < TIMED_FROM ? renderMarkup(source, indent) : withDeadline(() => renderMarkup(source, indent))
  } catch {
    // The deadline passed, or deep nesting overflowed the parser's stack.
    tooHeavy.add(source)
    return renderPlain(source, indent)
  }
}

let timed: { script: Script; context: { work?: () => Block[] } } | undefined

/**
 * Runs a parser with a time limit. A few kB of unclosed markup can keep the parsers busy for minutes, and only `vm` can
 * interrupt synchronous code.
 */
function withDeadline(work: () => Block[]): Block[] {
  timed ??= { script: new Script('work()'), context: createContext({}) }
  timed.context.work = work
  return timed.script.runInContext(timed.context, { timeout: MOST_PARSING_MS }) as Block[]
}

/**
 * Leaves a table unformatted if its rows differ in length. The default parser would drop the end of a long row, which
 * may be a payload that contains `|`. It would also pad short rows under a wide header to millions of cells.
 */
class EvenTables extends Tokenizer {
  override table(source: string): Tokens.Table | undefined {
    const [raw, , rule = ''] = this.rules.block.table.exec(source) ?? []
    // A line of only dashes underlines a heading and does not start a table.
    if (!raw || !/[:|]/.test(rule)) return undefined
    const bars = (row: string): number =>
      row
        .trim()
        .replace(/\\.|^\||\|$/g, '')
        .split('|').length
    const isEven = new Set(raw.trim().split('\n').map(bars)).size === 1
    return (isEven && super.table(source)) || { type: 'table', raw, align: [], header: [], rows: [] }
  }
}

function renderMarkup(source: string, indent: number): Block[] {
  if (!STARTS_AS_HTML.test(source))
    return renderTokens(Lexer.lex(source, { ...getDefaults(), tokenizer: new EvenTables() }), indent)
  const selectors = [
    ...['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((selector) => ({ selector, options: { uppercase: false } })),
    { selector: 'a', options: { hideLinkHrefIfSameAsText: true } },
    { selector: 'script', format: 'inlineHtml' },
  ]
  return renderPlain(convert(source, { wordwrap: false, selectors }), indent)
}

function renderPlain(source: string, indent: number): Block[] {
  const shown = source.slice(0, LIMITS.shownCharacters)
  const lines = shown.split('\n', LIMITS.shownLines).join('\n')
  const rest = shown.slice(lines.length + 1)
  const cut = source.length - shown.length
  // Each line costs memory, so the text past the line limit is shown as one line, with its line breaks escaped.
  const ending = [rest.trimEnd(), cut > 0 && muted(`${plural(cut, 'more character')}. The JSON output has them all.`)]
  return [
    ...renderVerbatim(lines, indent),
    ...ending.flatMap((span): Block[] => (span ? [{ kind: 'text', spans: [span], indent }] : [])),
  ]
}

function renderVerbatim(source: string, indent: number, style: Omit<Styled, 'text'> = {}): Block[] {
  return source
    .trimEnd()
    .split(/\r?\n/)
    .map((text) => ({ kind: 'text', spans: [{ ...style, text: text.replaceAll('\t', '    ') }], indent }))
}

function renderTokens(tokens: Token[], indent: number, spaced: boolean = true): Block[] {
  const groups = (tokens as MarkedToken[])
    .map((token) => renderToken(token, indent))
    .filter((group) => group.length > 0)
  return groups.flatMap((group, index) => (spaced && index > 0 ? ['', ...group] : group))
}

function renderToken(token: MarkedToken, indent: number): Block[] {
  switch (token.type) {
    case 'space':
      return []
    case 'heading':
      return renderParagraph(renderInline(token.tokens, { bold: true }), indent)
    case 'paragraph':
    case 'text':
      return renderParagraph(token.tokens ? renderInline(token.tokens) : [{ text: token.text }], indent)
    case 'code':
      return renderVerbatim(token.text, indent + 2, { tone: 'code' })
    case 'table': {
      if (token.header.length === 0) return renderVerbatim(token.raw, indent)
      const header = token.header.map((cell) => renderInline(cell.tokens, { bold: true }))
      return [
        {
          kind: 'grid',
          rows: [header, ...token.rows.map((row) => row.map((cell) => renderInline(cell.tokens)))],
          indent,
        },
      ]
    }
    case 'blockquote':
      return renderTokens(token.tokens, indent + 2)
    case 'list':
      return token.items.flatMap((item, index) => {
        const marker = token.ordered ? `${Number(token.start) + index}. ` : '• '
        const [first, ...rest] = renderTokens(item.tokens, indent + marker.length, false)
        const spans = typeof first === 'object' && first.kind === 'text' ? first.spans : []
        const grid = typeof first === 'object' && first.kind === 'grid' ? [first] : []
        return [{ kind: 'text', spans: [muted(marker), ...spans], indent, hanging: marker.length }, ...grid, ...rest]
      })
    default:
      // Raw HTML in a finding is usually the attack payload, so it is shown as text and never interpreted.
      return renderVerbatim(token.raw, indent)
  }
}

function renderParagraph(spans: Styled[], indent: number): Block[] {
  const lines: Span[][] = [[]]
  for (const span of spans) {
    span.text.split(/\r?\n/).forEach((text, index) => {
      if (index > 0) lines.push([])
      lines.at(-1)?.push({ ...span, text })
    })
  }
  return lines.map((row) => ({ kind: 'text', spans: row, indent }))
}

function renderInline(tokens: Token[], style: Omit<Styled, 'text'> = {}): Styled[] {
  return (tokens as MarkedToken[]).flatMap((token): Styled[] => {
    if (token.type === 'strong') return renderInline(token.tokens, { ...style, bold: true })
    if (token.type === 'codespan') return [toned(token.text, 'code')]
    if (token.type === 'br') return [{ text: '\n' }]
    // A link's target is always shown, so that the link text cannot disguise the address.
    if (token.type === 'link' && token.text !== token.href)
      return [...renderInline(token.tokens, style), muted(` (${token.href})`)]
    return [{ ...style, text: token.type === 'link' ? token.href : token.raw }]
  })
}

export function section(title: string, source: string | null): Block[] {
  return source?.trim() ? ['', { kind: 'text', spans: [bold(title)] }, ...renderRichText(source, 2)] : []
}
