import { Readable } from 'node:stream'
import { promisify } from 'node:util'
import { setFlagsFromString } from 'node:v8'
import { gunzip } from 'node:zlib'
import { Agent, EnvHttpProxyAgent, type Dispatcher } from 'undici'
import { advice, option, type Message } from '../../base/advice'
import { AstraError, interrupted, invalid, messageOf, systemCode } from '../../base/errors'
import type { Method } from '../wire'
import { Multipart } from './multipart'

const MAX_REPLY_BYTES = 64 * 1024 * 1024

export interface Proxies {
  httpProxy: string
  httpsProxy: string
  noProxy: string
}

export interface Outgoing {
  method: Method | 'OPTIONS'
  url: URL
  headers: Record<string, string>
  body?: string | Buffer | Multipart
  signal?: AbortSignal
}

export interface Incoming {
  status: number
  headers: Record<string, string | string[] | undefined>
  body: Buffer
}

/** A failure before any whole reply. `sent` is false only when the server cannot have seen the request. */
export class TransportError extends AstraError {
  constructor(
    code: 'network' | 'timeout' | 'bad_reply',
    message: string,
    hint: Message,
    readonly sent: boolean,
    readonly worthRetrying: boolean,
  ) {
    super(code, message, { hint })
  }
}

const NEVER_CONNECTED = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'ENETUNREACH', 'UND_ERR_CONNECT_TIMEOUT']
const CERTIFICATE = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY|ERR_SSL_WRONG_VERSION_NUMBER/

/** One HTTP exchange: a deadline, proxies, gzip and a size limit. It follows no redirect and repeats nothing. */
export class Transport {
  private readonly dispatcher: Dispatcher

  constructor(
    private readonly timeoutMs: number,
    proxies?: Proxies,
  ) {
    // undici's HTTP parser is WebAssembly. V8 would optimise it in the background, and Node would wait for that at exit.
    setFlagsFromString('--liftoff-only')
    // One deadline covers the whole exchange, so undici's own would only contradict it.
    const options = { headersTimeout: 0, bodyTimeout: 0, connect: { timeout: timeoutMs } }
    try {
      const proxied = proxies && (proxies.httpProxy || proxies.httpsProxy)
      this.dispatcher = proxied ? new EnvHttpProxyAgent({ ...options, ...proxies }) : new Agent(options)
    } catch {
      throw invalid(
        'HTTPS_PROXY or HTTP_PROXY is not a URL.',
        'Write it like http://proxy.example.com:3128, or unset it.',
      )
    }
  }

  async send({ method, url, headers, body, signal }: Outgoing): Promise<Incoming> {
    if (signal?.aborted) throw interrupted()
    const controller = new AbortController()
    const abort = (): void => controller.abort()
    const deadline = setTimeout(abort, this.timeoutMs)
    signal?.addEventListener('abort', abort)
    try {
      const reply = await this.dispatcher.request({
        origin: url.origin,
        path: url.pathname + url.search,
        method,
        headers: {
          ...headers,
          'accept-encoding': 'gzip',
          ...(body instanceof Multipart && { 'content-length': String(body.length) }),
        },
        // An upload that is moving is not late, however large it is.
        body:
          body instanceof Multipart
            ? Readable.from(
                body.chunks(() => deadline.refresh()),
                { objectMode: false },
              )
            : body,
        signal: controller.signal,
        // undici would otherwise resend a GET whose connection broke, and some GETs write.
        idempotent: false,
      })
      return { status: reply.statusCode, headers: reply.headers, body: await readBody(reply, url) }
    } catch (error) {
      if (signal?.aborted) throw interrupted()
      if (error instanceof AstraError) throw error
      throw controller.signal.aborted ? this.timedOut(url) : networkFailure(error, url)
    } finally {
      clearTimeout(deadline)
      signal?.removeEventListener('abort', abort)
    }
  }

  close(): Promise<void> {
    return this.dispatcher.destroy()
  }

  private timedOut(url: URL): TransportError {
    const message = `${url.host} did not answer within ${this.timeoutMs / 1000}s.`
    return new TransportError(
      'timeout',
      message,
      advice`Try again, or allow longer with ${option('timeout')}.`,
      true,
      true,
    )
  }
}

async function readBody(reply: Dispatcher.ResponseData, url: URL): Promise<Buffer> {
  const unreadable = (why: string, hint: string): TransportError =>
    new TransportError('bad_reply', `The reply from ${url.host} ${why}.`, hint, true, false)
  const tooLarge = (): TransportError => unreadable('is larger than the limit of 64 MiB', 'Ask for less at a time.')
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of reply.body as AsyncIterable<Buffer>) {
    size += chunk.length
    if (size > MAX_REPLY_BYTES) throw tooLarge()
    chunks.push(chunk)
  }
  const body = Buffer.concat(chunks)
  if (size === 0 || !/gzip/i.test(String(reply.headers['content-encoding']))) return body
  try {
    return await promisify(gunzip)(body, { maxOutputLength: MAX_REPLY_BYTES })
  } catch (error) {
    throw systemCode(error) === 'ERR_BUFFER_TOO_LARGE' ? tooLarge() : unreadable('is damaged gzip', 'Try again.')
  }
}

function networkFailure(error: unknown, url: URL): TransportError {
  const code = systemCode(error) ?? ''
  if (CERTIFICATE.test(code)) {
    const hint = 'If your network has its own certificate authority, name its PEM file in NODE_EXTRA_CA_CERTS.'
    return new TransportError('network', `No trusted TLS connection to ${url.host} (${code}).`, hint, false, false)
  }
  const hint = 'Check the address, your connection and any proxy (HTTPS_PROXY, NO_PROXY), then try again.'
  return NEVER_CONNECTED.includes(code)
    ? new TransportError('network', `Could not reach ${url.host} (${code}).`, hint, false, true)
    : new TransportError('network', `The connection to ${url.host} broke: ${messageOf(error)}.`, hint, true, true)
}
