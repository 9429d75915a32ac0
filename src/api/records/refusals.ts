// What a refused write says about our names. A 422 names the field that the server wanted, or the one whose word it refused.
import { advice } from '../../base/advice'
import { AstraError } from '../../base/errors'
import { Rejection } from '../http/failures'
import type { ResourceName } from '../wire'
import { similarNames } from '../wire/similar-names'
import type { Translator } from '../wire/translate'
import { renaming, wordCorrectionOf } from './absent'

/** The error with the corrections that would answer it, if any might. `body` is in our names. */
export function withCorrections(
  error: unknown,
  translator: Translator,
  resource: ResourceName,
  body: Readonly<Record<string, unknown>>,
): unknown {
  if (!(error instanceof Rejection)) return error
  const fields = translator.fieldsOf(resource)
  const sent = fields.filter(({ name }) => body[name] !== undefined && body[name] !== null)
  const wanted = error.fields.filter(
    (path) => /^[\w.-]+$/.test(path) && !sent.some(({ theirs }) => path.split('.')[0] === theirs),
  )
  const renamed = wanted.flatMap((path) => {
    const alike = sent.filter(({ name, theirs }) => [name, theirs].some((one) => similarNames(one, [path]).length > 0))
    const [only, rival] = alike.length > 0 ? alike : sent.filter(({ field }) => field.evidence === 'guess')
    const name = only && !rival ? only.name : 'FIELD'
    return advice`If "${path}" is the server's name for ${only && !rival ? name : `one of ${sent.map((one) => one.name).join(', ')}`}: ${renaming(resource, name, path)}`
  })
  const reworded = sent.flatMap(({ name, theirs, field }) => {
    const word = body[name]
    if (typeof word !== 'string' || !field.words?.[word]) return []
    if (!error.fields.includes(theirs) && !error.message.includes(word)) return []
    return advice`If the server has another word for ${word}: ${wordCorrectionOf(resource, name, word, 'WORD')}`
  })
  if (renamed.length + reworded.length === 0) return error
  const hint = [...(renamed.length > 0 ? [] : error.hint), ...renamed, ...reworded]
  return new AstraError(error.code, error.message, { hint, status: error.status })
}
