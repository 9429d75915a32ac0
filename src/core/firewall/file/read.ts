// A firewall file, read and checked. It asks the server for nothing.
import { createHash } from 'node:crypto'
import { dirname, resolve } from 'node:path'
import { isCollection, isScalar, visit, type Document, type Scalar } from 'yaml'
import { parseJson } from '../../../base/json'
import { readLimited } from '../../../base/reading/input'
import { LIMITS } from '../../../base/reading/limits'
import { decodeText } from '../../../base/text'
import { parseCheckedYaml } from '../../config/yaml'
import { fileSchema, type Entry } from './schema'

export interface FirewallFile {
  /** What to call it in a message. */
  name: string
  /** Where its local sources must lie. */
  folder: string
  /** Of its text. */
  digest: string
  entries: Entry[]
}

/** JsonLogic tells 5 from "5", so under a booster's `rule` a bare number, true, false or null is not text. */
function typeRules(document: Document.Parsed): void {
  const type = (node: Scalar): void => {
    const value = node.type === 'PLAIN' ? parseJson(String(node.value)) : undefined
    if (value !== undefined) node.value = value
  }
  visit(document, {
    Pair(_, { key, value }) {
      if (!isScalar(key)) return undefined
      // A feed may be named "rule".
      if (key.value === 'feeds') return visit.SKIP
      if (key.value !== 'rule') return undefined
      if (isScalar(value)) type(value)
      if (isCollection(value)) visit(value, { Scalar: (at, node) => (at === 'key' ? undefined : type(node)) })
      return visit.SKIP
    },
  })
}

export function parseFirewallFile(text: string, name: string, folder: string): FirewallFile {
  const hint = 'Nothing was changed. docs/firewall-file.md lists the keys.'
  const format = { schema: fileSchema, hint, maxTokens: LIMITS.firewallFileTokens, prepare: typeRules }
  const digest = createHash('sha256').update(text).digest('hex').slice(0, 32)
  return { name, folder, digest, entries: parseCheckedYaml(text, name, format).sites }
}

export async function readFirewallFile(name: string, cwd: string): Promise<FirewallFile> {
  const path = resolve(cwd, name)
  return parseFirewallFile(decodeText(await readLimited(path, LIMITS.firewallFileBytes)), name, dirname(path))
}
