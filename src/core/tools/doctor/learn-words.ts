// Learns how the server spells our state words. A word that is more than another spelling is for the user to place:
// a wrong pair could make an open issue read as a closed one.
import { routes } from '../../../api/wire'
import { wireName, wireWord, type PlacedField } from '../../../api/wire/corrections'
import { plainName } from '../../../api/wire/similar-names'
import { entryOf } from '../../../base/json'
import { capitalised } from '../../../base/text'
import type { Evidence, Row } from './evidence'
import type { Lessons } from './lessons'

/** These narrow a question down, and never answer it. */
const LIKE_WORDS: Record<string, string[]> = {
  unsolved: ['open', 'unresolved', 'new'],
  under_review: ['inreview', 'review'],
  solved: ['resolved', 'fixed', 'closed'],
  wont_fix: ['acceptedrisk', 'riskaccepted'],
  info: ['informational', 'informative'],
  medium: ['moderate'],
  block: ['deny', 'blocked', 'blacklist'],
  trust: ['allow', 'trusted', 'whitelist'],
  cancelled: ['canceled'],
}
const MOST_QUESTIONS = 8

const STYLES: ((word: string) => string)[] = [
  (word) => word,
  (word) => word.toUpperCase(),
  capitalised,
  (word) => word.replaceAll('_', '-'),
  (word) => word.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase()),
]

/** Short, and with no room for an id, an address or a token. */
export function isWord(value: unknown): value is string {
  return typeof value === 'string' && /^[a-z][a-z_ -]{0,39}\d{0,5}$/i.test(value)
}

export function wordKey({ owner, name }: PlacedField, word: string): string {
  return `values.${owner}.${name}.${word}`
}

/** The server's words for a field, the surest source first. */
function wordsFor(lessons: Lessons, one: PlacedField, evidence: Evidence): string[][] {
  const theirs = wireName(lessons.corrections, one)
  const bodies = evidence.bodies.filter(({ route }) => routes[route].body?.includes(one.name))
  const reads = one.field.sentOnly ? undefined : evidence
  const valuesIn = (rows: Row[] = []): unknown[] => rows.flatMap((row) => entryOf(row, theirs))
  const properties = [...(reads?.documented ?? []), ...bodies.flatMap(({ documented }) => documented)]
  return [
    properties.flatMap(({ name, words }) => (name === theirs ? words : [])),
    valuesIn(reads?.rows),
    [...valuesIn(reads?.recordedRows), ...valuesIn(bodies.flatMap(({ accepted }) => accepted))],
    reads?.recordedFilters.flatMap(([name, value]) => (name === theirs ? [value] : [])) ?? [],
  ].map((values) => [...new Set(values)].filter(isWord))
}

export function learnWords(lessons: Lessons, one: PlacedField, evidence: Evidence): void {
  const ours = Object.keys(one.field.words ?? {})
  const sources = wordsFor(lessons, one, evidence)
  const spelling = (word: string): string => wireWord(lessons.corrections, one, word)
  const met = new Set<string>()
  for (const word of ours) {
    // Our own word may have been given to another, as where the server's "solved" still awaits review.
    const taken = ours.filter((other) => other !== word).map((other) => plainName(spelling(other)))
    const spellings = [spelling(word), word].map(plainName).filter((plain) => !taken.includes(plain))
    const found = sources
      .flatMap((words) => spellings.map((plain) => words.filter((theirs) => plainName(theirs) === plain)))
      .find((words) => words.length > 0)
    if (!found) continue
    met.add(word)
    if (found.includes(spelling(word))) continue
    if (found.length === 1) lessons.set(wordKey(one, word), found[0])
    else lessons.askFor(wordKey(one, word), `How is ${word} spelt in ${one.owner}?`, found)
  }

  // A word that no row happens to hold is spelt as the others are.
  const unmet = ours.filter((word) => !met.has(word))
  const styles = STYLES.filter((style) => met.size > 1 && [...met].every((word) => style(word) === spelling(word)))
  const [style] = styles
  for (const word of unmet) {
    const isRespelling = plainName(spelling(word)) === plainName(word)
    if (style && isRespelling && !styles.some((other) => other(word) === spelling(word)))
      lessons.set(wordKey(one, word), style(word))
  }

  if (one.field.open ?? one.field.sentOnly) return
  const known = ours.map((word) => plainName(spelling(word)))
  const strange = [...new Set(sources.slice(0, 2).flat())].filter((word) => !known.includes(plainName(word)))
  for (const theirs of strange.slice(0, MOST_QUESTIONS)) {
    const likely = unmet.filter((word) => entryOf(LIKE_WORDS, word)?.includes(plainName(theirs)))
    const choices = (likely.length > 0 ? likely : unmet).map((word) => ({ [wordKey(one, word)]: theirs }))
    lessons.ask(`What does "${theirs}" mean as the ${one.name} of ${one.owner}?`, choices)
  }
}
