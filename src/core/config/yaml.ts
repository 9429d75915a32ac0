// YAML from a user's file, in time that grows with its size and no faster.
import { CST, isScalar, Lexer, LineCounter, parseDocument, visit, YAMLParseError, type Document } from 'yaml'
import { invalid } from '../../base/errors'
import { LIMITS } from '../../base/limits'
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
