import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createSecureServer, type Http2ServerRequest, type Http2ServerResponse } from 'node:http2'
import { createServer as createHttpsServer } from 'node:https'
import type { AddressInfo, Socket } from 'node:net'
import { join } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'
import { argv, setUp } from './cli'

type Fault = (request: Http2ServerRequest, response: Http2ServerResponse, relay: () => Promise<Response>) => unknown

/** A TLS server in front of the sandbox. `fault` returns true for a request that it has dealt with itself. */
export async function setUpTls({ offersHttp2 = true, fault = (() => false) as Fault } = {}) {
  const world = await setUp()
  const { dir, sandbox } = world
  const certificate = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=test
    -addext subjectAltName=IP:127.0.0.1,DNS:localhost -keyout key.pem -out ca.pem`
  execFileSync('openssl', argv(certificate), { cwd: dir, stdio: 'ignore' })
  const tls = { key: readFileSync(join(dir, 'key.pem')), cert: readFileSync(join(dir, 'ca.pem')) }
  const versions = new Set<string>()
  const usedSockets = new Set<unknown>()
  const sockets: Socket[] = []
  const handle: any = async (request: Http2ServerRequest, response: Http2ServerResponse) => {
    versions.add(request.httpVersion)
    usedSockets.add(request.socket.remotePort)
    request.stream?.on('error', () => undefined)
    const body = await buffer(request)
    const headers = Object.entries(request.headers).filter(([name]) =>
      /^(accept|authorization|content-type)$/.test(name),
    )
    const relay = () =>
      fetch(sandbox.url + request.url, {
        method: request.method,
        headers: headers as any,
        body: body.length ? body : null,
      })
    if (await fault(request, response, relay)) return
    const reply = await relay()
    const bytes = Buffer.from(await reply.arrayBuffer())
    response.writeHead(reply.status, { 'content-type': reply.headers.get('content-type') ?? '' }).end(bytes)
  }
  const server = offersHttp2 ? createSecureServer({ ...tls, allowHTTP1: true }, handle) : createHttpsServer(tls, handle)
  server.on('connection', (socket: Socket) => sockets.push(socket))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void (server.close(), sockets.forEach((socket) => socket.destroy())))
  const { port } = server.address() as AddressInfo
  const env = {
    ASTRA_API_URL: `https://127.0.0.1:${port}`,
    NODE_EXTRA_CA_CERTS: join(dir, 'ca.pem'),
  }
  const countComments = () => sandbox.state.comments.filter((comment) => comment.content === 'Once').length
  const run = (line: string, more = {}) => world.built(line, { env: { ...env, ...more } })
  return { run, port, sandbox, versions, sockets, usedSockets, countComments }
}
