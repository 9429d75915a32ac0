// Downloads a file whose address the server gave. The file may be on another host, such as a storage service.
import { AstraError } from '../../base/errors'
import type { HttpClient } from './client'
import { deliver } from './retry'

/** Returns the file's bytes. The token goes to the API's origin only, whether by the address or by a redirect. */
export async function download(client: HttpClient, address: string, maxBytes: number): Promise<Buffer> {
  const { origin, transport, tokens, userAgent, signal, log } = client.options
  const findObjection = (url: URL): string | undefined => {
    if (url.origin === origin)
      return client.targetAt('GET', url.href).route.writes ? 'to a call that changes data' : undefined
    const isSecure = url.protocol === 'https:' || url.protocol === new URL(origin).protocol
    return isSecure ? undefined : 'to an address that does not use HTTPS'
  }
  const refuse = (why: string): AstraError =>
    new AstraError('bad_reply', `The server's link to the file leads ${why}.`, {
      hint: 'The link was not followed. Download the file in the dashboard.',
    })
  if (!URL.canParse(address, origin)) throw refuse('to a malformed address')
  const first = new URL(address, origin)
  const objection = findObjection(first)
  if (objection) throw refuse(objection)

  let last = first
  const reply = await deliver(first, {
    async send(url) {
      last = url
      const token = url.origin === origin ? await tokens.token() : undefined
      const headers = { accept: '*/*', 'user-agent': userAgent, ...(token && { authorization: `Bearer ${token}` }) }
      const sendNow = (): ReturnType<typeof transport.send> =>
        transport.send({ method: 'GET', url, headers, signal, maxBytes })
      const incoming = await (token ? client.pacer.send(sendNow, { signal }) : sendNow())
      // The query is not logged, because it may hold a signature.
      log?.(`GET ${url.origin}${url.pathname} ${incoming.status}`)
      return incoming
    },
    writes: false,
    objection: (_, to) => findObjection(to),
    redirectError: (_, why) => refuse(why),
    signal,
    log,
  })
  if (reply.status === 200) return reply.body
  const code = reply.status === 404 ? 'not_found' : [401, 403].includes(reply.status) ? 'forbidden' : 'server'
  throw new AstraError(code, `${last.host} answered ${reply.status} instead of the file.`, {
    hint: 'Try again, or download the file in the dashboard.',
  })
}
