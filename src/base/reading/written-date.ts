// Parses dates as people and spreadsheets write them. It is separate from time.ts because it loads a library.
import { strict } from 'chrono-node/en'
import { isoDay, parseDay, SECOND, parseTimestamp } from '../time'

export interface WrittenDate {
  /** The day as it was written, in the form 2031-03-04. */
  day: string
  /** The time in milliseconds. UTC is assumed unless a zone was named, and a date without a time means midnight. */
  time: number
}

const NOT_A_DATE = 'is not a date such as 2031-03-04'
const LONGEST = 80
const ISO =
  /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(?:UTC|(Z|[+-]\d\d(?::?\d\d)?)(?: [A-Z]{3,5})?)?)?$/
const IN_NUMBERS = /(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])/

function joinDateParts(year: string | number, month: string | number, day: string | number): string {
  return [String(year).padStart(4, '20'), ...[month, day].map((part) => String(part).padStart(2, '0'))].join('-')
}

/** Lists every date that three numbers could mean, when the first number is not a four-digit year. */
function listPossibleDays([, first = '', , second = '', third = '']: RegExpExecArray): string[] {
  const days = [joinDateParts(third, first, second), joinDateParts(third, second, first)]
  if (first.length === 2 && third.length === 2) days.push(joinDateParts(first, second, third))
  return [...new Set(days)].filter((day) => parseDay(day) !== null)
}

function readIso(text: string): WrittenDate | undefined {
  const [, day = '', clock = '00:00', zone = 'Z'] = ISO.exec(text) ?? []
  const time =
    parseDay(day) === null ? null : parseTimestamp(`${day}T${clock}${zone.length === 3 ? `${zone}:00` : zone}`)
  return time === null ? undefined : { day, time }
}

function readWords(text: string): WrittenDate | string {
  if (/\b(IST|CST)$/.test(text)) return 'names a time zone that has several meanings; write its offset, such as +05:30'
  const [found] = strict.parse(text, { instant: new Date(0), timezone: 0 })
  if (found?.text !== text || found.end) return NOT_A_DATE
  const { start } = found
  const parts = (['year', 'month', 'day'] as const).map((part) => (start.isCertain(part) ? start.get(part) : null))
  const [year, month, date] = parts
  if (!year || !month || !date) return 'lacks its day, its month or its year'
  if (year < 2000 && !text.includes(String(year))) return 'needs all four digits of its year'
  const day = joinDateParts(year, month, date)
  const time = start.isCertain('hour') ? start.date().getTime() : parseDay(day)
  return time === null ? NOT_A_DATE : { day, time }
}

/** Parses an unambiguous date. Otherwise returns the problem as text to put after the date, such as "is not a date". */
export function readDate(written: string): WrittenDate | string {
  if (written.length > LONGEST) return NOT_A_DATE
  const text = written
    .trim()
    .replace(/\s+/g, ' ')
    .replace(/^(\d{4})[/.](\d\d)[/.](\d\d)|^(20\d\d)(\d\d)(\d\d)$/, '$1$4-$2$5-$3$6')
  if (/^\d{10}(\.\d+|\d{3})?$/.test(text)) {
    const time = /^\d{13}$/.test(text) ? Number(text) : Number(text) * SECOND
    return { day: isoDay(time), time }
  }
  if (/^[\d.]+$/.test(text) && Number(text) > 0) return 'is a bare number; in a spreadsheet, format the cell as a date'
  const numbers = IN_NUMBERS.exec(text)
  if (!numbers) return readIso(text) ?? readWords(text)
  const [day, ...others] = listPossibleDays(numbers)
  if (!day) return NOT_A_DATE
  if (others.length > 0) return `could be ${[day, ...others].join(' or ')}; write the year first, in four digits`
  const rewritten = text.replace(numbers[0], day)
  return readIso(rewritten) ?? readWords(rewritten)
}
