import { STATUS_CODES } from 'node:http'
import { deliver } from '../../../api/http/retry'
import { Transport } from '../../../api/http/transport'
import { AstraError, hasCode, invalid } from '../../../base/errors'
import { isLoopback, parseUrl } from '../../../base/validate'
import { readProxySettings } from '../../config/settings'
import type { Context } from '../../context'

/** Returns a feed's URL without its query or user name, which often hold a key. Messages and the journal use it. */
export function feedName(source: string): string {
  const url = URL.canParse(source) ? new URL(source) : undefined
  if (url?.host) return `${url.protocol}//${url.host}${url.pathname}`
  return source.replace(/[?#].*/s, '').replace(/[^/]*@/, '')
}

export function isWebAddress(source: string): boolean {
  return /^\s*([a-z][a-z\d+.-]+:\/\/|https?:)/i.test(source)
}

/** Allows plain http only on loopback, because anyone who can alter a list in transit can block any address. */
function isSecure(url: URL, from: URL = url): boolean {
  return url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url) && from.protocol === 'http:')
}

export function parseFeedUrl(source: string): URL {
  const name = feedName(source)
  if (!URL.canParse(source) || !/^https?:$/.test(new URL(source).protocol))
    throw invalid(
      `The source is not a web address: "${name}".`,
      'Write it in full, such as https://example.com/list.txt.',
    )
  const url = parseUrl(source, 'The source')
  if (!isSecure(url))
    throw invalid(
      `${name} uses plain http, so the list could be altered in transit.`,
      'Use https, or download it yourself.',
    )
  if (url.username || url.password)
    throw invalid(`${name} has a user name or a password in it.`, 'Download it with curl, and pipe it in with "-".')
  return url
}

/** Downloads a feed on a separate connection that has no token. `allows` decides which redirects are followed. */
export async function download(
  ctx: Context,
  source: string,
  allows: (url: URL) => boolean = () => true,
): Promise<Buffer> {
  const name = feedName(source)
  const url = parseFeedUrl(source)
  const failure = (why: string): AstraError =>
    new AstraError('server', `Could not download ${name}: ${why}.`, { hint: 'Nothing was changed. Check the address.' })

  const transport = new Transport(ctx.settings.timeoutMs, readProxySettings(ctx.env))
  const headers = { accept: '*/*', 'user-agent': ctx.api.client.options.userAgent }
  try {
    const { status, body } = await deliver(url, {
      send: (to) => transport.send({ method: 'GET', url: to, headers, signal: ctx.signal }),
      writes: false,
      objection(from, to) {
        if (!isSecure(to, from)) return `to ${feedName(to.href)}, which is not https`
        return allows(to) ? undefined : `to ${to.host}, which is not among the feed hosts`
      },
      redirectError: (_, why) => failure(`it redirects ${why}`),
      signal: ctx.signal,
    })
    if (status === 200) return body
    throw failure(`it answered ${status} ${STATUS_CODES[status] ?? ''}`.trim())
  } catch (error) {
    // The transport refuses a response only if it exceeds the size limit or is damaged gzip.
    throw hasCode(error, 'bad_reply') ? invalid(error.message, 'Check that it is the right list.') : error
  } finally {
    await transport.close()
  }
}
