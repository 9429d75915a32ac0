// YAML from a user's file, in time that grows with its size and no faster.
import {
  CST,
  isAlias,
  isCollection,
  isNode,
  isPair,
  isScalar,
  Lexer,
  LineCounter,
  parseDocument,
  visit,
  YAMLParseError,
  type Document,
} from 'yaml'
import { invalid } from '../../base/errors'
import { LIMITS } from '../../base/reading/limits'
import { withCommas } from '../../base/text'

export interface Yaml {
  /** Its `errors` are the caller's to report. */
  document: Document.Parsed
  lineAt: (offset: number) => number
}

/** Every value is read as text, so that an id of 007 or a password of 1e3 stays what it is. */
export function parseYaml(source: string, name: string, maxTokens: number = LIMITS.yamlTokens): Yaml {
  // The parser takes a lone CR for text, so one comment would swallow the rest of the file.
  const text = source.replace(/\r\n?/g, '\n')
  checkSize(text, name, maxTokens)
  const lineCounter = new LineCounter()
  // The parser's own search for repeated keys compares each key with every other.
  const options = { lineCounter, uniqueKeys: false, prettyErrors: false }
  const document = parseDocument(text, { ...options, schema: 'failsafe', logLevel: 'error' })
  if (document.errors.length === 0) noteRepeatedKeys(document)
  if (document.errors.length === 0) checkAliases(document, name, maxTokens)
  return { document, lineAt: (offset) => lineCounter.linePos(offset).line }
}

function checkSize(text: string, name: string, maxTokens: number): void {
  const refuse = (limit: number, what: string): Error =>
    invalid(`${name} has more than the limit of ${withCommas(limit)} ${what}.`, 'Check that it is the right file.')
  let [tokens, aliases] = [0, 0]
  for (const token of new Lexer().lex(text)) {
    if (token === CST.SCALAR || token === CST.DOCUMENT || /^\s*(#|$)/.test(token)) continue
    if (++tokens > maxTokens) throw refuse(maxTokens, 'keys, values and marks')
    if (token.startsWith('*') && ++aliases > LIMITS.yamlAliases) throw refuse(LIMITS.yamlAliases, 'aliases')
  }
}

export const STARRED = 'a value that starts with * needs quotes, unless it names an earlier anchor'

/** What aliases repeat counts towards the size again. A long text counts as several values. */
function checkAliases(document: Document.Parsed, name: string, most: number): void {
  const sizes = new Map<string, number>()
  let total = 0
  function count(node: unknown): void {
    if (isPair(node)) return [node.key, node.value].forEach(count)
    if (!isNode(node)) return
    if (isAlias(node)) {
      const [start = 0, end = 0] = node.range ?? []
      if (!sizes.has(node.source)) document.errors.push(new YAMLParseError([start, end], 'BAD_ALIAS', STARRED))
      if ((total += sizes.get(node.source) ?? 0) <= most) return
      throw invalid(
        `The aliases of ${name} expand past the limit of ${withCommas(most)} keys and values.`,
        'Repeat less.',
      )
    }
    const before = total
    // An alias inside its own anchor would never end.
    if (node.anchor) sizes.set(node.anchor, Infinity)
    total += isScalar(node) ? 1 + (String(node.value).length >> 6) : 1
    if (isCollection(node)) node.items.forEach(count)
    if (node.anchor) sizes.set(node.anchor, total - before)
  }
  count(document.contents)
}

function noteRepeatedKeys(document: Document.Parsed): void {
  visit(document, {
    Map(_, { items }) {
      const seen = new Set<unknown>()
      for (const { key } of items) {
        if (!isScalar(key)) continue
        const [start = 0, end = 0] = key.range ?? []
        if (seen.has(key.value)) {
          document.errors.push(new YAMLParseError([start, end], 'DUPLICATE_KEY', 'Map keys must be unique'))
          return visit.BREAK
        }
        seen.add(key.value)
      }
      return undefined
    },
  })
}
