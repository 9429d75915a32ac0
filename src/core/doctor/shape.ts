// Compares replies with what the client expects. The schemas forgive everything, so a difference shows as a value
// that was sent and then read as nothing. Only the schemas' own field names come out of here, never a value.
import type { Client } from '../../api/client'
import { asList } from '../../api/hydra'
import { resourceOf } from '../../api/replies'
import { schemaOf } from '../../api/schemas'
import { routes, type RouteName } from '../../api/wire'
import { isList, isRecord } from '../../base/json'

/** The server leaves out null fields, so a missing one is a fault only where nothing works without it. */
const ESSENTIAL: Partial<Record<RouteName, string[]>> = {
  'users.me': ['email', 'roles'],
  'sites.list': ['domain', 'state'],
  'ip-rules.list': ['ipAddress', 'type'],
  'projects.list': ['name', 'state'],
  'audits.list': ['mode', 'progress'],
  'issues.list': ['title', 'severity', 'status'],
  'notifications.list': ['state'],
  '2fa.options': ['methods'],
}

function unread(sent: unknown, read: unknown, field: string): string[] {
  if (sent === null || sent === undefined || sent === read) return []
  if (read === null || (isList(read) && !asList(sent))) return [field]
  if (isList(read) && isList(sent)) {
    const items = sent.filter((item) => item !== null)
    return read.length < items.length ? [field] : read.flatMap((item, index) => unread(items[index], item, field))
  }
  if (!isRecord(read)) return []
  // A relation may be a bare link, and PHP writes an empty map as [].
  if (!isRecord(sent)) return 'id' in read || (isList(sent) && sent.length === 0) ? [] : [field]
  return Object.keys(read).flatMap((key) => unread(sent[key], read[key], field ? `${field}.${key}` : key))
}

export interface ShapeDifferences {
  malformed: string[]
  missing: string[]
}

export function compareShape({ translator }: Client, name: RouteName, replies: unknown[]): ShapeDifferences {
  const schema = schemaOf(resourceOf(name), routes[name].only)
  const records = replies.map((reply) => translator.inward(resourceOf(name), reply))
  const malformed = records.flatMap((record) => {
    const { data, error } = schema.safeParse(record)
    return error ? [error.issues[0]?.path.join('.') ?? ''] : unread(record, data, '')
  })
  const sent = new Set(records.flatMap((record) => (isRecord(record) ? Object.keys(record) : [])))
  const isData = (key: string): boolean => key !== 'id' && !key.startsWith('@')
  const blank = schema.safeParse({ id: '1' }).data
  const expected = isRecord(blank) ? Object.keys(blank).filter(isData) : []
  const isForeign = name !== 'plugin.versions' && [...sent].some(isData) && !expected.some((key) => sent.has(key))
  const needed = isForeign ? expected : records.length > 0 ? (ESSENTIAL[name] ?? []) : []
  return {
    malformed: [...new Set(malformed.map((field) => field || '(the whole reply)'))],
    missing: needed.filter((key) => !sent.has(key)),
  }
}
