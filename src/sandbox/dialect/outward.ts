// Translates a reply from the sandbox's own names into a dialect.
import { filterNames, search } from '../engine/collection'
import { violations } from '../engine/errors'
import type { Operation } from '../engine/operation'
import { schema, TABLES } from '../schema'
import { isObject, type TableName } from '../state'
import type { World } from '../world'
import type { DialectTarget } from './dialect'
import { FOREIGN, type Vocabulary } from './vocabulary'

type Json = Record<string, unknown>

const TABLE_OF_TYPE = new Map<unknown, TableName>(TABLES.map((table) => [schema[table].type, table]))

export class Outward {
  constructor(
    private readonly world: World,
    private readonly vocabulary: Vocabulary,
    private readonly operation: Operation,
    /** The request's URL, before translation. */
    private readonly url: URL,
  ) {}

  translateBody(body: unknown): unknown {
    const { table, plain, path } = this.operation
    if (isObject(body)) {
      if ('hydra:description' in body) return this.translateError(body)
      if (table && body['@type'] === 'hydra:Collection') return this.translateCollection(table, body)
      const own = TABLE_OF_TYPE.get(body['@type'])
      if (own) {
        const record = this.record(own, body, false)
        return path === '/api/me' && this.vocabulary.dialect.meAsId ? { ...record, '@id': this.url.pathname } : record
      }
      // Plugin versions are keyed by version number, so their keys must not be renamed as fields.
      if (plain === 'pluginVersions')
        return Object.fromEntries(
          Object.entries(body).map(([version, about]) => [version, this.translatePlain(plain, about)]),
        )
    }
    return plain ? this.translatePlain(plain, body) : body
  }

  private translatePlain(subject: DialectTarget, body: unknown): unknown {
    if (Array.isArray(body)) return body.map((item) => this.translatePlain(subject, item))
    return isObject(body) ? this.translateFields(subject, body, '', false) : body
  }

  private translateCollection(table: TableName, body: Json): unknown {
    const { vocabulary, url } = this
    const members = (body['hydra:member'] as Json[]).map((member) => this.record(table, member, true))
    // A custom controller writes plain JSON, which has no JSON-LD keys.
    if (vocabulary.isBareArray(this.operation.path))
      return members.map((member) => ({ ...member, '@id': undefined, '@type': undefined }))
    const view = body['hydra:view']
    const filters = filterNames(this.world, table, this.operation.filters).flatMap(
      (name) => vocabulary.filter(table, name)?.name ?? [],
    )
    return {
      ...body,
      '@context': `/api/contexts/${vocabulary.type(table)}`,
      '@id': url.pathname,
      'hydra:member': members,
      'hydra:view': isObject(view)
        ? Object.fromEntries(
            Object.entries(view).map(([key, link]) => [key, key === '@type' ? link : this.translateLink(link)]),
          )
        : undefined,
      'hydra:search': search(url.pathname, filters),
    }
  }

  /** Returns the request's own URL, with the page number that `link` names. */
  private translateLink(link: unknown): string {
    const url = new URL(this.url)
    const page = new URL(String(link), url).searchParams.get('page')
    if (page) url.searchParams.set('page', page)
    return url.pathname + url.search
  }

  private record(table: TableName, { '@context': context, '@id': iri, ...fields }: Json, inList: boolean): Json {
    const type = this.vocabulary.type(table)
    return {
      '@context': context ? `/api/contexts/${type}` : undefined,
      '@id': this.translateIri(String(iri)),
      ...this.translateFields(table, fields, '', inList),
      '@type': type,
    }
  }

  private translateFields(subject: DialectTarget, object: Json, prefix: string, inList: boolean): Json {
    const entries = Object.entries(object).flatMap(([key, value]): [string, unknown][] => {
      const name = this.vocabulary.shown(subject, prefix + key, inList)
      return name ? [[name, this.translateValue(subject, prefix + key, value, inList)]] : []
    })
    return Object.fromEntries(entries)
  }

  private translateValue(subject: DialectTarget, field: string, value: unknown, inList: boolean): unknown {
    const { vocabulary } = this
    if (Array.isArray(value)) return value.map((item) => this.translateValue(subject, field, item, inList))
    if (typeof value === 'string') {
      if (field === 'id' && vocabulary.dialect.numericIds) return Number(value)
      const isLink = field === 'targetIri' || (subject in schema && schema[subject as TableName].relations?.[field])
      return isLink
        ? this.translateIri(value)
        : (vocabulary.shapes(subject, field)?.[value] ?? vocabulary.word(subject, field, value))
    }
    if (!isObject(value)) return value
    const table = TABLE_OF_TYPE.get(value['@type'])
    if (!table)
      return vocabulary.looksInto(subject, field) ? this.translateFields(subject, value, `${field}.`, inList) : value
    if (vocabulary.dialect.bareIris) return this.translateIri(String(value['@id']))
    const kept = Object.entries(value).filter(([key]) => vocabulary.field(subject, `${field}.${key}`))
    return this.record(table, Object.fromEntries(kept), inList)
  }

  private translateIri(iri: string): string {
    return this.vocabulary.path(iri) ?? iri
  }

  private translateError(body: Json): Json {
    const { vocabulary } = this
    const subject = this.operation.plain ?? this.operation.table
    const said = (text: string): string =>
      text
        .replace(/(?<=")\/api\/[^"]*/g, (iri) => this.translateIri(iri))
        .replace(/(?<=^Transition ")\w+(?=")/, (name) => vocabulary.word('issueState', 'state', name))
        .replaceAll(`"${FOREIGN}`, '"')
    if (!subject || !Array.isArray(body.violations))
      return { ...body, 'hydra:description': said(String(body['hydra:description'])) }
    const list = (body.violations as { propertyPath: string; message: string }[]).map(({ propertyPath, message }) => ({
      propertyPath: propertyPath
        .split('.')
        .map((part, index, parts) => vocabulary.field(subject, parts.slice(0, index + 1).join('.')) ?? part)
        .join('.'),
      message: said(message),
    }))
    return { ...body, 'hydra:description': violations(list).message, violations: list }
  }
}
