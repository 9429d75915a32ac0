import fc from 'fast-check'
import { http, HttpResponse } from 'msw'
import { describe, expect, it } from 'vitest'
import { readPages, type PagingOptions } from '../../../src/api/http/paging'
import { collect, collectAll } from '../../../src/api/listing'
import { apiAt, collection } from '../../support/api'
import { serveHandlers } from '../../support/server'

const PATH = '/api/waf/sites'
const rowsUpTo = (count: number) => Array.from({ length: count }, (_, index) => ({ '@id': `${PATH}/${index + 1}` }))
const pageOf = (query: URLSearchParams) => Number(query.get('page') ?? 1)

/** Builds a page as API Platform would, ignoring the requested page size. */
function paged(rows: unknown[], query: URLSearchParams, { size = 30, partial = false } = {}) {
  const page = pageOf(query)
  const members = rows.slice((page - 1) * size, page * size)
  const more = partial ? members.length === size : page * size < rows.length
  const next = new URLSearchParams({ ...Object.fromEntries(query), page: String(page + 1) })
  return {
    ...collection(members, rows.length, more ? `${PATH}?${next}` : undefined),
    ...(partial && { 'hydra:totalItems': undefined }),
  }
}

async function sitesFrom(reply: (query: URLSearchParams) => any) {
  const { url, requests } = await serveHandlers(
    http.get(`*${PATH}`, async ({ request }) => {
      const body = await reply(new URL(request.url).searchParams)
      return body instanceof Response ? body : HttpResponse.json(body)
    }),
  )
  const { sites, client } = apiAt(url)
  const list = (options: PagingOptions) => readPages(client, client.target('sites.list', {}), options)
  return { sites, list, requests }
}

describe('paging', () => {
  it('learns the page size from the reply, and keeps the order', async () => {
    const { sites, requests } = await sitesFrom((query) => paged(rowsUpTo(95), query, { size: 7 }))
    const { rows, problem } = await collect(sites.list())
    expect(rows.map((row) => row['@id'])).toEqual(rowsUpTo(95).map((row) => row['@id']))
    expect([problem, requests.length]).toEqual([null, 14])
  })

  it('has 32 pages in flight, and no more', async () => {
    let waiting = 0
    let most = 0
    let release!: () => void
    const allWaiting = new Promise<void>((resolve) => (release = resolve))
    const { sites } = await sitesFrom(async (query) => {
      most = Math.max(most, ++waiting)
      if (waiting === 32) release()
      if (pageOf(query) > 1) await allWaiting
      waiting--
      return paged(rowsUpTo(200), query, { size: 5 })
    })
    expect(await collectAll(sites.list(), 'sites')).toHaveLength(200)
    expect(most).toBe(32)
  })

  it('asks for every page of a second reading at once', async () => {
    let count = 0
    let release!: () => void
    const allAsked = new Promise<void>((resolve) => (release = resolve))
    const { list, requests } = await sitesFrom(async (query) => {
      if (++count === 8) release()
      if (count > 4) await allAsked
      return paged(rowsUpTo(95), query)
    })
    expect(await collectAll(list({ settled: true }), 'sites')).toHaveLength(95)
    expect(requests).toHaveLength(8)
  })

  it.each([20, 150])('settles on %i rows when the list changes size after the first reading', async (size) => {
    let count = 0
    const { list } = await sitesFrom((query) => paged(rowsUpTo(++count > 4 ? size : 95), query))
    expect(await collectAll(list({ settled: true }), 'sites')).toEqual(rowsUpTo(size))
  })

  it('gives the first page before asking for another, and stops at a limit', async () => {
    const { sites, requests } = await sitesFrom((query) => paged(rowsUpTo(412), query))
    expect(await collect(sites.list(), 30)).toMatchObject({ total: 412, more: true, problem: null })
    expect(requests).toHaveLength(1)
  })

  it('follows links when there is no total', async () => {
    const { sites } = await sitesFrom((query) => paged(rowsUpTo(60), query, { partial: true }))
    expect(await collect(sites.list())).toMatchObject({ total: 60, problem: null })
  })

  it('follows links that page by cursor', async () => {
    const { sites } = await sitesFrom((query) => {
      const after = Number(query.get('after'))
      return collection(rowsUpTo(7).slice(after, after + 3), 7, after < 6 ? `${PATH}?after=${after + 3}` : undefined)
    })
    expect(await collectAll(sites.list(), 'sites')).toHaveLength(7)
  })

  it('does not take a short page for the last', async () => {
    const cuts = [
      [0, 5],
      [5, 7],
      [7, 9],
      [9, 12],
    ]
    const { sites } = await sitesFrom((query) =>
      collection(
        rowsUpTo(12).slice(...cuts[pageOf(query) - 1]),
        12,
        pageOf(query) < 4 ? `${PATH}?page=${pageOf(query) + 1}` : undefined,
      ),
    )
    expect(await collectAll(sites.list(), 'sites')).toHaveLength(12)
  })

  it.each([false, true])('reads again by id when ties lose a row (no total: %s)', async (partial) => {
    const { sites } = await sitesFrom((query) => {
      const rows = rowsUpTo(50)
      if (!query.has('order[id]') && pageOf(query) === 2) rows[30] = rows[29]
      return paged(rows, query, { partial })
    })
    expect(new Set((await collectAll(sites.list(), 'sites')).map((row) => row.id)).size).toBe(50)
  })

  it('then reads without pages', async () => {
    const { sites } = await sitesFrom((query) =>
      query.get('pagination') === 'false' ? collection(rowsUpTo(50)) : collection(rowsUpTo(30), 50),
    )
    expect(await collectAll(sites.list(), 'sites')).toHaveLength(50)
  })

  it('says so when the list stays short', async () => {
    const { sites } = await sitesFrom((query) => ({ ...paged(rowsUpTo(49), query), 'hydra:totalItems': 50 }))
    const { rows, problem } = await collect(sites.list())
    expect([rows.length, problem]).toEqual([49, 'the server sent 49 of 50 rows'])
    await expect(collectAll(sites.list(), 'sites')).rejects.toMatchObject({ code: 'incomplete' })
  })

  it('does not let a deleted row hide a row that moved to an earlier page', async () => {
    const rows = rowsUpTo(40)
    const { sites, requests } = await sitesFrom((query) => {
      if (requests.length === 2) rows.shift()
      return paged(rows, query)
    })
    expect((await collectAll(sites.list(), 'sites')).map((row) => row.id)).toContain('31')
  })

  it.each([
    ['a link that points back', () => ({ member: rowsUpTo(3), view: { next: `${PATH}?page=2` } })],
    [
      'endless links to the same rows',
      (query: URLSearchParams) => ({ member: rowsUpTo(3), view: { next: `${PATH}?page=${pageOf(query) + 1}` } }),
    ],
  ])('stops at %s', async (_, reply) => {
    const { sites } = await sitesFrom(reply)
    expect(await collect(sites.list())).toMatchObject({
      rows: { length: 3 },
      problem: 'its next-page links form a loop',
    })
  })

  it('gives up on a total that the pages never reach', async () => {
    const { sites, requests } = await sitesFrom((query) => collection(pageOf(query) === 1 ? rowsUpTo(1) : [], 1e9))
    expect((await collect(sites.list())).problem).toContain('1 of 1000000000')
    expect(requests.length).toBeLessThan(110)
  })

  it('never follows a link to another origin', async () => {
    const other = await serveHandlers()
    const { sites } = await sitesFrom(() => ({ member: rowsUpTo(3), view: { next: `${other.url}${PATH}?page=2` } }))
    expect((await collect(sites.list())).problem).toContain('another origin')
    expect(other.requests).toEqual([])
  })

  it('fails when one page fails', async () => {
    const { sites } = await sitesFrom((query) =>
      pageOf(query) === 3 ? new Response('', { status: 403 }) : paged(rowsUpTo(200), query),
    )
    await expect(collect(sites.list())).rejects.toMatchObject({ code: 'forbidden' })
  })

  it('reports a list as complete only when it holds every row, however the pages are shuffled', async () => {
    let reply: (query: URLSearchParams) => unknown
    const { sites } = await sitesFrom((query) => reply(query))
    const outcomes = new Set<boolean>()
    const shape = {
      count: fc.nat(25),
      size: fc.integer({ min: 1, max: 9 }),
      turns: fc.array(fc.nat(3), { minLength: 1 }),
      sortsById: fc.boolean(),
    }
    await fc.assert(
      fc.asyncProperty(fc.record(shape), async ({ count, size, turns, sortsById }) => {
        reply = (query) => {
          const turn = sortsById && query.has('order[id]') ? 0 : turns[pageOf(query) % turns.length]
          return paged([...rowsUpTo(count).slice(turn), ...rowsUpTo(count).slice(0, turn)], query, { size })
        }
        const { rows, problem } = await collect(sites.list())
        outcomes.add(problem === null)
        expect(new Set(rows.map((row) => row.id)).size).toBe(rows.length)
        expect(problem === null).toBe(rows.length === count)
        if (sortsById) expect(problem).toBeNull()
      }),
      { seed: 4709, numRuns: 60 },
    )
    expect(outcomes.size).toBe(2)
  })
})
