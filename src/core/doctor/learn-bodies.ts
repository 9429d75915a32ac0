// Learns the name of a field that is only ever sent, such as a transition, from the body of its own route.
import { foldName } from '../../base/text'
import { routes } from '../../api/wire'
import { wireName, type PlacedField } from '../../api/wire/corrections'
import { isFieldName, findSimilarNames } from '../../api/wire/similar-names'
import { listObservedNames, type Body, type ResourceObservations } from './evidence'
import { fieldKey, type Lessons } from './lessons'

/**
 * Finds names similar to the field's, or else names that hold its enum values. Being the only name left is no evidence.
 */
function findCandidates({ name, field }: PlacedField, names: string[], { documented, accepted }: Body): string[] {
  const alike = new Set([field.as ?? name, name].flatMap((ours) => findSimilarNames(ours, names)))
  if (alike.size > 0) return [...alike]
  const words = Object.keys(field.words ?? {}).map(foldName)
  const listValues = (theirs: string): unknown[] => [
    ...accepted.map((row) => row[theirs]),
    ...documented.flatMap((property) => (property.name === theirs ? property.words : [])),
  ]
  return names.filter((theirs) => listValues(theirs).some((value) => words.includes(foldName(String(value)))))
}

/** Learns a sent field's name. Traffic outranks the docs, and the docs alone never replace an existing correction. */
export function learnSentField(
  lessons: Lessons,
  one: PlacedField,
  readable: PlacedField[],
  { bodies }: ResourceObservations,
): void {
  const key = fieldKey(one)
  const usual = one.field.as ?? one.name
  for (const body of bodies) {
    const ours = routes[body.route].body ?? []
    if (!ours.includes(one.name)) continue
    const observed = listObservedNames(body).filter(isFieldName)
    const documented = body.documented.map(({ name }) => name).filter(isFieldName)
    const stored = wireName(lessons.corrections, one)
    if (observed.includes(stored)) {
      if (documented.length > 0 && !documented.includes(stored)) lessons.confirmDefault(key)
      continue
    }
    // A transition that is sent under the name of an unrelated field, such as `url`, would overwrite that field.
    const isOtherField = readable.some((other) => wireName(lessons.corrections, other) === stored)
    if (one.field.as && isOtherField && findSimilarNames(usual, [stored]).length === 0) lessons.set(key, undefined)

    const present = wireName(lessons.corrections, one)
    const isUndisputed = observed.length === 0 && (lessons.has(key) || documented.includes(present))
    // A documented body with more fields than astra sends may describe the whole resource, so its names are ignored.
    if (isUndisputed || (observed.length === 0 && documented.length > ours.length)) continue
    const others = (observed.length > 0 ? observed : documented).filter(
      (name) => name === usual || !ours.includes(name),
    )
    const found = findCandidates(one, others, body)
    if (found.length === 1) lessons.set(key, found[0])
    else
      lessons.askFor(
        key,
        `Which is the ${one.name} of ${body.route}?`,
        found.length > 0 || !one.field.as ? found : others,
      )
  }
}
