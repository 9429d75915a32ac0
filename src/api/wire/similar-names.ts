// Finds the server's field names that may correspond to a known field.
import { foldName } from '../../base/text'

/** Each string is a group of synonyms. */
const SYNONYMS = [
  'content comment message text body',
  'createdBy author user userAccount owner',
  'assignedTo assignee',
  'status state',
  'title name',
  'note description reason comment',
  'dueAt deadline',
  'expiresAt validUntil until',
  'cancelledAt abortedAt',
  'ipAddress ip address',
  'site website',
  'labels tags',
]

/** Whether a key of a reply can be the name of a field. A key may itself be data, such as an id or an address. */
export function isFieldName(key: string): boolean {
  return /^[a-z][a-z_-]{0,39}\d?$/i.test(key) && key !== 'id'
}

/** Splits a name into lower-case, singular words. */
export function splitWireName(name: string): string[] {
  return name
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter(Boolean)
    .map((word) => word.replace(/ies$/, 'y').replace(/(?<![su])s$/, ''))
}

/**
 * Returns a name's distinctive words. `dueAt`, `dueDate` and `due_on` give the same result, as do `cancelledAt` and
 * `canceledAt`.
 */
export function listWordStems(name: string): string[] {
  const words = splitWireName(name)
  return words
    .filter((word) => words.length === 1 || !/^(at|on|date|time|is)$/.test(word))
    .map((word) => word.replace(/^cancel.*/, 'cancel').replace(/^expir.*/, 'expire'))
}

function scoreLikeness(ours: string, theirs: string): number {
  const a = listWordStems(ours).join(' ')
  const b = listWordStems(theirs).join(' ')
  if (foldName(ours) === foldName(theirs)) return 3
  if (a === b) return 2
  const areSynonyms = SYNONYMS.some((group) => {
    const stems = group.split(' ').map((name) => listWordStems(name).join(' '))
    return stems.includes(a) && stems.includes(b)
  })
  // A suffix also counts as similar, as `scanType` is to `automatedScanType`.
  return areSynonyms || a.endsWith(` ${b}`) || b.endsWith(` ${a}`) ? 1 : 0
}

/**
 * Returns the names in `theirs` that are most similar to `ours`. More than one result means that the match is
 * ambiguous.
 */
export function findSimilarNames(ours: string, theirs: readonly string[]): string[] {
  const best = Math.max(1, ...theirs.map((name) => scoreLikeness(ours, name)))
  return theirs.filter((name) => scoreLikeness(ours, name) === best)
}
