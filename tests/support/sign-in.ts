import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { TOTP } from 'otpauth'
import { setUp } from './cli'

export function codeFor(account: { totpSecret?: string }, digits = 6) {
  return new TOTP({ secret: account.totpSecret, digits }).generate()
}

/** A sandbox, and a user of it who has the OAuth client and the file store but has not signed in. */
export async function signedOut() {
  const world = await setUp({ as: null })
  const { accounts } = world.sandbox
  const login = (role: keyof typeof accounts, flags = '', env: NodeJS.ProcessEnv = {}) =>
    world.astra(`login --email ${accounts[role].email} --password-stdin ${flags}`, {
      stdin: accounts[role].password,
      env,
    })
  const folder = join(world.configDir, 'credentials')
  const path = () =>
    join(
      folder,
      readdirSync(folder).find((name) => name.endsWith('.json'))!,
    )
  const tokenRequests = () => world.sandbox.requests.filter((request) => request.path === '/oauth/v2/token').length
  return { ...world, login, tokenRequests, credentials: { path, read: () => JSON.parse(readFileSync(path(), 'utf8')) } }
}
