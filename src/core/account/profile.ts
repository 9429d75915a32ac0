import type { User, UserChanges } from '../../api/account/users'
import { AstraError, invalid } from '../../base/errors'
import { entryOf, keysOf } from '../../base/json'
import { knownTimeZone } from '../../base/time'
import { isLoopback } from '../../base/validate'
import { writeAndConfirm } from '../confirm-write'
import type { Context } from '../context'

const MAX_NAME_LENGTH = 255

export function parseName(text: string, what: string): string {
  const name = text.trim()
  if (name !== '' && name.length <= MAX_NAME_LENGTH) return name
  throw invalid(`${what} is ${name ? 'too long' : 'empty'}.`, `Give 1 to ${MAX_NAME_LENGTH} characters.`)
}

/** Node lists these zones under names that have since been given up. */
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

export function timeZones(): string[] {
  return [
    'UTC',
    ...Intl.supportedValuesOf('timeZone')
      .map((zone) => entryOf(RENAMED, zone) ?? zone)
      .sort(),
  ]
}

export function parseTimeZone(text: string): string {
  const typed = text.trim().replaceAll(' ', '_')
  const listed = timeZones().find((zone) => zone.toLowerCase() === typed.toLowerCase())
  if (listed) return listed
  // The list has one name for each zone, and most have others.
  if (/^[A-Z]\w+(\/[A-Z][\w+-]+)+$/.test(typed) && knownTimeZone(typed)) return typed
  const near = typed.length > 2 ? timeZones().filter((zone) => zone.toLowerCase().includes(typed.toLowerCase())) : []
  throw invalid(
    `"${text}" is not a time zone.`,
    near.length > 0 ? `Did you mean: ${near.slice(0, 5).join(', ')}` : 'Give a name such as Europe/Berlin or UTC.',
  )
}

/** Those of the changes that the account does not show yet. */
export function differences(user: User, changes: UserChanges): UserChanges {
  const differing: UserChanges = {}
  for (const key of keysOf({ firstName: 0, lastName: 0, timezone: 0 }))
    if (changes[key] !== undefined && changes[key] !== user[key]) differing[key] = changes[key]
  return differing
}

function freshUser({ api }: Context): Promise<User> {
  api.users.forgetMe()
  return api.users.me()
}

export function updateAccount(ctx: Context, user: User, changes: UserChanges): Promise<User> {
  const missing = (now: User): string[] => Object.keys(differences(now, changes))
  return writeAndConfirm({
    write: () => ctx.api.users.update(user.id, changes),
    read: () => freshUser(ctx),
    shows: (now) => missing(now).length === 0,
    wanted: changes,
    describe: (now) => `the account does not show the new ${missing(now).join(' and ')}`,
  })
}

export function verifyAccount(ctx: Context, user: User): Promise<User> {
  return writeAndConfirm({
    write: () => ctx.api.users.verify(user.id),
    read: () => freshUser(ctx),
    shows: (now) => now.isVerified === true,
    describe: () => 'the account is not verified yet. Look for an email with a link in it',
  })
}

/** An address from the server goes to the system's opener, which would as gladly run a file: only web pages pass. */
export function webAddress(address: string | null, what: string): string {
  const url = address && URL.canParse(address) ? new URL(address) : undefined
  if (url?.protocol === 'https:' || (url?.protocol === 'http:' && isLoopback(url))) return url.href
  throw new AstraError('bad_reply', `The server gave no https address for ${what}.`, {
    hint: 'Use the web dashboard for this: astra open',
  })
}

export async function supportPortalUrl({ api }: Context, user: User): Promise<string> {
  return webAddress(await api.users.supportPortal(user.id), 'the support portal')
}
