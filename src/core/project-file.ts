import { existsSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import * as z from 'zod'
import { SEVERITIES } from '../api/vocabulary'
import { invalid, type AstraError } from '../base/errors'
import { readLimited } from './read-input'
import { decodeText } from './text'

const FILE_NAME = '.astra.yml'
const MAX_BYTES = 1024 * 1024

/** A key with nothing after it reads as the empty string. */
function optional<T>(schema: z.ZodType<T>): z.ZodOptional<z.ZodType<T | undefined>> {
  return z.preprocess((value) => (value === '' ? undefined : value), schema.optional()).optional()
}

const name = z.string('must be a name or an id').trim().min(1, 'must be a name or an id')

// Anyone who can open a pull request can edit this file, so it has no key for an origin, a route or a credential.
const schema = z.strictObject(
  {
    version: z.literal('1', 'is a format that this astra does not know; upgrade astra').optional(),
    project: name.optional(),
    site: name.optional(),
    neverBlock: optional(z.array(z.string('must be an address or a network'), 'must be a list')),
    gate: optional(
      z.strictObject(
        { failOn: z.enum(SEVERITIES, `must be one of ${SEVERITIES.join(', ')}`).optional() },
        'must hold keys and values',
      ),
    ),
  },
  'must hold keys and values',
)

export type ProjectFile = z.infer<typeof schema> & { path?: string }

/** The nearest `.astra.yml`, or the file given in its place. With none, no settings. */
export async function loadProjectFile(cwd: string, given: string | false | undefined): Promise<ProjectFile> {
  const path = given === false ? undefined : given === undefined ? findUpwards(cwd) : resolve(cwd, given)
  if (!path) return {}
  const text = decodeText(await readLimited(path, MAX_BYTES))
  const { LineCounter, parseDocument, isMap, isNode, isScalar } = await import('yaml')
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
  const result = schema.safeParse(data || {})
  if (result.success) return { ...result.data, path }

  const [issue] = result.error.issues
  const keys = issue?.path ?? []
  const nodeAt = (at: PropertyKey[]): unknown => (at.length === 0 ? document.contents : document.getIn(at, true))
  if (issue?.code === 'unrecognized_keys') {
    const parent = nodeAt(keys)
    const key =
      isMap(parent) && parent.items.find((item) => isScalar(item.key) && item.key.value === issue.keys[0])?.key
    throw refuse((isNode(key) && key.range?.[0]) || 0, `unknown key "${[...keys, issue.keys[0]].join('.')}"`)
  }
  // A missing key has no line of its own, so its parent's is given.
  const node = [nodeAt(keys), nodeAt(keys.slice(0, -1))].find(isNode)
  throw refuse(node?.range?.[0] ?? 0, `${keys.join('.') || 'the file'} ${issue?.message}`)
}

function findUpwards(dir: string): string | undefined {
  const path = join(dir, FILE_NAME)
  if (existsSync(path)) return path
  return dirname(dir) === dir ? undefined : findUpwards(dirname(dir))
}
