import { randomInt } from 'node:crypto'
import { Secret, TOTP } from 'otpauth'
import { requireSelf, type OpenCall } from '../engine/call'
import { Refusal, reply, violation } from '../engine/errors'
import type { Router } from '../engine/router'
import type { PendingSignIn } from '../sessions'
import type { Row } from '../state'
import type { World } from '../world'

export const CLIENT = { id: 'sandbox-client', secret: 'sandbox-client-secret' }

/** The client of the sandbox's own sign-in page. Like the real dashboard's, it is not handed to users. */
export const DASHBOARD_CLIENT = { id: 'sandbox-dashboard', secret: 'sandbox-dashboard-secret' }

type User = Row<'users'>

const lastCodes = new WeakMap<User, string>()

export function serveSignIn(router: Router): void {
  router.open('POST', '/oauth/v2/token', handleTokenRequest, { form: true })

  router.open('POST', '/api/auth/email-code', ({ world, body }) => {
    const challenge = world.sessions.challenge(body.progressToken)
    const user = world.find('users', challenge?.user)
    if (!challenge || !user?.methods.includes('email')) throw new Refusal(400, 'The progress token is invalid.')
    challenge.emailCode = String(randomInt(100_000, 1_000_000))
    world.sendEmail(user.email, challenge.emailCode)
    return { success: true }
  })

  router.open('POST', '/api/auth/login', ({ world, body }) => {
    const user = withPassword(world, body.email, body.password)
    if (!user || user.singleSignOn || user.methods.length > 0) return reply({ message: 'Invalid credentials.' }, 401)
    return { token: world.sessions.accessToken(user.id) }
  })

  router.open('POST', '/api/auth/google', ({ world, body }) => handleSingleSignOn(world, body.id_token))
  router.open('GET', '/api/auth/microsoft/check', ({ world, url }) =>
    handleSingleSignOn(world, url.searchParams.get('code')),
  )

  router.on('GET', '/api/users/:id/revoke-all-access-tokens', (call) => {
    requireSelf(call)
    call.world.sessions.revokeAll(call.id)
    return { success: true }
  })
}

function oauthError(status: number, error: string, message: string): Response {
  return reply({ error, error_description: message, message }, status)
}

function withPassword(world: World, email: unknown, password: unknown): User | undefined {
  return world.state.users.find((user) => user.email === email && user.password === password)
}

/** The sandbox has no identity provider, so it accepts `sandbox:EMAIL` as proof of identity. */
function handleSingleSignOn(world: World, proof: unknown): unknown {
  const user = world.state.users.find(({ email }) => proof === `sandbox:${email}`)
  return user ? world.sessions.grant(user.id) : oauthError(401, 'invalid_grant', 'The identity could not be verified.')
}

function handleTokenRequest(call: OpenCall): unknown {
  const { world, body } = call
  if (body.grant_type !== 'password' && body.grant_type !== 'refresh_token') {
    return oauthError(400, 'unsupported_grant_type', 'The authorization grant type is not supported.')
  }
  const client = [CLIENT, DASHBOARD_CLIENT].find(
    ({ id, secret }) => body.client_id === id && body.client_secret === secret,
  )
  if (!client) {
    return oauthError(401, 'invalid_client', 'Client authentication failed')
  }
  if (body.scope !== 'DASH') return oauthError(400, 'invalid_scope', 'The requested scope is invalid.')
  if (body.grant_type === 'password') return handlePasswordGrant(call, client.id)
  const renewed = world.sessions.renew(String(body.refresh_token), client.id)
  return renewed ?? oauthError(401, 'invalid_request', 'The refresh token is invalid.')
}

function handlePasswordGrant({ world, body, headers }: OpenCall, client: string): unknown {
  const { sessions } = world
  const user = withPassword(world, body.username, body.password)
  if (!user) return oauthError(400, 'invalid_grant', 'The user credentials were incorrect.')
  if (user.singleSignOn) {
    const message = 'Your organization signs in with Google or Microsoft. Passwords are turned off.'
    return reply({ passwordBasedLoginNotAllowed: true, message }, 403)
  }
  const device = /(?:^|; *)trusted_device=([^;]+)/.exec(headers.get('cookie') ?? '')?.[1]
  if (user.methods.length === 0 || sessions.isTrusted(user.id, device)) return sessions.grant(user.id, client)

  if (typeof body.otp !== 'string') {
    return { methodsAvailable: user.methods, progressToken: sessions.beginChallenge(user.id) }
  }
  const challenge = sessions.challenge(body.progressToken)
  if (challenge?.user !== user.id) return oauthError(400, 'invalid_request', 'The progress token is invalid.')
  const isUsed = world.quirks.singleUseCodes && lastCodes.get(user) === body.otp
  if (isUsed || !acceptCode(user, challenge, String(body.type), body.otp)) {
    return oauthError(400, 'invalid_grant', 'The one-time code is incorrect.')
  }
  lastCodes.set(user, body.otp)
  sessions.endChallenge(body.progressToken)
  const trusted = body.trusted === 'true' || body.trusted === '1'
  return reply(sessions.grant(user.id, client), 200, trusted ? { 'set-cookie': sessions.trustDevice(user.id) } : {})
}

function acceptCode(user: User, challenge: PendingSignIn, type: string, code: string): boolean {
  if (type === 'backup_code') {
    const known = user.backupCodes?.includes(code) ?? false
    if (known) user.backupCodes = user.backupCodes?.filter((other) => other !== code)
    return known
  }
  if (!user.methods.includes(type)) return false
  if (type === 'email') return code === challenge.emailCode
  return createSandboxAuthenticator(user.totpSecret, [type]).validate({ token: code, window: 1 }) !== null
}

/** An authenticator follows the real clock, not the sandbox's. */
export function createSandboxAuthenticator(secret: string | undefined, methods: string[]): TOTP {
  return new TOTP({ secret, digits: methods.includes('totp_other') ? 8 : 6 })
}

const BACKUP_CODES = 8

export function serveTwoFactor(router: Router): void {
  router.on('GET', '/api/2fa/options', ({ user }) => ({
    methods: user.methods,
    backupCodesLeft: user.backupCodes?.length ?? 0,
  }))

  router.on('POST', '/api/2fa/enable', ({ user }) => {
    if (user.totpSecret) throw violation('type', 'An authenticator is already set up.')
    const secret = (user.pendingSecret = new Secret({ size: 20 }).base32)
    return { secret, qrContent: new TOTP({ issuer: 'Sandbox', label: user.email, secret }).toString() }
  })

  router.on('POST', '/api/2fa/confirm', ({ user, body }) => {
    const { pendingSecret } = user
    if (!pendingSecret) throw violation('code', 'No authenticator is being set up.')
    if (createSandboxAuthenticator(pendingSecret, []).validate({ token: String(body.code), window: 1 }) === null)
      throw violation('code', 'The one-time code is incorrect.')
    const backupCodes = Array.from({ length: BACKUP_CODES }, () => `${randomInt(1000, 9999)}-${randomInt(1000, 9999)}`)
    const methods = ['totp_google', ...user.methods]
    Object.assign(user, { totpSecret: pendingSecret, pendingSecret: undefined, methods, backupCodes })
    return { backupCodes }
  })

  router.on('POST', '/api/2fa/disable', ({ user, body }) => {
    const isProven = [...user.methods, 'backup_code'].some((type) =>
      acceptCode(user, { user: user.id }, type, String(body.code)),
    )
    if (user.totpSecret && !isProven) throw violation('code', 'The one-time code is incorrect.')
    Object.assign(user, { totpSecret: undefined, methods: [], backupCodes: undefined })
    return { success: true }
  })
}
