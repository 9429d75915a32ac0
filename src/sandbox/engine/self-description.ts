// Serves the framework's self-description: its entry point, each resource's context, and the OpenAPI document.
import type { DialectTarget } from '../dialect/dialect'
import { dialectOf, Vocabulary } from '../dialect/vocabulary'
import { schema, TABLES } from '../schema'
import type { TableName } from '../state'
import { readFields } from '../tables/fields'
import type { World } from '../world'
import type { OpenCall } from './call'
import { filterNames } from './collection'
import { notFound, reply } from './errors'
import { buildOpenApiDocument, type DescribedField, type DescribedResource, type DescribedRoute } from './openapi'
import type { Operation } from './operation'
import { rejected, authenticate, type Router } from './router'

const OWN_PATHS = ['/api', '/api/contexts/:id', '/api/docs.json']

const vocabularyOf = ({ quirks }: World): Vocabulary => new Vocabulary(dialectOf(quirks))

function translateDescribedFields(
  vocabulary: Vocabulary,
  subject: DialectTarget,
  field: DescribedField,
): DescribedField[] {
  const name = vocabulary.field(subject, field.name)
  const [shape] = Object.values(vocabulary.shapes(subject, field.name) ?? {})
  if (name && shape !== undefined)
    return [{ ...field, name, words: undefined, type: typeof shape === 'number' ? 'integer' : 'object' }]
  const words = field.words?.map((word) => vocabulary.word(subject, field.name, word))
  return name ? [{ ...field, name, words }] : []
}

function describeServedResource(vocabulary: Vocabulary, table: TableName, only?: string[]): DescribedResource {
  const { relations = {} } = schema[table]
  const fields = readFields(table)
    .filter(({ name }) => (!only || only.includes(name)) && vocabulary.shown(table, name))
    .flatMap((field) => {
      const relation = relations[field.name]
      const embed = vocabulary.dialect.bareIris
        ? undefined
        : relation?.embed?.filter((inner) => vocabulary.field(table, `${field.name}.${inner}`))
      const embeds = relation && embed && describeServedResource(vocabulary, relation.to, embed)
      const itemOnly = !vocabulary.shown(table, field.name, true)
      return translateDescribedFields(vocabulary, table, { ...field, isLink: relation && !embeds, embeds, itemOnly })
    })
  return { type: vocabulary.type(table), fields }
}

function describeServedRoute(world: World, vocabulary: Vocabulary, operation: Operation): DescribedRoute[] {
  const { method, table, plain, body, filters } = operation
  const path = vocabulary.path(operation.path.replace(':id', '{id}'))
  if (!path) return []
  const subject = plain ?? table
  const relations = (table && !plain && schema[table].relations) || {}
  const route = {
    method,
    path,
    resource: table && describeServedResource(vocabulary, table),
    input: plain,
    body: subject
      ? body.flatMap((field) =>
          translateDescribedFields(vocabulary, subject, { ...field, isLink: field.name in relations }),
        )
      : [],
    filters:
      table &&
      filters &&
      filterNames(world, table, filters).flatMap((name) => vocabulary.filter(table, name)?.name ?? []),
  }
  return [route]
}

function serveJsonLdContext(
  { url }: OpenCall,
  type: string,
  fields: Pick<DescribedField, 'name' | 'isLink'>[],
): unknown {
  const terms = fields.map(({ name, isLink }): [string, unknown] => {
    const id = `${type}/${name}`
    return [name, isLink ? { '@id': id, '@type': '@id' } : id]
  })
  const vocabularies = { '@vocab': `${url.origin}/api/docs.jsonld#`, hydra: 'http://www.w3.org/ns/hydra/core#' }
  return { '@context': { ...vocabularies, ...Object.fromEntries(terms) } }
}

export function serveSelfDescription(router: Router): void {
  // These routes need no token, but they refuse an invalid token.
  const get = (path: string, handler: (call: OpenCall) => unknown): void =>
    router.open('GET', path, (call) =>
      call.headers.has('authorization') && !authenticate(call) ? rejected() : handler(call),
    )

  const collections = (vocabulary: Vocabulary): [name: string, path: string][] =>
    router.operations.flatMap(({ table, path, filters }) => {
      const served = vocabulary.path(path)
      if (!table || !filters || !served || path !== schema[table].path) return []
      const type = vocabulary.type(table)
      return [[type.charAt(0).toLowerCase() + type.slice(1), served]]
    })

  get('/api', ({ world }) => ({
    '@id': '/api',
    '@type': 'Entrypoint',
    ...Object.fromEntries(collections(vocabularyOf(world))),
  }))

  get('/api/contexts/:id', (call) => {
    const vocabulary = vocabularyOf(call.world)
    if (call.id === 'Entrypoint') {
      const links = collections(vocabulary).map(([name]) => ({ name, isLink: true }))
      return serveJsonLdContext(call, call.id, links)
    }
    const table = TABLES.findLast((name) => vocabulary.type(name) === call.id)
    if (!table) throw notFound()
    return serveJsonLdContext(call, call.id, describeServedResource(vocabulary, table).fields)
  })

  get('/api/docs.json', ({ world }) => {
    const vocabulary = vocabularyOf(world)
    const routes = router.operations
      .filter(({ path }) => path.startsWith('/api/') && !OWN_PATHS.includes(path))
      .flatMap((operation) => describeServedRoute(world, vocabulary, operation))
    return reply(buildOpenApiDocument(routes), 200, { 'content-type': 'application/json; charset=utf-8' })
  })
}
