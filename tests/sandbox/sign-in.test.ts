import { TOTP } from 'otpauth'
import { expect, test } from 'vitest'
import type { Role } from '../../src/sandbox'
import { caller, serve } from './support'

async function signIn() {
  const { sandbox, call } = await serve({ tokenSeconds: 60 })
  const { client, accounts, url } = sandbox
  async function grant(fields: Record<string, string>, cookie = '') {
    const body = new URLSearchParams({ client_id: client.id, client_secret: client.secret, scope: 'DASH', ...fields })
    const response = await fetch(`${url}/oauth/v2/token`, { method: 'POST', body, headers: { cookie } })
    return { ...(await response.json()), status: response.status, cookie: response.headers.get('set-cookie') }
  }
  const password = (role: Role, more = {}, cookie?: string) =>
    grant(
      { grant_type: 'password', username: accounts[role].email, password: accounts[role].password, ...more },
      cookie,
    )
  const withCode = async (role: Role, type: string, otp: string, more = {}) =>
    password(role, { progressToken: (await password(role)).progressToken, type, otp, ...more })
  const me = async (token: string) => (await caller(url, token)('GET', '/api/me')).status
  return { sandbox, call, grant, password, withCode, me }
}

test('a refresh token works once, and revokes the old access token', async () => {
  const { grant, password, me } = await signIn()
  const first = await password('owner')
  const refresh = () => grant({ grant_type: 'refresh_token', refresh_token: first.refresh_token })
  const second = await refresh()
  expect([await me(first.access_token), await me(second.access_token)]).toEqual([401, 200])
  expect(await refresh()).toMatchObject({ status: 401, message: 'The refresh token is invalid.' })
})

test('an access token expires with the clock', async () => {
  const { sandbox, password, me } = await signIn()
  const { access_token } = await password('owner')
  expect(await me(access_token)).toBe(200)
  sandbox.advance(61_000)
  expect(await me(access_token)).toBe(401)
})

test('a wrong password, a wrong client and a single sign-on account are refused', async () => {
  const { password } = await signIn()
  expect((await password('owner', { password: 'x' })).error).toBe('invalid_grant')
  expect((await password('owner', { client_secret: 'x' })).error).toBe('invalid_client')
  expect((await password('sso')).passwordBasedLoginNotAllowed).toBe(true)
})

test.each([
  ['totp', 'totp_google', 6],
  ['totp8', 'totp_other', 8],
] as const)('%s takes only a current code', async (role, type, digits) => {
  const { sandbox, withCode } = await signIn()
  const totp = new TOTP({ secret: sandbox.accounts[role].totpSecret, digits })
  expect((await withCode(role, type, totp.generate({ timestamp: Date.now() - 300_000 }))).status).toBe(400)
  expect(await withCode(role, type, totp.generate())).toHaveProperty('access_token')
})

test('an emailed code belongs to the sign-in that asked for it', async () => {
  const { sandbox, call, password, withCode } = await signIn()
  const { progressToken } = await password('emailcode')
  await call('POST', '/api/auth/email-code', { progressToken })
  const otp = sandbox.emails[0].code
  expect((await withCode('emailcode', 'email', otp)).status).toBe(400)
  expect(await password('emailcode', { progressToken, type: 'email', otp })).toHaveProperty('access_token')
})

test("a backup code works once, and a trusted device skips only its own account's code", async () => {
  const { sandbox, password, withCode } = await signIn()
  const code = sandbox.accounts.totp.backupCodes![0]
  const { cookie } = await withCode('totp', 'backup_code', code, { trusted: 'true' })
  expect((await withCode('totp', 'backup_code', code)).status).toBe(400)
  expect(await password('totp', {}, cookie)).toHaveProperty('access_token')
  expect(await password('totp8', {}, cookie)).toHaveProperty('progressToken')
})
