import { entryOf } from '../../base/json'
import { capitalise } from '../../base/text'
import { dateFormat, DAY, HOUR, MINUTE, parseTimestamp } from '../../base/time'
import { muted, type Column, type Format, type Span, type Tone } from './document'

const AGES: [size: number, unit: string][] = [
  [365 * DAY, 'y'],
  [30 * DAY, 'mo'],
  [DAY, 'd'],
  [HOUR, 'h'],
  [MINUTE, 'm'],
]

/** Formats a date relative to now, such as "3d ago" or "in 2h". */
export function formatRelativeDate(date: string | null, { now }: Pick<Format, 'now'>): string {
  const time = parseTimestamp(date)
  if (time === null) return date ?? ''
  // The extra minute keeps a rule that was just set to last 7d from showing as 6d.
  const distance = time > now ? time - now + MINUTE : now - time
  const [size, unit] = AGES.find(([least]) => distance >= least) ?? []
  if (!size || Math.abs(time - now) < MINUTE) return 'just now'
  const amount = `${Math.floor(distance / size)}${unit}`
  return time > now ? `in ${amount}` : `${amount} ago`
}

/** Formats a date from the last seven days as a weekday and time, and any other date in full. */
export function formatCalendarDate(date: string | null, { now, timeZone }: Pick<Format, 'now' | 'timeZone'>): string {
  const time = parseTimestamp(date)
  if (time === null) return date ?? ''
  const recent = time <= now + MINUTE && now - time < 7 * DAY
  const parts: Intl.DateTimeFormatOptions = recent
    ? { weekday: 'long', hour: '2-digit', minute: '2-digit' }
    : { day: 'numeric', month: 'short', year: 'numeric' }
  return dateFormat({ ...parts, timeZone }).format(time)
}

/** Abbreviates a number, as in 1.2K, 3M, 4B and 5T. */
export function formatCompactNumber(count: number): string {
  return new Intl.NumberFormat('en-US', { notation: 'compact', maximumFractionDigits: 1 }).format(count)
}

/** Converts a code such as `pending_setup` to "Pending setup". */
export function words(value: string | null): string {
  return capitalise(value?.replaceAll('_', ' ') ?? '')
}

/** Display names for the codes that `words` cannot convert. */
const NAMES = { vapt: 'Pentest', waf: 'Firewall', api: 'API', dns: 'DNS', ios: 'iOS', saas: 'SaaS' }

/** Formats one of the service's codes for the current front end, as either a display name or the code itself. */
export function formatServiceCode(
  code: string | null,
  { showsNames }: Format,
  nameOf?: (code: string) => string,
): string {
  if (!code || !showsNames) return code ?? ''
  return nameOf?.(code) ?? entryOf(NAMES, code) ?? words(code)
}

/**
 * Builds a column that gives the raw value to pipes and a label to people. `value` returns undefined for a row that the
 * column does not apply to.
 */
export function labelColumn<T, V extends string | null>(
  header: string,
  value: (row: T) => V | undefined,
  label: (value: V) => Span,
  more?: Pick<Column<T>, 'optional' | 'shrinkTo'>,
): Column<T> {
  const show = (known: V | undefined): Span => (known === undefined ? '' : label(known))
  return { header, value, show: (row) => show(value(row)), ...more }
}

export function codeColumn<T>(
  header: string,
  value: (row: T) => string | null,
  nameOf?: (code: string) => string,
): Column<T> {
  return { header, value, show: (row, format) => formatServiceCode(value(row), format, nameOf) }
}

export function scoreTone(score: number): Tone {
  return score < 25 ? 'danger' : score < 50 ? 'caution' : score < 75 ? 'warn' : 'good'
}

export const idColumn: Column<{ id: string }> = labelColumn('ID', (row) => row.id, muted)

export function createdColumn(header: string): Column<{ createdAt: string | null }> {
  return dateColumn(header, (row) => row.createdAt)
}

export function dateColumn<T>(header: string, value: (row: T) => string | null): Column<T> {
  return { header, value, show: (row, format) => muted(formatRelativeDate(value(row), format)), optional: true }
}
