import { execFile, spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { promisify } from 'node:util'

export const hasKeyring =
  process.platform === 'linux' &&
  ['gnome-keyring-daemon', 'dbus-daemon', 'dbus-send'].every((tool) => spawnSync('which', [tool]).status === 0)

/** A real gnome-keyring on a bus of its own, with all of its files under `home`. */
export async function startKeyring(home: string) {
  const base = { PATH: process.env.PATH, HOME: home, XDG_DATA_HOME: join(home, 'data'), XDG_RUNTIME_DIR: home }
  const bus = spawn(
    'dbus-daemon',
    ['--session', '--nofork', '--print-address', `--address=unix:path=${join(home, 'session-bus')}`],
    {
      env: base,
      stdio: ['ignore', 'pipe', 'ignore'],
    },
  )
  const env = { DBUS_SESSION_BUS_ADDRESS: String((await once(bus.stdout, 'data'))[0]).trim() }
  const send = async (...args: string[]) =>
    (await promisify(execFile)('dbus-send', ['--session', '--print-reply', ...args], { env: { ...base, ...env } }))
      .stdout
  const isUp = async () =>
    (
      await send(
        '--dest=org.freedesktop.DBus',
        '/',
        'org.freedesktop.DBus.NameHasOwner',
        'string:org.freedesktop.secrets',
      )
    ).includes('true')

  async function startDaemon() {
    const started = spawn('gnome-keyring-daemon', ['--foreground', '--unlock', '--components=secrets'], {
      env: { ...base, ...env },
      stdio: ['pipe', 'ignore', 'ignore'],
    })
    started.stdin.end('keyring password')
    while (!(await isUp())) if (started.exitCode !== null) throw new Error('gnome-keyring-daemon did not start')
    return started
  }
  let daemon = await startDaemon()

  return {
    env,
    lock: () =>
      send(
        '--dest=org.freedesktop.secrets',
        '/org/freedesktop/secrets',
        'org.freedesktop.Secret.Service.Lock',
        'array:objpath:/org/freedesktop/secrets/collection/login',
      ),
    async unlock() {
      daemon.kill('SIGKILL')
      await once(daemon, 'exit')
      while (await isUp());
      daemon = await startDaemon()
    },
    freeze: () => daemon.kill('SIGSTOP'),
    thaw: () => daemon.kill('SIGCONT'),
    stop() {
      daemon.kill('SIGKILL')
      bus.kill('SIGKILL')
    },
  }
}
