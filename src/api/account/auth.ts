import { advice, astra } from '../../base/advice'
import { AstraError } from '../../base/errors'
import { isRecord, parseJson } from '../../base/json'
import { CHECK_ADDRESS, createReplyError, isWebPage, readServerMessage } from '../http/failures'
import { readReplyRecord } from '../records/replies'
import { Resource, type BodyOf, type Request } from '../records/resource'
import type { CodeType } from '../vocabulary'

export interface OAuthClient {
  id: string
  secret?: string
}

export interface Tokens {
  access: string
  refresh?: string
  /** Set when the tokens were issued to the dashboard's own OAuth client, so that only its page can renew them. */
  dashboard?: { origin: string; storage?: Record<string, string> }
}

type GrantRoute = 'auth.token' | 'auth.login' | 'auth.google' | 'auth.microsoft-check'

export interface PasswordGrant {
  email: string
  password: string
  client: OAuthClient
  trustedDevice?: string
  code?: { otp: string; type: CodeType; progressToken: string; trusted: boolean }
}

/** The server's response to a sign-in step. Network and server failures are thrown instead. */
export type GrantReply =
  | { kind: 'tokens'; tokens: Tokens; trustedDevice?: string }
  | { kind: 'code-needed'; methods: string[]; progressToken: string }
  | { kind: 'refused'; error: string | null; message: string | undefined; passwordNotAllowed: boolean }

export class Auth extends Resource {
  signInWithPassword({ email, password, client, trustedDevice, code }: PasswordGrant): Promise<GrantReply> {
    const step = code && { ...code, trusted: String(code.trusted) }
    return this.grant('auth.token', {
      body: form(client, { grant_type: 'password', username: email, password, ...step }),
      headers: trustedDevice ? { cookie: `trusted_device=${trustedDevice}` } : {},
      secrets: [password, client.secret, code?.otp, code?.progressToken, trustedDevice],
    })
  }

  refresh(refreshToken: string, client: OAuthClient): Promise<GrantReply> {
    return this.grant('auth.token', {
      body: form(client, { grant_type: 'refresh_token', refresh_token: refreshToken }),
      secrets: [refreshToken, client.secret],
      // The refresh token is used up once the server receives it, so dropping the reply would lose the sign-in.
      needsReply: true,
    })
  }

  /** Signs in without an OAuth client. This route has no code step and returns no refresh token. */
  signInWithoutClient(email: string, password: string): Promise<GrantReply> {
    return this.grant('auth.login', { body: { email, password }, secrets: [password] })
  }

  signInWithGoogle(idToken: string): Promise<GrantReply> {
    return this.grant('auth.google', { body: { id_token: idToken }, secrets: [idToken] })
  }

  signInWithMicrosoft(code: string): Promise<GrantReply> {
    return this.grant('auth.microsoft-check', { filter: { code }, secrets: [code] })
  }

  async sendEmailCode(progressToken: string): Promise<void> {
    await this.send('auth.email-code', { body: { progressToken }, secrets: [progressToken] })
  }

  private async grant<N extends GrantRoute>(name: N, request: Request<N>): Promise<GrantReply> {
    const fields = request.body && this.buildBody(name, request.body)
    const sent = name === 'auth.token' ? new URLSearchParams(fields as Record<string, string>) : fields
    const { reply, asked } = await this.client.exchange(this.target(name, request), { ...request, body: sent })
    const ok = reply.status < 300
    if (!ok && ![400, 401, 403, 422].includes(reply.status)) throw createReplyError(reply, { ...asked, writes: false })

    if (!ok && isWebPage(reply))
      throw new AstraError('bad_reply', `The sign-in was answered by a web page (${reply.status}), not by the API.`, {
        hint: advice`A proxy or a firewall is probably in the way. Check that with ${astra('doctor')}, then try again.`,
        status: reply.status,
      })

    const json = parseJson(reply.body.toString())
    const body = readReplyRecord(this.client, 'auth.token', isRecord(json) ? json : {})
    const access = body.accessToken || body.access_token || body.token
    if (ok && access) {
      const cookies = [reply.headers['set-cookie'] ?? []].flat().join('\n')
      const trustedDevice = /^trusted_device=([^;\s]+)/m.exec(cookies)?.[1]
      return { kind: 'tokens', tokens: { access, refresh: body.refresh_token || undefined }, trustedDevice }
    }
    if (body.progressToken && body.methodsAvailable.length > 0) {
      return { kind: 'code-needed', methods: body.methodsAvailable, progressToken: body.progressToken }
    }
    const passwordNotAllowed = body.passwordBasedLoginNotAllowed === true
    if (ok && !passwordNotAllowed && !body.error) {
      throw new AstraError('bad_reply', 'The server answered the sign-in with neither a token nor a next step.', {
        hint: CHECK_ADDRESS,
      })
    }
    return { kind: 'refused', error: body.error, message: readServerMessage(reply, asked.secrets), passwordNotAllowed }
  }
}

function form(client: OAuthClient, fields: BodyOf<'auth.token'>): BodyOf<'auth.token'> {
  return { ...fields, client_id: client.id, client_secret: client.secret ?? '', scope: 'DASH' }
}
