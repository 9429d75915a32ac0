import { setMaxListeners } from 'node:events'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { Agent, buildConnector, EnvHttpProxyAgent, Pool, type Dispatcher } from 'undici'
import { invalid } from '../../base/errors'
import { SECOND } from '../../base/time'
import { Http2Connection, type WireReply, type WireRequest } from './http2'

/**
 * undici's own idle timeout. It is checked here too, as undici's timer pauses while an editor is open or the laptop
 * sleeps.
 */
const IDLE_LIMIT = 4 * SECOND

export interface Proxies {
  httpProxy: string
  httpsProxy: string
  noProxy: string
}

/** Returns the proxy's URL as undici takes it, if the proxy is a SOCKS 5 one. undici always lets it resolve names. */
function parseSocksUrl(proxy: string | undefined): URL | undefined {
  const url = proxy?.replace(/^socks(5h?)?:/i, 'socks5:')
  return url?.startsWith('socks5:') && URL.canParse(url) ? new URL(url) : undefined
}

/** The open connections, direct or through a proxy. */
export class Connections {
  private readonly closing = new AbortController()
  /** The proxy through which each tunnel was requested, keyed by the destination's `host:port`. */
  private readonly tunnels = new Map<string, string>()
  /** The origins that bypass a SOCKS proxy. */
  private readonly direct = new Set<string>()
  private readonly retired = new Set<Dispatcher>()
  private readonly http2: Http2Connection | undefined
  private agent: Dispatcher
  private usedAt = Infinity

  constructor(
    private readonly timeoutMs: number,
    private readonly proxies: Proxies | undefined,
    /** The only origin for which HTTP/2 is tried. Through a proxy, every request uses HTTP/1.1. */
    private readonly http2Origin?: string,
  ) {
    setMaxListeners(0, this.closing.signal)
    if (http2Origin?.startsWith('https:') && !proxies?.httpProxy && !proxies?.httpsProxy)
      this.http2 = new Http2Connection(
        buildConnector({ timeout: timeoutMs, signal: this.closing.signal, allowH2: true }),
      )
    this.agent = this.createAgent()
  }

  /** `onSending` is called once there is a connection, just before the request's first byte leaves. */
  async request(request: WireRequest, onSending: () => void): Promise<WireReply> {
    // A write on a connection that the server has closed cannot be distinguished from a write that arrived. Waiting one
    // turn of the event loop lets pending close events run, and connections that were idle too long are replaced.
    await nextTurn()
    if (Date.now() - this.usedAt > IDLE_LIMIT) this.retire()
    this.usedAt = Date.now()
    const { url, ...rest } = request
    const session = url.origin === this.http2Origin ? await this.http2?.open(url) : undefined
    request.signal.throwIfAborted()
    if (session && this.http2) {
      onSending()
      return this.http2.request(session, request)
    }
    const watched = this.agent.compose((dispatch) => (request, handler) => {
      const start = handler.onRequestStart?.bind(handler)
      handler.onRequestStart = (...args): void => (onSending(), start?.(...args))
      return dispatch(request, handler)
    })
    // Without `idempotent: false`, undici would resend a GET whose connection broke, and some GETs write.
    return watched.request({ ...rest, origin: url.origin, path: url.pathname + url.search, idempotent: false })
  }

  /** The host and port of the proxy that requests to this URL have gone through. */
  findProxy({ hostname, port, protocol, origin }: URL): string | undefined {
    const proxy = (protocol === 'https:' && this.proxies?.httpsProxy) || this.proxies?.httpProxy
    const socks = this.direct.has(origin) ? undefined : parseSocksUrl(proxy)
    return socks?.host ?? this.tunnels.get(`${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`)
  }

  async close(): Promise<void> {
    const closed = Promise.all([this.agent, ...this.retired].map((agent) => agent.destroy()))
    // undici does not track a socket until it connects, and a socket that never connects would keep the process alive.
    this.closing.abort()
    await closed
  }

  /** Sends later requests on new connections. The requests in flight may finish. */
  retire(): void {
    this.http2?.retire()
    const old = this.agent
    const forget = (): void => void this.retired.delete(old)
    this.retired.add(old)
    old.close().then(forget, forget)
    this.agent = this.createAgent()
  }

  private createAgent(): Dispatcher {
    const { proxies, tunnels } = this
    const connect = { timeout: this.timeoutMs, signal: this.closing.signal }
    // The transport's deadline covers the whole exchange, so undici's own timeouts are turned off.
    const options = { headersTimeout: 0, bodyTimeout: 0, allowH2: false, connect }
    if (!proxies?.httpProxy && !proxies?.httpsProxy)
      return new Agent({ ...options, connect: this.preferSpareConnection(buildConnector(connect)) })
    const clientFactory = (proxy: URL, poolOptions: object): Dispatcher =>
      new Pool(proxy, { ...poolOptions, headersTimeout: 2 * this.timeoutMs }).compose(
        (dispatch) => (request, handler) => {
          tunnels.set(request.path, proxy.host)
          return dispatch(request, handler)
        },
      )
    try {
      const routing = this.buildSocksOptions(proxies) ?? { proxyTls: connect }
      return new EnvHttpProxyAgent({ ...options, ...proxies, ...routing, clientFactory })
    } catch {
      throw invalid(
        'HTTPS_PROXY or HTTP_PROXY is not a URL of an HTTP, HTTPS or SOCKS 5 proxy.',
        'Write it like http://proxy.example.com:3128 or socks5://proxy.example.com:1080, or unset it.',
      )
    }
  }

  /** Reuses the connection on which the server turned down HTTP/2. */
  private preferSpareConnection(connect: buildConnector.connector): buildConnector.connector {
    return (address, callback) => {
      const spare = `${address.protocol}//${address.host}` === this.http2Origin ? this.http2?.takeSpare() : undefined
      if (spare) queueMicrotask(() => callback(null, spare))
      else connect(address, callback)
    }
  }

  /** These options replace `proxyTls`, because undici sends TLS to a SOCKS proxy whenever that option is set. */
  private buildSocksOptions({ httpProxy, httpsProxy }: Proxies): object | undefined {
    const http = parseSocksUrl(httpProxy)
    const https = parseSocksUrl(httpsProxy)
    const socks = https ?? http
    if (!socks) return undefined
    const isOnlyProxy = !http || !https || http.href === https.href
    return {
      httpProxy: http?.href ?? httpProxy,
      httpsProxy: https?.href ?? httpsProxy,
      // undici would send the credentials of a SOCKS URL without decoding them.
      ...(isOnlyProxy && {
        username: decodeURIComponent(socks.username),
        password: decodeURIComponent(socks.password),
      }),
      factory: (origin: string | URL, poolOptions: object): Dispatcher => {
        this.direct.add(new URL(origin).origin)
        return new Pool(origin, poolOptions)
      },
    }
  }
}
