import { Readable } from 'node:stream'
import { promisify } from 'node:util'
import { advice, option, type Message } from '../../base/advice'
import { Deadline } from '../../base/async'
import { AstraError, causeOf, interrupted, messageOf, systemCode } from '../../base/errors'
import type { Method } from '../wire'
import { Connections, type Proxies } from './connections'
import { StreamRefused, type WireReply, type WireRequest } from './http2'
import { Multipart } from './multipart'

const MAX_REPLY_BYTES = 64 * 1024 * 1024

export interface Outgoing {
  method: Method | 'OPTIONS'
  url: URL
  headers: Record<string, string>
  body?: string | Buffer | Multipart
  signal?: AbortSignal
  /** Once the request has been sent, the signal no longer stops it. */
  needsReply?: boolean | undefined
  /** The size limit of the reply, if it is not the usual limit. */
  maxBytes?: number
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

const CERTIFICATE = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY|ERR_SSL_WRONG_VERSION_NUMBER/
/** The errors of failing to open a socket. Behind a proxy, these always concern the proxy and not the server. */
const NO_SOCKET = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'ENETUNREACH', 'EHOSTUNREACH', 'ETIMEDOUT']
const CHECK_NETWORK = 'Check the address, your connection and any proxy (HTTPS_PROXY, NO_PROXY), then try again.'
const CHECK_PROXY = 'Check HTTPS_PROXY and HTTP_PROXY, or list the host in NO_PROXY to bypass the proxy.'

/** Makes one HTTP exchange with a deadline, gzip and a size limit. It does not follow redirects or retry. */
export class Transport {
  private readonly connections: Connections

  constructor(
    private readonly timeoutMs: number,
    proxies?: Proxies,
    http2Origin?: string,
  ) {
    this.connections = new Connections(timeoutMs, proxies, http2Origin)
  }

  async send({
    method,
    url,
    headers,
    body,
    signal,
    needsReply,
    maxBytes = MAX_REPLY_BYTES,
  }: Outgoing): Promise<Incoming> {
    if (signal?.aborted) throw interrupted()
    const controller = new AbortController()
    // undici ignores an abort until it has connected.
    const aborted = new Promise<never>((_, reject) => controller.signal.addEventListener('abort', reject))
    let sent = false
    const interrupt = (): void => void ((sent && needsReply) || controller.abort(interrupted()))
    const deadline = new Deadline(this.timeoutMs, () => {
      // All HTTP/2 requests share one connection, which may be dead, so a retry must not use it.
      this.connections.retire()
      controller.abort(this.createTimeoutError(url, sent))
    })
    signal?.addEventListener('abort', interrupt)
    const options: WireRequest = {
      url,
      method,
      headers: {
        ...headers,
        'accept-encoding': 'gzip',
        ...(body instanceof Multipart && { 'content-length': String(body.length) }),
      },
      // The deadline restarts with each chunk, so that a large upload does not time out while it is progressing.
      body:
        body instanceof Multipart
          ? Readable.from(
              body.chunks(() => deadline.refresh()),
              { objectMode: false },
            )
          : body,
      signal: controller.signal,
    }
    try {
      const reply = await Promise.race([this.connections.request(options, () => (sent = true)), aborted])
      return { status: reply.statusCode, headers: reply.headers, body: await readBody(reply, url, maxBytes) }
    } catch (error) {
      if (controller.signal.aborted) throw controller.signal.reason
      if (error instanceof AstraError) throw error
      if (systemCode(error) === 'UND_ERR_CONNECT_TIMEOUT') throw this.createTimeoutError(url, sent)
      if (error instanceof StreamRefused)
        throw new TransportError(
          'network',
          `${url.host} refused the request without processing it.`,
          'Try again.',
          false,
          true,
        )
      if (!sent) throw connectFailure(error, url, this.connections.findProxy(url))
      const message = `The connection to ${url.host} broke: ${messageOf(error)}.`
      throw new TransportError('network', message, CHECK_NETWORK, true, true)
    } finally {
      deadline.clear()
      signal?.removeEventListener('abort', interrupt)
    }
  }

  close(): Promise<void> {
    return this.connections.close()
  }

  private createTimeoutError(url: URL, sent: boolean): TransportError {
    const within = `within ${this.timeoutMs / 1000}s`
    const message = sent
      ? `${url.host} did not answer ${within}.`
      : `No connection to ${describeConnection(url, this.connections.findProxy(url))} was made ${within}.`
    return new TransportError(
      'timeout',
      message,
      advice`Try again, or allow longer with ${option('timeout')}.`,
      sent,
      true,
    )
  }
}

async function readBody(reply: WireReply, url: URL, maxBytes: number): Promise<Buffer> {
  const unreadable = (why: string, hint: string): TransportError =>
    new TransportError('bad_reply', `The reply from ${url.host} ${why}.`, hint, true, false)
  const tooLarge = (): TransportError =>
    unreadable(`is larger than the limit of ${maxBytes / 1024 ** 2} MiB`, 'Request fewer records at a time.')
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of reply.body) {
    size += chunk.length
    if (size > maxBytes) throw tooLarge()
    chunks.push(chunk)
  }
  const body = Buffer.concat(chunks)
  if (size === 0 || !/gzip/i.test(String(reply.headers['content-encoding']))) return body
  const { gunzip } = process.getBuiltinModule('node:zlib')
  try {
    return await promisify(gunzip)(body, { maxOutputLength: maxBytes })
  } catch (error) {
    throw systemCode(error) === 'ERR_BUFFER_TOO_LARGE' ? tooLarge() : unreadable('is damaged gzip', 'Try again.')
  }
}

function describeConnection(url: URL, proxy: string | undefined): string {
  return proxy ? `${url.host} through the proxy ${proxy}` : url.host
}

/** Creates the error for a connection that could not be made. */
function connectFailure(error: unknown, url: URL, proxy: string | undefined): TransportError {
  const code = causeOf(error)
  const failure = (message: string, hint: string, worthRetrying: boolean): TransportError =>
    new TransportError('network', message, hint, false, worthRetrying)
  if (CERTIFICATE.test(code)) {
    const hint = 'If your network has its own certificate authority, name its PEM file in NODE_EXTRA_CA_CERTS.'
    return failure(`No trusted TLS connection to ${url.host} (${code}).`, hint, false)
  }
  // undici gives the proxy's status in its message alone.
  const status = Number(/^Proxy response \((\d+)\)/.exec(messageOf(error))?.[1])
  if (status === 407) {
    const hint =
      'Give them in HTTPS_PROXY, as in http://USER:PASSWORD@proxy.example.com:3128, or check the credentials that are already there.'
    return failure(`The proxy ${proxy} wants a user name and a password (407).`, hint, false)
  }
  if (status >= 500) return failure(`The proxy ${proxy} could not reach ${url.host} (${status}).`, CHECK_NETWORK, true)
  if (status) return failure(`The proxy ${proxy} refused to connect to ${url.host} (${status}).`, CHECK_PROXY, false)
  return proxy && NO_SOCKET.includes(code)
    ? failure(`Could not reach the proxy ${proxy} (${code}).`, CHECK_PROXY, true)
    : failure(`Could not reach ${describeConnection(url, proxy)} (${code}).`, CHECK_NETWORK, true)
}
