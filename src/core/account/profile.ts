import { advice, astra } from '../../base/advice'
import { AstraError, invalid } from '../../base/errors'
import { entryOf } from '../../base/json'
import { knownTimeZone } from '../../base/time'
import { isLoopback } from '../../base/validate'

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

/** Only a web page may go to the system's opener, since that would also run a local file. */
export function webAddress(address: string | null, what: string): string {
  const url = address && URL.canParse(address) ? new URL(address) : undefined
  if (url?.protocol === 'https:' || (url?.protocol === 'http:' && isLoopback(url))) return url.href
  throw new AstraError('bad_reply', `The server gave no https address for ${what}.`, {
    hint: advice`Use the web dashboard for this: ${astra('open')}`,
  })
}
