import { once } from 'node:events'
import { connect, createServer, type AddressInfo, type Socket } from 'node:net'
import { expect, it, onTestFinished } from 'vitest'
import { setUp } from '../../support/cli'
import { setUpTls } from '../../support/tls'
import { hasTool } from '../../support/tools'

/** A SOCKS 5 proxy on loopback that requires a password, and leads only to `port` on loopback. */
async function startProxy(port: number) {
  const passwords: string[] = []
  const sockets: Socket[] = []
  const server = createServer(async (socket) => {
    sockets.push(socket.on('error', () => undefined))
    const exchange = async (reply: number[]): Promise<Buffer> => {
      const [request] = await once(socket, 'data')
      socket.write(Buffer.from(reply))
      return request
    }
    await exchange([5, 2])
    const credentials = await exchange([1, 0])
    passwords.push(credentials.subarray(3 + credentials[1]!).toString())
    await exchange([5, 0, 0, 1, 127, 0, 0, 1, 0, 0])
    const target = connect(port, '127.0.0.1').on('error', () => undefined)
    sockets.push(target)
    socket.pipe(target).pipe(socket)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const close = () => (sockets.forEach((socket) => socket.destroy()), void server.close())
  onTestFinished(close)
  return { host: `127.0.0.1:${(server.address() as AddressInfo).port}`, passwords, close }
}

it.each(['socks5', 'socks5h'])('goes through a %s proxy, with no warning', async (scheme) => {
  const { sandbox, built } = await setUp()
  const proxy = await startProxy(Number(new URL(sandbox.url).port))
  const env = { HTTP_PROXY: `${scheme}://me:p%40ss@${proxy.host}` }
  expect(await built('sites view 1 --json', { env })).toMatchObject({ code: 0, stderr: '' })
  expect(proxy.passwords).toEqual(['p@ss'])
})

it.skipIf(!hasTool('openssl'))(
  'reaches a server over TLS through a SOCKS proxy, and still checks the certificate',
  async () => {
    const { run, port, versions } = await setUpTls()
    const proxy = await startProxy(port)
    const env = { ASTRA_API_URL: `https://localhost:${port}`, HTTPS_PROXY: `socks5://me:p%40ss@${proxy.host}` }
    const untrusted = await run('sites view 1', { ...env, NODE_EXTRA_CA_CERTS: '' })
    expect([untrusted.code, untrusted.stderr, versions.size]).toEqual([5, expect.stringMatching(/certificate/i), 0])
    proxy.passwords.length = 0
    expect(await run('sites view 1 --json', env)).toMatchObject({ code: 0, stderr: '', json: { id: '1' } })
    expect(proxy.passwords).toEqual(['p@ss'])
  },
)

it('names a SOCKS proxy that is down, unless the host bypasses it', async () => {
  const { astra, sandbox } = await setUp({ skipsWaits: true })
  const proxy = await startProxy(0)
  proxy.close()
  const env = { HTTP_PROXY: `socks5://${proxy.host}` }
  const bypassing = { env: { ...env, NO_PROXY: '127.0.0.1' } }
  expect((await astra('sites view 1', { env })).stderr).toContain(`Could not reach the proxy ${proxy.host}`)
  expect((await astra('sites view 1', bypassing)).code).toBe(0)
  await sandbox.close()
  expect((await astra('sites view 1', bypassing)).stderr).not.toContain(proxy.host)
})

it('says which kinds of proxy it supports', async () => {
  const { astra } = await setUp()
  const { code, stderr } = await astra('sites list', { env: { HTTP_PROXY: 'socks4://127.0.0.1:9' } })
  expect([code, stderr]).toEqual([2, expect.stringContaining('SOCKS 5')])
})
