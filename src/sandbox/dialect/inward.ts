// Translates a request from a dialect into the sandbox's own names.
import { filterNames } from '../engine/collection'
import { enabledTransitions } from '../pentest/issues'
import { iriOf, schema } from '../schema'
import { isObject } from '../state'
import type { World } from '../world'
import type { DialectTarget } from './dialect'
import type { Match, Routes } from './routes'
import { FOREIGN, type Vocabulary } from './vocabulary'

/** The body fields that hold IRIs, in addition to a table's relations. */
const PLAIN_LINKS = ['resource', 'labelsPost', 'plan', 'subscription']

export class Inward {
  constructor(
    private readonly world: World,
    private readonly vocabulary: Vocabulary,
    private readonly routes: Routes,
    private readonly match: Match,
  ) {}

  async translateRequest(request: Request): Promise<Request> {
    const url = new URL(request.url)
    url.pathname = this.match.path
    url.search = new URLSearchParams(this.translateQuery([...url.searchParams])).toString()
    if (this.vocabulary.isBareArray(this.match.operation.path)) url.searchParams.set('pagination', 'false')
    const headers = new Headers(request.headers)
    headers.delete('content-length')
    const body = await this.translateBody(request)
    // The rebuilt form has a new multipart boundary, so the old content type must go.
    if (body instanceof FormData) headers.delete('content-type')
    return new Request(url, { method: request.method, headers, body })
  }

  private translateQuery(pairs: [string, string][]): [string, string][] {
    const { table, plain, filters } = this.match.operation
    if (!table || !filters) return plain ? this.translatePairs(plain, pairs) : pairs
    const known = filterNames(this.world, table, filters).map((own) => ({ own, ...this.vocabulary.filter(table, own) }))
    return pairs.flatMap(([key, value]): [string, string][] => {
      const name = key.replace(/\[]$/, '')
      const filter = known.find((candidate) => candidate.name === name)
      if (!filter?.table || !filter.field) return known.some(({ own }) => own === name) ? [] : [[key, value]]
      const word = this.vocabulary.shapes(filter.table, filter.field)
        ? this.vocabulary.wordOfShape(filter.table, filter.field, parseBody(value) ?? value)
        : this.vocabulary.ownWord(filter.table, filter.field, value)
      return [[filter.own + key.slice(name.length), word]]
    })
  }

  private async translateBody(request: Request): Promise<string | FormData | null> {
    const { method, table, plain } = this.match.operation
    if (method === 'GET') return null
    const subject = plain ?? table
    const type = request.headers.get('content-type') ?? ''
    if (subject && type.startsWith('multipart/form-data')) {
      const form = new FormData()
      const parts = await request.formData().catch(() => [])
      for (const [key, value] of this.translatePairs(subject, [...parts])) form.append(key, value)
      return form
    }
    const text = await request.text()
    if (!subject) return text
    if (type.includes('urlencoded'))
      return new URLSearchParams(this.translatePairs(subject, [...new URLSearchParams(text)])).toString()
    const body = parseBody(text)
    return isObject(body)
      ? JSON.stringify({ ...this.fillDroppedFields(), ...this.translateFields(subject, body, '') })
      : text
  }

  private translatePairs<V>(subject: DialectTarget, pairs: [string, V][]): [string, V | string][] {
    return pairs.flatMap(([key, value]): [string, V | string][] => {
      const name = key.replace(/\[]$/, '')
      const field = this.vocabulary.ownField(subject, name)
      if (!field) return []
      return [
        [field + key.slice(name.length), typeof value === 'string' ? this.translateText(subject, field, value) : value],
      ]
    })
  }

  private translateFields(
    subject: DialectTarget,
    object: Record<string, unknown>,
    prefix: string,
  ): Record<string, unknown> {
    const entries = Object.entries(object).flatMap(([name, value]): [string, unknown][] => {
      const field = this.vocabulary.ownField(subject, name, prefix)
      return field ? [[field.slice(prefix.length), this.translateValue(subject, field, value)]] : []
    })
    return Object.fromEntries(entries)
  }

  private translateValue(subject: DialectTarget, field: string, value: unknown): unknown {
    if (this.vocabulary.shapes(subject, field)) return this.vocabulary.wordOfShape(subject, field, value)
    if (typeof value === 'string') return this.translateText(subject, field, value)
    if (Array.isArray(value)) return value.map((item) => this.translateValue(subject, field, item))
    return isObject(value) && this.vocabulary.looksInto(subject, field)
      ? this.translateFields(subject, value, `${field}.`)
      : value
  }

  private translateText(subject: DialectTarget, field: string, text: string): string {
    const { operation, id } = this.match
    const { table, plain } = operation
    if (plain ? PLAIN_LINKS.includes(field) : table && schema[table].relations?.[field])
      return this.routes.at(text).find((match) => match.id !== '')?.path ?? FOREIGN + text
    const status = plain === 'issueState' ? this.world.find('issues', id)?.status : undefined
    const enabled = status ? enabledTransitions(status).map(({ name }) => name) : []
    return this.vocabulary.ownWord(subject, field, text, enabled)
  }

  /**
   * Gives values for required fields that the dialect lacks. The sandbox still needs them, so it copies them from the
   * table's first row.
   */
  private fillDroppedFields(): Record<string, unknown> {
    const { method, table, plain, body } = this.match.operation
    if (method !== 'POST' || plain || !table) return {}
    const lacking = body.filter(({ name, required }) => required && !this.vocabulary.field(table, name))
    return Object.fromEntries(
      lacking.map(({ name }) => {
        const value = this.world.rows(table)[0]?.[name] ?? '1'
        const to = schema[table].relations?.[name]?.to
        return [name, to && typeof value === 'string' ? iriOf(to, value) : value]
      }),
    )
  }
}

/** Parses a JSON body. Invalid JSON is passed on, so that the router refuses it with its usual error. */
function parseBody(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}
