// Parses and validates a firewall file, without contacting the server.
import { createHash } from 'node:crypto'
import { dirname, resolve } from 'node:path'
import { isCollection, isScalar, visit, type Document, type Scalar } from 'yaml'
import { advice, astra } from '../../../base/advice'
import { invalid } from '../../../base/errors'
import { parseJson } from '../../../base/json'
import { readLimited } from '../../../base/reading/input'
import { LIMITS } from '../../../base/reading/limits'
import { decodeText } from '../../../base/reading/decode'
import { parseCheckedYaml, YAML_NULL } from '../../config/yaml'
import { fileSchema, type FileEntry } from './schema'

export interface FirewallFile {
  /** The file's name in messages. */
  name: string
  /** The folder that must contain the file's local feed sources. */
  folder: string
  /** A hash of the file's text. */
  digest: string
  groups: Record<string, string[]>
  /** The tags of rules that other tools manage. */
  externalTags: string[]
  entries: FileEntry[]
}

/**
 * Restores the types of bare numbers, booleans and nulls under a booster's `rule`, because JsonLogic treats 5 and "5"
 * differently.
 */
function typeRules(document: Document.Parsed): void {
  const type = (node: Scalar): void => {
    if (node.type !== 'PLAIN') return
    const text = String(node.value)
    const value = YAML_NULL.test(text) ? null : parseJson(text)
    if (value !== undefined) node.value = value
  }
  visit(document, {
    Pair(_, { key, value }) {
      if (!isScalar(key)) return undefined
      // A feed or a group may be named "rule".
      if (key.value === 'feeds' || key.value === 'groups') return visit.SKIP
      if (key.value !== 'rule') return undefined
      if (isScalar(value)) type(value)
      if (isCollection(value)) visit(value, { Scalar: (at, node) => (at === 'key' ? undefined : type(node)) })
      return visit.SKIP
    },
  })
}

export function parseFirewallFile(text: string, name: string, folder: string): FirewallFile {
  if (/^\s*\{\s*"format":\s*"astra-firewall-plan"/.test(text))
    throw invalid(
      `${name} is a saved plan, and not a firewall file.`,
      advice`To apply it: ${astra('firewall apply', { plan: name })}`,
    )
  const hint = 'Nothing was changed. docs/firewall-file.md lists the keys.'
  const format = { schema: fileSchema, hint, maxTokens: LIMITS.firewallFileTokens, prepare: typeRules }
  const digest = createHash('sha256').update(text).digest('hex').slice(0, 32)
  const { groups = {}, externalTags = [], sites } = parseCheckedYaml(text, name, format)
  return { name, folder, digest, groups, externalTags, entries: sites }
}

export async function readFirewallFile(name: string, cwd: string): Promise<FirewallFile> {
  const path = resolve(cwd, name)
  return parseFirewallFile(decodeText(await readLimited(path, LIMITS.firewallFileBytes)), name, dirname(path))
}
