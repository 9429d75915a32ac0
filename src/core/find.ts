// Turns what a person typed (an id, a name or a dashboard URL) into exactly one record.
import { listEnd, collect, distinct, createIncompleteListError, type Listing, collectAll } from '../api/listing'
import { advice, astra, type Message } from '../base/advice'
import { mapInParallel } from '../base/async'
import { AstraError, hasCode, invalid, orMissing } from '../base/errors'
import { firstFew } from '../base/text'
import { parseDashboardIds, parseAddress, type DashboardIds } from './dashboard'

const MAX_CANDIDATES = 10

export interface RecordKind<T extends { id: string }> {
  noun: string
  /** Which id in a dashboard URL identifies this kind of record. */
  inUrl?: keyof DashboardIds
  view?: (id: string) => Promise<T>
  list: () => Listing<T> | Promise<Listing<T>>
  /** The rows that the server finds for a name, which saves reading the whole list. */
  search?: ((name: string) => Listing<T> | Promise<Listing<T>>) | undefined
  names: (row: T) => (string | null)[]
  label: (row: T) => string
}

export function looksLikeId(text: string): boolean {
  return /^(\d+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{24,32}|[0-9A-HJKMNP-TV-Z]{26})$/i.test(text)
}

/** Normalises a name for comparison. */
export function fold(text: string): string {
  return text.trim().replace(/\s+/g, ' ').normalize().toLowerCase()
}

export async function find<T extends { id: string }>(kind: RecordKind<T>, typed: string): Promise<T> {
  const { wanted, isId } = parseTarget(kind, typed)
  if (isId) return findById(kind, wanted)

  // Text that looks like an id may be a name in this account, while that id belongs to another account.
  let refusal: AstraError | undefined
  try {
    if (kind.view && looksLikeId(wanted)) return await kind.view(wanted)
  } catch (error) {
    if (!hasCode(error, 'not_found', 'forbidden')) throw error
    if (error.code === 'forbidden') refusal = error
  }
  const found = kind.search && !looksLikeId(wanted) ? await collect(await kind.search(wanted)) : undefined
  const { rows, problem } = found?.rows.some((row) => hasName(kind, row, wanted))
    ? found
    : await collect(await kind.list())
  return pickRow(kind, wanted, rows, problem ? createIncompleteListError(`${kind.noun}s`, problem) : undefined, refusal)
}

function hasName<T extends { id: string }>(kind: RecordKind<T>, row: T, wanted: string): boolean {
  return kind.names(row).some((name) => name !== null && fold(name) === fold(wanted))
}

/** Returns the id in a dashboard URL, the host of a site's own URL, or else the text itself. */
function parseTarget<T extends { id: string }>(kind: RecordKind<T>, typed: string): { wanted: string; isId: boolean } {
  const wanted = typed.trim()
  if (wanted === '') throw invalid(`The ${kind.noun} is empty.`, 'Give an id or a name. Is a shell variable unset?')
  const url = parseAddress(wanted)
  const idInUrl = url && kind.inUrl && parseDashboardIds(url)[kind.inUrl]
  if (idInUrl) return { wanted: idInUrl, isId: true }
  return { wanted: url && kind.inUrl === 'site' && !wanted.startsWith('/') ? url.hostname : wanted, isId: false }
}

/** Like `find`, in a complete list that has already been read. */
export function findAmong<T extends { id: string }>(kind: RecordKind<T>, typed: string, rows: T[]): T {
  return pickRow(kind, parseTarget(kind, typed).wanted, rows)
}

function pickRow<T extends { id: string }>(
  kind: RecordKind<T>,
  wanted: string,
  rows: T[],
  shortList?: AstraError,
  refusal?: AstraError,
): T {
  const withId = rows.find((row) => row.id === wanted)
  if (withId) return withId
  const matches = rows.filter((row) => hasName(kind, row, wanted))
  if (matches.length > 1) {
    throw new AstraError('ambiguous', `${matches.length} ${kind.noun}s match "${wanted}".`, {
      hint: ['Give the id of the one you mean:', ...listCandidateLines(kind, matches)],
    })
  }
  // If the list is incomplete, a missing row might have the same name.
  if (shortList) throw shortList
  if (matches[0]) return matches[0]
  if (refusal) throw refusal
  const near = rows.filter((row) => kind.names(row).some((name) => name !== null && fold(name).includes(fold(wanted))))
  throw new AstraError('not_found', `No ${kind.noun} matches "${wanted}".`, {
    hint:
      rows.length === 0
        ? advice`There are no ${kind.noun}s here. ${astra('whoami')} shows which account this is.`
        : [
            near.length > 0 ? 'Did you mean:' : 'Choose from:',
            ...listCandidateLines(kind, near.length > 0 ? near : rows),
          ],
  })
}

export function createUnknownIdError(noun: string, id: string, hint?: Message): AstraError {
  return new AstraError('not_found', `There is no ${noun} with the id ${id}.`, {
    hint: hint ?? advice`It may have been deleted, or belong to another account. See: ${astra(`${noun}s list`)}`,
  })
}

export async function findById<T>(
  kind: { noun: string; view?: (id: string) => Promise<T> },
  id: string,
  hint?: Message,
): Promise<T> {
  const row = kind.view && (await orMissing(kind.view(id)))
  if (row) return row
  throw createUnknownIdError(kind.noun, id, hint)
}

export function listCandidateLines<T extends { id: string }>(kind: RecordKind<T>, rows: T[]): string[] {
  return firstFew(rows, MAX_CANDIDATES, (row) => `${row.id}  ${kind.label(row)}`).map((line) => `  ${line}`)
}

/** Looks up several names, reading any list once, and gives each record once. */
export async function findEach<T extends { id: string }>(kind: RecordKind<T>, typed: readonly string[]): Promise<T[]> {
  let whole: ReturnType<typeof collect<T>> | undefined
  async function* list(): Listing<T> {
    const { rows, total, problem } = await (whole ??= Promise.resolve(kind.list()).then((listing) => collect(listing)))
    yield { rows, total, end: listEnd(problem) }
  }
  return distinct(
    await mapInParallel(new Set(typed), (name) =>
      find({ ...kind, list, search: typed.length > 1 ? undefined : kind.search }, name),
    ),
  )
}

/** Finds the account's only record of a kind. If there are several, `choose` tells the user how to name one. */
export async function findOnly<T extends { id: string }>(
  kind: RecordKind<T>,
  has: 'has' | 'is in',
  choose: Message,
): Promise<T> {
  const { noun } = kind
  const rows = await collectAll(await kind.list(), `${noun}s`)
  if (rows.length > 1)
    throw new AstraError('ambiguous', `Which ${noun}? This account ${has} ${rows.length}.`, {
      hint: [choose, ...listCandidateLines(kind, rows)],
    })
  if (rows[0]) return rows[0]
  throw new AstraError('not_found', `This account ${has} no ${noun}${has === 'has' ? 's' : ''}.`, {
    hint: advice`${astra('whoami')} shows which account this is.`,
  })
}
