import { collectAll } from '../../api/listing'
import { entryOf, keysOf } from '../../base/json'
import type { Context } from '../context'

const ALERTS = {
  'scan.progress': 'A scan moves on',
  'scan.summary': 'The summary of a finished scan',
  'scan.certificate': 'A certificate is issued',
  'scan.auditor': 'An auditor is assigned',
  'scan.auth': 'A scan cannot sign in to its target',
  vuln: 'An issue is found',
  'vuln.status': 'An issue changes status',
  'vuln.comment': 'An issue gets a comment',
  'project.summary': 'The summary of a project',
  'team.member': 'The team changes',
  integration: 'Integrations',
  'subscription.payment': 'Payments',
  updates: 'Product news',
}
export const ALERT_TYPES = keysOf(ALERTS)

export interface AlertSetting {
  type: string
  /** Both are null when the server holds no setting for the type, so that its own default applies. */
  id: string | null
  enabled: boolean | null
  description: string | null
}

/** One row for each type: the known ones, then any other that the server has. */
export async function alertSettings({ api }: Context): Promise<AlertSetting[]> {
  const rows = await collectAll(api.alerts.list((await api.users.me()).id), 'alert settings')
  return [...new Set([...ALERT_TYPES, ...rows.flatMap((row) => row.type ?? [])])].map((type) => {
    const row = rows.find((other) => other.type === type)
    return { type, id: row?.id ?? null, enabled: row?.enabled ?? null, description: entryOf(ALERTS, type) ?? null }
  })
}
