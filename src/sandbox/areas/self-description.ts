// What the framework says about itself: its entry point, each resource's context, and the OpenAPI document.
import type { OpenCall } from '../engine/call'
import { filterNames } from '../engine/collection'
import { notFound, reply } from '../engine/errors'
import { openApi, type DescribedField, type DescribedResource, type DescribedRoute } from '../engine/openapi'
import type { Operation } from '../engine/operation'
import { rejected, signedIn, type Router } from '../engine/router'
import { schema, TABLES } from '../schema'
import type { TableName } from '../state'
import { readFields } from '../tables/fields'
import type { World } from '../world'

const OWN_PATHS = ['/api', '/api/contexts/:id', '/api/docs.json']

function resourceOf(table: TableName, only?: string[]): DescribedResource {
  const { type, relations = {} } = schema[table]
  const fields = readFields(table)
    .filter(({ name }) => !only || only.includes(name))
    .map((field): DescribedField => {
      const relation = relations[field.name]
      const embeds = relation?.embed && resourceOf(relation.to, relation.embed)
      return { ...field, isLink: relation && !embeds, embeds }
    })
  return { type, fields }
}

function routeOf(world: World, { method, path, table, plain, body, filters }: Operation): DescribedRoute {
  const relations = (table && !plain && schema[table].relations) || {}
  return {
    method,
    path: path.replace(':id', '{id}'),
    resource: table && resourceOf(table),
    input: plain,
    body: body.map((field) => ({ ...field, isLink: field.name in relations })),
    filters: table && filters && filterNames(world, table, filters),
  }
}

function context({ url }: OpenCall, type: string, fields: Pick<DescribedField, 'name' | 'isLink'>[]): unknown {
  const terms = fields.map(({ name, isLink }): [string, unknown] => {
    const id = `${type}/${name}`
    return [name, isLink ? { '@id': id, '@type': '@id' } : id]
  })
  const vocabularies = { '@vocab': `${url.origin}/api/docs.jsonld#`, hydra: 'http://www.w3.org/ns/hydra/core#' }
  return { '@context': { ...vocabularies, ...Object.fromEntries(terms) } }
}

export function serveSelfDescription(router: Router): void {
  // No token is needed, but a bad one is refused.
  const get = (path: string, handler: (call: OpenCall) => unknown): void =>
    router.open('GET', path, (call) =>
      call.headers.has('authorization') && !signedIn(call) ? rejected() : handler(call),
    )

  const collections = (): [name: string, path: string][] =>
    router.operations.flatMap(({ table, path, filters }) => {
      if (!table || !filters || path !== schema[table].path) return []
      const { type } = schema[table]
      return [[type.charAt(0).toLowerCase() + type.slice(1), path]]
    })

  get('/api', () => ({ '@id': '/api', '@type': 'Entrypoint', ...Object.fromEntries(collections()) }))

  get('/api/contexts/:id', (call) => {
    if (call.id === 'Entrypoint') {
      const links = collections().map(([name]) => ({ name, isLink: true }))
      return context(call, call.id, links)
    }
    const table = TABLES.findLast((name) => schema[name].type === call.id)
    if (!table) throw notFound()
    return context(call, call.id, resourceOf(table).fields)
  })

  get('/api/docs.json', ({ world }) => {
    const routes = router.operations
      .filter(({ path }) => path.startsWith('/api/') && !OWN_PATHS.includes(path))
      .map((operation) => routeOf(world, operation))
    return reply(openApi(routes), 200, { 'content-type': 'application/json; charset=utf-8' })
  })
}
