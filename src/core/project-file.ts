import { existsSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import type * as z from 'zod'
import { invalid, type AstraError } from '../base/errors'
import type { projectSchema } from './project-schema'
import { readLimited } from './read-input'
import { decodeText } from './text'

const FILE_NAME = '.astra.yml'
const MAX_BYTES = 1024 * 1024

export type ProjectFile = z.infer<typeof projectSchema> & { path?: string }

/** The nearest `.astra.yml`, or the file given in its place. With none, no settings. */
export async function loadProjectFile(cwd: string, given: string | false | undefined): Promise<ProjectFile> {
  const path = given === false ? undefined : given === undefined ? findUpwards(cwd) : resolve(cwd, given)
  if (!path) return {}
  const text = decodeText(await readLimited(path, MAX_BYTES))
  const [{ LineCounter, parseDocument, isMap, isNode, isScalar }, { projectSchema }] = await Promise.all([
    import('yaml'),
    import('./project-schema'),
  ])
  const lineCounter = new LineCounter()
  // The failsafe schema keeps every value as text: an id of 007 or 1e3 must not turn into a number.
  const document = parseDocument(text, { schema: 'failsafe', lineCounter, prettyErrors: false })
  const refuse = (offset: number, problem: string): AstraError =>
    invalid(
      `${path}, line ${lineCounter.linePos(offset).line}: ${problem}.`,
      'Correct the file, or leave it out with --no-config.',
    )

  const [syntax] = document.errors
  if (syntax)
    throw refuse(syntax.pos[0], syntax.code === 'MULTIPLE_DOCS' ? 'only one YAML document is allowed' : syntax.message)
  let data: unknown
  try {
    data = document.toJS({ maxAliasCount: 100 })
  } catch {
    throw refuse(0, 'an alias is undefined, or aliases expand too far')
  }
  const result = projectSchema.safeParse(data || {})
  if (result.success) return { ...result.data, path }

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

function findUpwards(dir: string): string | undefined {
  const path = join(dir, FILE_NAME)
  if (existsSync(path)) return path
  return dirname(dir) === dir ? undefined : findUpwards(dirname(dir))
}
