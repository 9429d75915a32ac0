// Writes an enum value that the server nests in an object, as in `severity.name`. If that object is a separate record,
// the body must link to it. An embedded copy would be refused, or would rename the record for every row.
import { advice, astra } from '../../base/advice'
import { AstraError } from '../../base/errors'
import { valueAt } from '../../base/json'
import type { HttpClient } from '../http/client'
import { iriOf } from '../http/hydra'
import { readPages } from '../http/paging'
import type { ResourceName } from '../wire'
import { findListRoute } from './replies'
import { nounOf } from './unreadable'

/** Finds the IRI of the object that holds the value, from a row that has it. Undefined if such objects have no IRI. */
async function findIri(
  client: HttpClient,
  resource: ResourceName,
  name: string,
  root: string,
  word: string,
): Promise<string | undefined> {
  const list = findListRoute(resource)
  let areRecords = false
  for await (const { rows } of list ? readPages(client, client.target(list), { ahead: 1 }) : [])
    for (const row of rows) {
      const theirs = valueAt(client.translator.inward(resource, row), [name])
      if (theirs === undefined || theirs === null) continue
      const iri = iriOf(valueAt(row, [root]))
      if (iri === undefined || theirs === word) return iri
      areRecords = true
    }
  if (!areRecords) return undefined
  const message = `The server keeps each ${name} as a record, and none of your ${nounOf(resource)} links to the one for ${word}.`
  throw new AstraError('unknown_field', message, {
    hint: advice`Nothing was sent. Make this change in the dashboard, or with: ${astra('api')}`,
  })
}

/**
 * Replaces nested enum values with links. `ours` is the body in astra's names, and `theirs` is the body in the server's
 * names.
 */
export async function linkNestedWords(
  client: HttpClient,
  resource: ResourceName,
  ours: Readonly<Record<string, unknown>>,
  theirs: Record<string, unknown>,
): Promise<Record<string, unknown>> {
  const linked = { ...theirs }
  for (const { name, field, path } of client.translator.fieldsOf(resource)) {
    const word = ours[name]
    if (path.length === 1 || !field.words || field.sentOnly || typeof word !== 'string') continue
    linked[path[0]] = (await findIri(client, resource, name, path[0], word)) ?? theirs[path[0]]
  }
  return linked
}
