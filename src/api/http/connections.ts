import { setMaxListeners } from 'node:events'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { Agent, EnvHttpProxyAgent, Pool, type Dispatcher } from 'undici'
import { invalid } from '../../base/errors'
import { SECOND } from '../../base/time'

/** undici's own idle limit. Its timer stands still while an editor is open or the laptop is closed. */
const IDLE_LIMIT = 4 * SECOND

export interface Proxies {
  httpProxy: string
  httpsProxy: string
  noProxy: string
}

/** The open connections, direct or through a proxy. */
export class Connections {
  private readonly closing = new AbortController()
  /** The proxy that was asked for a tunnel, by the `host:port` that it leads to. */
  private readonly tunnels = new Map<string, string>()
  private readonly retired = new Set<Dispatcher>()
  private agent: Dispatcher
  private usedAt = Infinity

  constructor(
    private readonly timeoutMs: number,
    private readonly proxies: Proxies | undefined,
  ) {
    setMaxListeners(0, this.closing.signal)
    this.agent = this.newAgent()
  }

  /** `onSending` is called once there is a connection, just before the request's first byte leaves. */
  async request(options: Dispatcher.RequestOptions, onSending: () => void): Promise<Dispatcher.ResponseData> {
    // A write on a connection that the server has closed could not be told from one that arrived. This turn of the
    // event loop lets the closing be heard, and a connection that has been idle too long is not trusted at all.
    await nextTurn()
    if (Date.now() - this.usedAt > IDLE_LIMIT) this.retireAgent()
    this.usedAt = Date.now()
    const watched = this.agent.compose((dispatch) => (request, handler) => {
      const start = handler.onRequestStart?.bind(handler)
      handler.onRequestStart = (...args): void => (onSending(), start?.(...args))
      return dispatch(request, handler)
    })
    return watched.request(options)
  }

  /** The host and port of the proxy that requests to this URL have gone through. */
  proxyFor({ hostname, port, protocol }: URL): string | undefined {
    return this.tunnels.get(`${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`)
  }

  async close(): Promise<void> {
    const closed = Promise.all([this.agent, ...this.retired].map((agent) => agent.destroy()))
    // undici does not know a socket until it has connected, and one that never does would keep the process alive.
    this.closing.abort()
    await closed
  }

  /** Its requests in flight may finish. */
  private retireAgent(): void {
    const old = this.agent
    const forget = (): void => void this.retired.delete(old)
    this.retired.add(old)
    old.close().then(forget, forget)
    this.agent = this.newAgent()
  }

  private newAgent(): Dispatcher {
    const { proxies, tunnels } = this
    const connect = { timeout: this.timeoutMs, signal: this.closing.signal }
    // One deadline covers the whole exchange, so undici's own would only contradict it.
    const options = { headersTimeout: 0, bodyTimeout: 0, allowH2: false, connect }
    if (!proxies?.httpProxy && !proxies?.httpsProxy) return new Agent(options)
    const clientFactory = (proxy: URL, poolOptions: object): Dispatcher =>
      new Pool(proxy, { ...poolOptions, headersTimeout: 2 * this.timeoutMs }).compose(
        (dispatch) => (request, handler) => {
          tunnels.set(request.path, proxy.host)
          return dispatch(request, handler)
        },
      )
    try {
      return new EnvHttpProxyAgent({ ...options, ...proxies, proxyTls: connect, clientFactory })
    } catch {
      throw invalid(
        'HTTPS_PROXY or HTTP_PROXY is not a URL.',
        'Write it like http://proxy.example.com:3128, or unset it.',
      )
    }
  }
}
