import { constants, type Http2ServerRequest } from 'node:http2'
import { describe, expect, it } from 'vitest'
import { setUpTls } from '../../support/tls'
import { hasTool } from '../../support/tools'

const isComment = ({ method, url }: Http2ServerRequest) => method === 'POST' && url.endsWith('/comments')

describe.skipIf(!hasTool('openssl'))('over TLS', () => {
  it('sends reads, writes and uploads on one HTTP/2 connection', async () => {
    const { run, versions, usedSockets } = await setUpTls()
    expect((await run('gate -p 1')).code).toBe(1)
    expect([[...versions], usedSockets.size]).toEqual([['2.0'], 1])
    expect(await run('attachments upload ca.pem --audit 16 --json')).toMatchObject({ code: 0, stderr: '' })
  })

  it('falls back to HTTP/1.1 on the connection that it has opened', async () => {
    const { run, versions, sockets } = await setUpTls({ offersHttp2: false })
    expect((await run('api /api/me')).code).toBe(0)
    expect([[...versions], sockets.length]).toEqual([['1.1'], 1])
  })

  it.each([
    ['a reset stream', (request: Http2ServerRequest) => request.stream.close(constants.NGHTTP2_CANCEL)],
    [
      'a GOAWAY with an error',
      (request: Http2ServerRequest) => request.stream.session!.goaway(constants.NGHTTP2_INTERNAL_ERROR),
    ],
  ])('does not repeat a write that was applied before %s', async (_, cut) => {
    const { run, countComments } = await setUpTls({
      fault: async (request, _, relay) => isComment(request) && (await relay(), cut(request), true),
    })
    expect((await run('api /api/vapt/comments -X POST -f issue=/api/vapt/issues/41 -f content=Once')).code).toBe(6)
    expect(countComments()).toBe(1)
  })

  it('repeats a write that the server refused unprocessed', async () => {
    let refusals = 0
    const { run, countComments } = await setUpTls({
      fault: (request) =>
        isComment(request) && refusals++ === 0 && (request.stream.close(constants.NGHTTP2_REFUSED_STREAM), true),
    })
    expect((await run('comments add 41 -m Once')).code).toBe(0)
    expect([refusals, countComments()]).toEqual([2, 1])
  })

  it('makes each write once when the server keeps retiring its connections with a GOAWAY', async () => {
    let writes = 0
    const { run, sandbox, usedSockets } = await setUpTls({
      fault: (request) => void (request.method === 'POST' && ++writes % 16 === 3 && request.stream.session?.close()),
    })
    const addresses = Array.from({ length: 40 }, (_, at) => `203.0.113.${at + 100}`)
    expect((await run(`ip-rules add ${addresses.join(' ')} -s 1 --yes --no-sync`)).code).toBe(0)
    const stored = sandbox.state.ipRules
      .map(({ ipAddress }) => String(ipAddress))
      .filter((ip) => addresses.includes(ip))
    expect(stored.sort()).toEqual(addresses)
    expect(usedSockets.size).toBeGreaterThan(1)
  })

  it('never takes a cut reply for a whole one, and asks again', async () => {
    let cuts = 0
    const { run } = await setUpTls({
      fault: ({ stream }, response) =>
        cuts++ === 0 && (response.write('{}', () => stream.destroy(new Error('cut'))), true),
    })
    expect((await run('api /api/me')).stdout).toContain('demo@example.com')
  })
})
