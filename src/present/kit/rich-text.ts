// Descriptions and comments arrive as Markdown or as HTML. This module is slow to load, so import it lazily.
import { convert } from 'html-to-text'
import { Lexer, type MarkedToken, type Token } from 'marked'
import { bold, muted, toned, type Block, type Span, type Styled } from './document'

/** Past this size, parsing hostile text could take seconds, so it is shown as it came. */
const MAX_PARSED = 100_000
const STARTS_AS_HTML = /^\s*<(p|div|h[1-6]|[ou]l|pre|blockquote|table)[\s>][^]*<\/\1>/i

export function richText(source: string, indent: number = 0): Block[] {
  try {
    if (source.length > MAX_PARSED) return verbatim(source, indent)
    if (!STARTS_AS_HTML.test(source)) return blocksOf(Lexer.lex(source), indent)
    const selectors = [
      ...['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((selector) => ({ selector, options: { uppercase: false } })),
      { selector: 'a', options: { hideLinkHrefIfSameAsText: true } },
      { selector: 'script', format: 'inlineHtml' },
    ]
    return verbatim(convert(source, { wordwrap: false, selectors }), indent)
  } catch {
    // Nesting deep enough to overflow the parser's stack.
    return verbatim(source, indent)
  }
}

function verbatim(source: string, indent: number, style: Omit<Styled, 'text'> = {}): Block[] {
  return source
    .trimEnd()
    .split(/\r?\n/)
    .map((text) => ({ kind: 'text', spans: [{ ...style, text: text.replaceAll('\t', '    ') }], indent }))
}

function blocksOf(tokens: Token[], indent: number, spaced: boolean = true): Block[] {
  const groups = (tokens as MarkedToken[]).map((token) => blockOf(token, indent)).filter((group) => group.length > 0)
  return groups.flatMap((group, index) => (spaced && index > 0 ? ['', ...group] : group))
}

function blockOf(token: MarkedToken, indent: number): Block[] {
  switch (token.type) {
    case 'space':
      return []
    case 'heading':
      return paragraph(spansOf(token.tokens, { bold: true }), indent)
    case 'paragraph':
    case 'text':
      return paragraph(token.tokens ? spansOf(token.tokens) : [{ text: token.text }], indent)
    case 'code':
      return verbatim(token.text, indent + 2, { tone: 'accent' })
    case 'blockquote':
      return blocksOf(token.tokens, indent + 2)
    case 'list':
      return token.items.flatMap((item, index) => {
        const marker = token.ordered ? `${Number(token.start) + index}. ` : '• '
        const [first, ...rest] = blocksOf(item.tokens, indent + marker.length, false)
        const spans = typeof first === 'object' && first.kind === 'text' ? first.spans : []
        return [{ kind: 'text', spans: [muted(marker), ...spans], indent, hanging: marker.length }, ...rest]
      })
    default:
      // Raw HTML in a finding is usually the payload itself, so it is shown and never interpreted.
      return verbatim(token.raw, indent)
  }
}

function paragraph(spans: Styled[], indent: number): Block[] {
  const lines: Span[][] = [[]]
  for (const span of spans) {
    span.text.split(/\r?\n/).forEach((text, index) => {
      if (index > 0) lines.push([])
      lines.at(-1)?.push({ ...span, text })
    })
  }
  return lines.map((row) => ({ kind: 'text', spans: row, indent }))
}

function spansOf(tokens: Token[], style: Omit<Styled, 'text'> = {}): Styled[] {
  return (tokens as MarkedToken[]).flatMap((token): Styled[] => {
    if (token.type === 'strong') return spansOf(token.tokens, { ...style, bold: true })
    if (token.type === 'codespan') return [toned(token.text, 'accent')]
    if (token.type === 'br') return [{ text: '\n' }]
    // A link's target is always shown, so that its text cannot pass for another address.
    if (token.type === 'link' && token.text !== token.href)
      return [...spansOf(token.tokens, style), muted(` (${token.href})`)]
    return [{ ...style, text: token.type === 'link' ? token.href : token.raw }]
  })
}

export function section(title: string, source: string | null): Block[] {
  return source?.trim() ? ['', { kind: 'text', spans: [bold(title)] }, ...richText(source, 2)] : []
}
