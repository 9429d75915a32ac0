import { invalid } from './errors'
import { entryOf, getOrInsert } from './json'

export const SECOND = 1000
export const MINUTE = 60 * SECOND
export const HOUR = 60 * MINUTE
export const DAY = 24 * HOUR

const UNITS = { ms: 1, s: SECOND, m: MINUTE, h: HOUR, d: DAY, w: 7 * DAY }
const LONGEST = 36_500 * DAY

/** Parses `90s`, `20m` or `7d` into milliseconds. A bare number is refused, because its unit would be a guess. */
export function parseDuration(text: string, what: string): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?)(ms|[smhdw])$/.exec(text.trim()) ?? []
  const ms = Math.round(Number(amount) * (entryOf(UNITS, unit) ?? NaN))
  if (ms > 0 && ms <= LONGEST) return ms
  throw invalid(`${what} cannot be "${text}".`, 'Give a duration above zero, with its unit: 90s, 20m, 12h or 7d.')
}

/** A server's date in milliseconds, or null when it is missing or malformed. */
export function parseTimestamp(date: string | null | undefined): number | null {
  // Date.parse alone finds a date in almost anything, such as "scan 1".
  const time = date && /^\d{4}-\d\d-\d\d/.test(date) ? Date.parse(date) : NaN
  return Number.isNaN(time) ? null : time
}

/** A day such as 2027-03-31 as the start of that day in UTC, or null if no such day exists. */
export function parseDay(text: string): number | null {
  const time = /^\d{4}-\d\d-\d\d$/.test(text) ? parseTimestamp(text) : null
  return time !== null && new Date(time).toISOString().startsWith(text) ? time : null
}

/** Parses a day (as midnight UTC) or a time with a zone. Returns null for anything else. */
export function parseMoment(text: string): number | null {
  const isZoned = /^.{10}T[\d:.]+(Z|[+-]\d\d:\d\d)$/.test(text) && parseDay(text.slice(0, 10)) !== null
  return isZoned ? parseTimestamp(text) : parseDay(text)
}

const formats = new Map<string, Intl.DateTimeFormat>()

/** Returns a cached date formatter, because creating a formatter costs far more than using it. */
export function dateFormat(options: Intl.DateTimeFormatOptions): Intl.DateTimeFormat {
  return getOrInsert(formats, JSON.stringify(options), () => new Intl.DateTimeFormat('en-GB', options))
}

export function validateTimeZone(name: string | null | undefined): string | undefined {
  try {
    return name ? dateFormat({ timeZone: name }).resolvedOptions().timeZone : undefined
  } catch {
    return undefined
  }
}

/** The day in UTC: 2030-01-31. */
export function isoDay(time: number): string {
  return isoSeconds(time).slice(0, 10)
}

/** Formats a time in ISO 8601 with whole seconds, which is the precision that the server stores. */
export function isoSeconds(time: number): string {
  return new Date(time).toISOString().replace(/\.\d+Z$/, 'Z')
}

export function newestFirst(a: { createdAt: string | null }, b: { createdAt: string | null }): number {
  return (parseTimestamp(b.createdAt) ?? 0) - (parseTimestamp(a.createdAt) ?? 0)
}
