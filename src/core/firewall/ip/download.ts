import { STATUS_CODES } from 'node:http'
import { Transport, TransportError, type Incoming } from '../../../api/http/transport'
import { wait } from '../../../base/async'
import { AstraError, invalid } from '../../../base/errors'
import { isLoopback, parseUrl } from '../../../base/validate'
import { proxiesFrom } from '../../config/settings'
import type { Context } from '../../context'

const MAX_REDIRECTS = 5
const RETRIES = 2

/** A feed's address often carries a key, so messages and the journal name it without its query or user. */
export function feedName(source: string): string {
  const url = URL.canParse(source) ? new URL(source) : undefined
  return url ? `${url.protocol}//${url.host}${url.pathname}` : source
}

/** Whoever can alter a list on its way can block anyone, so plain http is for this machine alone. */
function isSecure(url: URL, from: URL = url): boolean {
  return url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url) && from.protocol === 'http:')
}

async function get(ctx: Context, transport: Transport, url: URL): Promise<Incoming> {
  const headers = { accept: '*/*', 'user-agent': ctx.api.client.options.userAgent }
  for (let retries = 0; ; retries++) {
    try {
      const reply = await transport.send({ method: 'GET', url, headers, signal: ctx.signal })
      if (reply.status < 500 || retries >= RETRIES) return reply
    } catch (error) {
      if (!(error instanceof TransportError)) throw error
      // The only replies that the transport refuses are those past the size limit and damaged gzip.
      if (error.code === 'bad_reply') throw invalid(error.message, 'Check that it is the right list.')
      if (!error.worthRetrying || retries >= RETRIES) throw error
    }
    await wait(200 * 2 ** retries, ctx.signal)
  }
}

/** A feed's bytes. It has a connection of its own, which knows no token. */
export async function download(ctx: Context, source: string): Promise<Buffer> {
  const name = feedName(source)
  let url = parseUrl(source, 'The source')
  if (!isSecure(url))
    throw invalid(
      `${name} uses plain http, so the list could be altered on its way.`,
      'Use https, or download it yourself.',
    )
  if (url.username || url.password)
    throw invalid(`${name} has a user name or a password in it.`, 'Download it with curl, and pipe it in with "-".')
  const failure = (why: string): AstraError =>
    new AstraError('server', `Could not download ${name}: ${why}.`, { hint: 'Nothing was changed. Check the address.' })

  const transport = new Transport(ctx.settings.timeoutMs, proxiesFrom(ctx.env))
  try {
    for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
      const { status, headers, body } = await get(ctx, transport, url)
      if (status === 200) return body
      const { location } = headers
      if (status < 300 || status >= 400 || typeof location !== 'string' || !URL.canParse(location, url.href))
        throw failure(`it answered ${status} ${STATUS_CODES[status] ?? ''}`.trim())
      const next = new URL(location, url)
      if (!isSecure(next, url)) throw failure(`it redirects to ${feedName(next.href)}, which is not https`)
      url = next
    }
    throw failure('it redirects in a loop')
  } finally {
    await transport.close()
  }
}
