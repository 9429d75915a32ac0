// A YAML file that has to fit a schema.
import { isMap, isNode, isScalar, type Document } from 'yaml'
import type * as z from 'zod'
import type { Message } from '../../base/advice'
import { invalid, type AstraError } from '../../base/errors'
import { parseYaml } from './yaml'

interface YamlFormat<T> {
  schema: z.ZodType<T>
  /** What to do about a mistake. */
  hint: Message
  maxTokens?: number
  /** May change the values before they are checked. */
  prepare?: (document: Document.Parsed) => void
}

/** A mistake is refused with its line. `path` is what to call the file. */
export function parseCheckedYaml<T>(source: string, path: string, format: YamlFormat<T>): T {
  const { schema, hint, maxTokens, prepare } = format
  const { document, lineAt } = parseYaml(source, path, maxTokens)
  const refuse = (offset: number, problem: string): AstraError =>
    invalid(`${path}, line ${lineAt(offset)}: ${problem}.`, hint)

  const [syntax] = document.errors
  if (syntax)
    throw refuse(
      syntax.pos[0],
      syntax.code === 'MULTIPLE_DOCS'
        ? 'only one YAML document is allowed'
        : `this is not valid YAML (${syntax.message})`,
    )
  prepare?.(document)
  let data: unknown
  try {
    data = document.toJS({ maxAliasCount: 100 })
  } catch {
    throw refuse(0, 'an alias is undefined, or aliases expand too far')
  }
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
