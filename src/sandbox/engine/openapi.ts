// Builds the OpenAPI 3 document in the layout of API Platform 2.7.
import type { TableField } from '../tables/fields'
import type { ServedMethod } from './operation'

export interface DescribedField extends TableField {
  isLink?: boolean
  /** The resource type and the fields that are embedded in place of an IRI. */
  embeds?: { type: string; fields: DescribedField[] } | undefined
  itemOnly?: boolean
}

export interface DescribedResource {
  type: string
  fields: DescribedField[]
}

/** A route, described in the dialect's names. */
export interface DescribedRoute {
  method: ServedMethod
  path: string
  resource: DescribedResource | undefined
  /** The name of the request body's schema, when the body is not the resource itself. */
  input: string | undefined
  body: DescribedField[]
  /** The route's filters. Only a list has them. */
  filters: string[] | undefined
}

type Json = Record<string, unknown>

const READ_ONLY = { readOnly: true, type: 'string' }
const PAGING = { page: 'integer', itemsPerPage: 'integer', pagination: 'boolean' }

function describeParameters({ path, filters }: DescribedRoute): Json[] {
  const query = (name: string, schema: Json): Json => ({ name, in: 'query', required: false, schema })
  return [
    ...(path.includes('{id}') ? [{ name: 'id', in: 'path', required: true, schema: { type: 'string' } }] : []),
    ...(filters ? Object.entries(PAGING).map(([name, type]) => query(name, { type })) : []),
    ...(filters ?? []).map((name) =>
      query(name, name.endsWith('[]') ? { type: 'array', items: { type: 'string' } } : { type: 'string' }),
    ),
  ]
}

class Schemas {
  readonly all: Record<string, Json> = {}

  /** Adds the schema of `type` for the serialization `group`, and returns a reference to it. */
  add(type: string, group: string, fields: DescribedField[], isLd: boolean): Json {
    const name = `${type}${isLd ? '.jsonld' : ''}-${group}`
    const required = fields.filter((field) => field.required).map((field) => field.name)
    this.all[name] ??= {
      type: 'object',
      description: '',
      required: required.length > 0 ? required : undefined,
      properties: {
        ...(isLd && { '@id': READ_ONLY, '@type': READ_ONLY }),
        ...(group.includes('.read') && { id: READ_ONLY }),
        ...Object.fromEntries(fields.map((field) => [field.name, this.property(field, group, isLd)])),
      },
    }
    return { $ref: `#/components/schemas/${name}` }
  }

  private property({ name, type, words, isLink, embeds }: DescribedField, group: string, isLd: boolean): Json {
    const embedded = embeds && this.add(embeds.type, group, embeds.fields, isLd)
    const format = isLink ? 'iri-reference' : /(At|Date)$/.test(name) ? 'date-time' : undefined
    if (type === 'array') return { type, items: embedded ?? { type: 'string', format } }
    return embedded ? { anyOf: [embedded], nullable: true } : { enum: words, type, format, nullable: true }
  }
}

function inBothFormats(schemaOf: (isLd: boolean) => Json): Json {
  return { 'application/ld+json': { schema: schemaOf(true) }, 'application/json': { schema: schemaOf(false) } }
}

/**
 * Describes a route's responses. Like the framework, it claims that a custom route returns its resource, whatever the
 * route really returns.
 */
function describeResponses({ method, resource, filters }: DescribedRoute, schemas: Schemas): Json {
  if (method === 'DELETE') return { 204: { description: 'Resource deleted' } }
  const status = method === 'POST' ? 201 : 200
  if (!resource) return { [status]: { description: 'Success' } }
  const { type, fields } = resource
  const group = type.toLowerCase()
  const content = inBothFormats((isLd) => {
    if (!filters) return schemas.add(type, `${group}.read_${group}.item`, fields, isLd)
    const listed = fields.filter(({ itemOnly }) => !itemOnly)
    const members = { type: 'array', items: schemas.add(type, `${group}.read`, listed, isLd) }
    const properties = { 'hydra:member': members, 'hydra:totalItems': { type: 'integer', minimum: 0 } }
    return isLd ? { type: 'object', properties, required: ['hydra:member'] } : members
  })
  return { [status]: { description: `${type} ${filters ? 'collection' : 'resource'}`, content } }
}

function describeRequestBody({ method, resource, input, body }: DescribedRoute, schemas: Schemas): Json | undefined {
  if (method !== 'POST' && method !== 'PATCH') return undefined
  const owner = resource?.type ?? 'Call'
  const type = input ? `${owner}.${input.charAt(0).toUpperCase()}${input.slice(1)}Input` : owner
  const group = (input ?? owner).toLowerCase()
  const content =
    method === 'PATCH'
      ? { 'application/merge-patch+json': { schema: schemas.add(type, `${group}.write`, body, false) } }
      : inBothFormats((isLd) => schemas.add(type, `${group}.write_${group}.create`, body, isLd))
  return { content, required: true }
}

export function buildOpenApiDocument(routes: DescribedRoute[]): Json {
  const schemas = new Schemas()
  const paths: Record<string, Json> = {}
  for (const route of routes.toSorted((a, b) => (a.path < b.path ? -1 : 1))) {
    const method = route.method.toLowerCase()
    const item = (paths[route.path] ??= { parameters: [] })
    item[method] = {
      operationId: `_api_${route.path.replace(/^\/api/, '')}_${method}${route.filters ? '_collection' : ''}`,
      tags: route.resource ? [route.resource.type] : [],
      responses: describeResponses(route, schemas),
      parameters: describeParameters(route),
      requestBody: describeRequestBody(route, schemas),
      deprecated: false,
    }
  }
  return {
    openapi: '3.0.0',
    info: { title: 'Sandbox API', description: '', version: '0.0.0' },
    servers: [{ url: '/', description: '' }],
    paths,
    components: { schemas: schemas.all },
    security: [],
    tags: [],
  }
}
