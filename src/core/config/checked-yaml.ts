// A YAML file that has to fit a schema.
import { isMap, isNode, isScalar, type Document, type YAMLError } from 'yaml'
import type * as z from 'zod'
import type { Message } from '../../base/advice'
import { invalid, type AstraError } from '../../base/errors'
import { parseYaml, STARRED } from './yaml'

interface YamlFormat<T> {
  schema: z.ZodType<T>
  /** What to do about a mistake. */
  hint: Message
  maxTokens?: number
  /** May change the values before they are checked. */
  prepare?: (document: Document.Parsed) => void
}

/** The parser's own words seldom name the mistakes that people make most. */
function syntaxProblem({ code, message }: YAMLError, line: string = ''): string {
  if (code === 'MULTIPLE_DOCS') return 'only one YAML document is allowed'
  if (code === 'BAD_ALIAS') return STARRED
  if (line.startsWith('```')) return 'take out the ``` of Markdown around the file'
  return `this is not valid YAML (${line.includes('\u00a0') ? 'the line has a non-breaking space' : message})`
}

/** A mistake is refused with its line. `path` is what to call the file. */
export function parseCheckedYaml<T>(source: string, path: string, format: YamlFormat<T>): T {
  const { schema, hint, maxTokens, prepare } = format
  const { document, lineAt } = parseYaml(source, path, maxTokens)
  const refuse = (offset: number, problem: string): AstraError =>
    invalid(`${path}, line ${lineAt(offset)}: ${problem}.`, hint)

  const [syntax] = document.errors
  if (syntax) throw refuse(syntax.pos[0], syntaxProblem(syntax, source.split(/\r\n?|\n/)[lineAt(syntax.pos[0]) - 1]))
  prepare?.(document)
  // Their size has been checked.
  const data: unknown = document.toJS({ maxAliasCount: -1 })
  const result = schema.safeParse(data || {})
  if (result.success) return result.data

  // A newer format explains its unknown keys, and a misspelt key explains a missing one.
  const { issues } = result.error
  const issue = issues.find(({ code, path }) => path[0] === 'version' || code === 'unrecognized_keys') ?? issues[0]
  const keys = issue?.path ?? []
  const nodeAt = (at: PropertyKey[]): unknown => (at.length === 0 ? document.contents : document.getIn(at, true))
  if (issue?.code === 'unrecognized_keys') {
    const parent = nodeAt(keys)
    const key =
      isMap(parent) && parent.items.find((item) => isScalar(item.key) && item.key.value === issue.keys[0])?.key
    throw refuse((isNode(key) && key.range?.[0]) || 0, `unknown key "${keyText([...keys, issue.keys[0] ?? ''])}"`)
  }
  // A missing key has no line of its own, so its parent's is given.
  const node = keys.map((_, up) => nodeAt(keys.slice(0, keys.length - up))).find(isNode)
  throw refuse(node?.range?.[0] ?? 0, `${keyText(keys) || 'the file'} ${issue?.message}`)
}

/** List positions are left out, since the line says which item is meant. */
function keyText(keys: readonly PropertyKey[]): string {
  return keys.filter((key) => typeof key === 'string').join('.')
}
