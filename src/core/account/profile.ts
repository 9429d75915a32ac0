import type { TwoFactorOptions } from '../../api/account/users'
import { collectAll } from '../../api/listing'
import { readBackHints } from '../../api/records/absent'
import { wasSent } from '../../api/records/source'
import { advice, astra } from '../../base/advice'
import { AstraError, invalid } from '../../base/errors'
import { entryOf, keysOf } from '../../base/json'
import { validateTimeZone } from '../../base/time'
import { isLoopback } from '../../base/validate'
import type { Context } from '../context'

const MAX_NAME_LENGTH = 255

export function parseName(text: string, what: string): string {
  const name = text.trim()
  if (name !== '' && name.length <= MAX_NAME_LENGTH) return name
  throw invalid(`${what} is ${name ? 'too long' : 'empty'}.`, `Give 1 to ${MAX_NAME_LENGTH} characters.`)
}

/** Maps the outdated time zone names that Node lists to their current names. */
const RENAMED = {
  'Africa/Asmera': 'Africa/Asmara',
  'America/Buenos_Aires': 'America/Argentina/Buenos_Aires',
  'America/Godthab': 'America/Nuuk',
  'America/Indianapolis': 'America/Indiana/Indianapolis',
  'Asia/Calcutta': 'Asia/Kolkata',
  'Asia/Katmandu': 'Asia/Kathmandu',
  'Asia/Rangoon': 'Asia/Yangon',
  'Asia/Saigon': 'Asia/Ho_Chi_Minh',
  'Atlantic/Faeroe': 'Atlantic/Faroe',
  'Europe/Kiev': 'Europe/Kyiv',
  'Pacific/Enderbury': 'Pacific/Kanton',
  'Pacific/Ponape': 'Pacific/Pohnpei',
  'Pacific/Truk': 'Pacific/Chuuk',
}

export function listTimeZones(): string[] {
  return [
    'UTC',
    ...Intl.supportedValuesOf('timeZone')
      .map((zone) => entryOf(RENAMED, zone) ?? zone)
      .sort(),
  ]
}

export function parseTimeZone(text: string): string {
  const typed = text.trim().replaceAll(' ', '_')
  const listed = listTimeZones().find((zone) => zone.toLowerCase() === typed.toLowerCase())
  if (listed) return listed
  // The list has only one name for each zone, so aliases are checked separately.
  if (/^[A-Z]\w+(\/[A-Z][\w+-]+)+$/.test(typed) && validateTimeZone(typed)) return typed
  const near =
    typed.length > 2 ? listTimeZones().filter((zone) => zone.toLowerCase().includes(typed.toLowerCase())) : []
  throw invalid(
    `"${text}" is not a time zone.`,
    near.length > 0 ? `Did you mean: ${near.slice(0, 5).join(', ')}` : 'Give a name such as Europe/Berlin or UTC.',
  )
}

/**
 * Validates a URL from the server. Only web URLs may be opened, because the system's opener would also run a local
 * file.
 */
export function requireWebUrl(address: string | null, what: string): string {
  const url = address && URL.canParse(address) ? new URL(address) : undefined
  if (url?.protocol === 'https:' || (url?.protocol === 'http:' && isLoopback(url))) return url.href
  throw new AstraError('bad_reply', `The server gave no https address for ${what}.`, {
    hint: advice`Use the web dashboard for this: ${astra('open')}`,
  })
}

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
  /** `id` and `enabled` are null if the server has no setting for the alert type, and so applies its default. */
  id: string | null
  enabled: boolean | null
  description: string | null
}

/** Lists one row per alert type: the known types, then any others that the server has. */
export async function loadAlertSettings({ api }: Context): Promise<AlertSetting[]> {
  const rows = await collectAll(api.alerts.list((await api.users.me()).id), 'alert settings')
  return [...new Set([...ALERT_TYPES, ...rows.flatMap((row) => row.type ?? [])])].map((type) => {
    const row = rows.find((other) => other.type === type)
    return { type, id: row?.id ?? null, enabled: row?.enabled ?? null, description: entryOf(ALERTS, type) ?? null }
  })
}

export interface TwoFactorStatus extends TwoFactorOptions {
  enabled: boolean
  authenticator: boolean
}

/** Creates the error for a reply that lacks expected fields. `lacking` names those fields. */
export function createUnreadableReplyError(message: string, reply: object, lacking: object): AstraError {
  return new AstraError('bad_reply', message, {
    hint: [...readBackHints(reply, lacking), advice`Use the web dashboard for this: ${astra('open', 'security')}`],
  })
}

export async function loadTwoFactorStatus({ api }: Context): Promise<TwoFactorStatus> {
  const options = await api.twoFactor.readOptions()
  // An unreadable reply must not be reported as "off".
  if (!wasSent(options, 'methods'))
    throw createUnreadableReplyError('The server did not say which second factors the account has.', options, {
      methods: [],
    })
  const { methods } = options
  return { ...options, enabled: methods.length > 0, authenticator: methods.some((method) => method.startsWith('totp')) }
}

export function parseAuthenticatorCode(text: string): string {
  const code = text.replace(/[\s-]/g, '')
  if (/^(\d{6}|\d{8})$/.test(code)) return code
  throw invalid('The code must be 6 or 8 digits.', 'Type what the authenticator shows now.')
}
