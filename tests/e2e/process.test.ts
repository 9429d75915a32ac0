import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, openSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { BIN, setUp, user } from '../support/cli'
import { serveHandlers } from '../support/server'

describe('the built program', () => {
  it('prints all of a large result through a pipe, --jq included', async () => {
    const { built, sandbox } = await setUp({ extraSites: 2000 })
    expect((await built('sites list --json')).json).toHaveLength(sandbox.state.sites.length)
    expect(await built('gate -p 1 --jq .verdict')).toMatchObject({ code: 1, stdout: 'fail\n' })
  })

  it.each([
    ['sites list --format ndjson', 0],
    ['gate -p 1', 1],
  ])('is silent when the pipe of "%s" closes, and exits %i', async (line, code) => {
    const { child, done } = (await setUp({ extraSites: 2000 })).start(line)
    child.stdout.destroy()
    expect(await done).toMatchObject({ code, stderr: '' })
  })

  it.skipIf(!existsSync('/dev/full'))('does not exit 0 when its output could not be written', async () => {
    const { env } = await setUp()
    const child = spawn(process.execPath, [BIN, 'sites', 'list'], {
      env,
      stdio: ['ignore', openSync('/dev/full', 'w'), 'ignore'],
    })
    expect((await once(child, 'close'))[0]).toBe(6)
  })

  it('explains a working folder that has been deleted', async () => {
    const { env, dir } = user()
    const script = 'mkdir gone && cd gone && rmdir ../gone && exec "$@"'
    const { status, stderr } = spawnSync('sh', ['-c', script, 'sh', process.execPath, BIN, '--demo', 'gate'], {
      env,
      cwd: dir,
      encoding: 'utf8',
    })
    expect([status, stderr]).toEqual([2, expect.stringContaining('working folder')])
  })

  it('exits 130 on Ctrl-C', async () => {
    const { start, sandbox } = await setUp()
    sandbox.intercept = () => (running.child.kill('SIGINT'), new Promise(() => undefined))
    const running = start('sites list')
    expect(await running.done).toMatchObject({ code: 130, stdout: '' })
  })

  it('is what npm start runs: without a terminal, the open issues of the sample project', () => {
    const { env } = user()
    const { stdout, status } = spawnSync(process.execPath, [join(BIN, '../../scripts/start.js')], {
      env,
      encoding: 'utf8',
    })
    expect([status, stdout]).toEqual([0, expect.stringContaining('41\tcritical\tSQL injection')])
    expect(stdout).not.toContain('\tsolved\t')
  })
})

describe('--demo', () => {
  it('keeps its state between commands, until it is reset', async () => {
    const { built } = user()
    expect([(await built('--demo gate')).code, (await built('gate --demo -p "Mobile API"')).code]).toEqual([1, 0])
    const together = await Promise.all(['41', '42'].map((id) => built(`--demo issues resolve ${id} --as solved`)))
    expect([...together.map(({ code }) => code), (await built('--demo gate')).code]).toEqual([0, 0, 0])
    await built('sandbox reset')
    expect((await built('--demo gate')).code).toBe(1)
  })

  it('touches no real profile, origin, proxy or credential', async () => {
    const real = await serveHandlers()
    const { astra, configDir } = user({
      ASTRA_API_URL: real.url,
      HTTP_PROXY: real.url,
      ASTRA_TOKEN: '',
      ASTRA_PROFILE: 'owner',
      ASTRA_CREDENTIAL_STORE: 'keychain',
    })
    await astra('config set neverBlock 192.0.2.1')
    const before = readFileSync(join(configDir, 'config.json'), 'utf8')
    const whoami = async (flags = '') => (await astra(`--demo whoami --jq .email ${flags}`)).stdout.trim()

    expect([await whoami(), await whoami('--profile analyst')]).toEqual(['demo@example.com', 'analyst@example.com'])
    expect(
      (await astra('--demo login --email member@example.com --password-stdin', { stdin: 'sandbox-password' })).code,
    ).toBe(0)
    expect(await whoami()).toBe('member@example.com')
    for (const line of ['sites use 2', 'config set neverBlock 192.0.2.2', 'logout'])
      expect((await astra(`--demo ${line}`)).code).toBe(0)
    expect(await whoami()).toBe('demo@example.com')

    expect(real.requests).toEqual([])
    expect(readFileSync(join(configDir, 'config.json'), 'utf8')).toBe(before)
    expect(readdirSync(configDir).sort()).toEqual(['astra-demo', 'config.json'])
  })
})

describe('sandbox serve', () => {
  it('prints how to sign in, takes its options, and stops on Ctrl-C', async () => {
    const { start, astra } = user()
    const server = start('sandbox serve --port 0 --latency 1ms --sites 40 --attack')
    await expect.poll(() => server.seen.stdout).toContain('Accounts')
    const [, url, token] = /ASTRA_API_URL=(\S+) ASTRA_TOKEN=(\S+)/.exec(server.seen.stdout)!
    expect(
      (await astra('sites list', { env: { ASTRA_API_URL: url, ASTRA_TOKEN: token } })).rows.length,
    ).toBeGreaterThan(40)
    const attacks = await astra('threats list --site 1 --since 1m --json', {
      env: { ASTRA_API_URL: url, ASTRA_TOKEN: token },
    })
    expect(attacks.json).toContainEqual(expect.objectContaining({ ipAddress: '203.0.113.66' }))
    expect(await astra(`sandbox serve --port ${new URL(url).port}`)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('--port'),
    })
    server.child.kill('SIGINT')
    expect((await server.done).code).toBe(0)
  })

  it('answers 429 past --rate-limit, and refuses a rate without its unit', async () => {
    const { start, astra } = user()
    const server = start('sandbox serve --port 0 --rate-limit 1/h')
    await expect.poll(() => server.seen.stdout).toContain('Accounts')
    const [, url, token] = /ASTRA_API_URL=(\S+) ASTRA_TOKEN=(\S+)/.exec(server.seen.stdout)!
    const env = { ASTRA_API_URL: url, ASTRA_TOKEN: token }
    expect((await astra('api /api/me', { env })).code).toBe(0)
    expect(await astra('sites list', { env })).toMatchObject({ code: 5, stderr: expect.stringMatching(/in 3\d{3}s/) })
    expect(await astra('sandbox serve --rate-limit 60')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('60/m'),
    })
    server.child.kill('SIGINT')
    await server.done
  })
})
