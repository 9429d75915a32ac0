// Checks the local requirements that must be met before any route can work.
import { X509Certificate } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { resolve } from 'node:path'
import { engines } from '../../../package.json'
import { resources, routes, type ResourceName } from '../../api/wire'
import type { Corrections } from '../../api/wire/corrections'
import { advice, astra, type Message } from '../../base/advice'
import { throwIfFatal } from '../../base/errors'
import { compareNaturally, plural } from '../../base/text'
import { DEFAULT_API_URL, readProxySettings } from '../config/settings'
import type { Context } from '../context'
import { gatherEvidence, type ResourceObservations } from './evidence'
import { learnFields } from './learn-fields'
import { Lessons } from './lessons'
import { probeRoutes, type Probe } from './probe'
import type { Server } from './server'
import { gatherSteps, learnTransitions, type ObservedTransition } from './transitions'
import type { OnProgress } from '../bulk'

export interface MachineCheck {
  check: 'node' | 'config' | 'keychain' | 'proxy' | 'connection' | 'sign-in'
  status: 'ok' | 'problem' | 'skipped'
  /** A short result that is safe to publish. */
  detail: string
  /** Advice that is only shown to the user, because it may name a file, a host or an account. */
  advice: Message[]
}

type Outcome = Omit<MachineCheck, 'check'>

const ok = (detail: string, ...advice: Message[]): Outcome => ({ status: 'ok', detail, advice })
const skipped = (detail: string): Outcome => ({ status: 'skipped', detail, advice: [] })
const problem = (detail: string, ...advice: Message[]): Outcome => ({ status: 'problem', detail, advice })

export function failedCheck(check: MachineCheck['check'], error: unknown): MachineCheck {
  throwIfFatal(error)
  const cause = /\(([A-Z][A-Z_]{4,})\)\.$/.exec(error.message)?.[1] ?? error.status
  return { check, ...problem(cause ? `${error.code} (${cause})` : error.code, error.message, ...error.hint) }
}

export function checkNode(version: string = process.versions.node): MachineCheck {
  const least = /[\d.]+/.exec(engines.node)?.[0] ?? ''
  const isOld = compareNaturally(version, least) < 0
  return { check: 'node', ...(isOld ? problem(version, `Install Node ${least} or later.`) : ok(version)) }
}

async function checkConfigFiles(ctx: Context): Promise<Outcome> {
  await ctx.projectFile()
  const names = Object.keys(ctx.config.current.routes ?? {})
  const unknown = names.filter((name) => !Object.hasOwn(routes, name))
  if (unknown.length > 0)
    return problem(
      `${plural(unknown.length, 'override')} of no known route`,
      ...unknown.map((name) => advice`${astra('config unset', `routes.${name}`)}`),
    )
  return ok(plural(Object.keys(ctx.api.client.options.corrections).length, 'correction'), ctx.config.path)
}

async function checkKeychainAccess({ session }: Context): Promise<Outcome> {
  if (session.source !== 'stored') return skipped(`not used with ${session.source}`)
  const store = await session.vault.store()
  if (store.kind !== 'keychain') return skipped('not used: tokens are kept in a file')
  await store.check()
  return ok('can be read and written')
}

async function checkProxySettings({ env, cwd, settings }: Context): Promise<Outcome> {
  if (settings.demo) return skipped('not used by the demo')
  if (env.NODE_TLS_REJECT_UNAUTHORIZED === '0')
    return problem(
      'certificate checks are turned off',
      'Unset NODE_TLS_REJECT_UNAUTHORIZED, and name your authority in NODE_EXTRA_CA_CERTS.',
    )
  const { httpProxy, httpsProxy, noProxy } = readProxySettings(env)
  const used = httpProxy || httpsProxy ? `a proxy is set${noProxy ? ', with exceptions' : ''}` : 'no proxy'
  const extra = env.NODE_EXTRA_CA_CERTS
  if (!extra) return ok(used)
  try {
    new X509Certificate(await readFile(resolve(cwd, extra)))
    return ok(`${used}; extra certificates`)
  } catch {
    return problem('NODE_EXTRA_CA_CERTS is not a readable certificate file', `Check ${extra}. It must be in PEM form.`)
  }
}

async function checkApiConnection({ api, settings }: Context): Promise<Outcome> {
  const target = api.client.target('api.entry-point')
  // Any response proves the connection, so no token is sent.
  const { reply } = await api.client.exchange({ ...target, route: { ...target.route, public: true } })
  if (reply.status === 407)
    return problem('the proxy wants a sign-in (407)', 'Put the user and password in HTTPS_PROXY.')
  const server = settings.demo
    ? 'the demo'
    : settings.origin === DEFAULT_API_URL
      ? 'the default server'
      : 'a custom server'
  const how = target.url.protocol === 'https:' ? 'trusted TLS' : 'plain http on loopback'
  return settings.demo ? ok(server) : ok(`${server}, over ${how}`, settings.origin)
}

async function signIn({ api, session }: Context): Promise<Outcome> {
  const user = await api.users.me()
  return ok(
    session.source === 'stored' ? 'accepted' : `accepted, from ${session.source}`,
    user.email ?? `user ${user.id}`,
  )
}

export interface Checkup {
  checks: MachineCheck[]
  isReachable: boolean
  isSignedIn: boolean
}

export async function checkMachine(ctx: Context): Promise<Checkup> {
  const attempt = (check: MachineCheck['check'], work: (ctx: Context) => Promise<Outcome>): Promise<MachineCheck> =>
    work(ctx).then(
      (outcome) => ({ check, ...outcome }),
      (error: unknown) => failedCheck(check, error),
    )
  const local = await Promise.all([
    attempt('config', checkConfigFiles),
    attempt('keychain', checkKeychainAccess),
    attempt('proxy', checkProxySettings),
  ])
  const reached = await attempt('connection', checkApiConnection)
  const isReachable = reached.status === 'ok'
  const account = await attempt('sign-in', isReachable ? signIn : () => Promise.resolve(skipped('no connection')))
  // A token may be valid even if the account's route is wrong. The other routes are then still worth trying.
  const isSignedIn = account.status === 'ok' || /^(no_route|not_found|bad_reply|server|forbidden)/.test(account.detail)
  return { checks: [checkNode(), ...local, reached, account], isReachable, isSignedIn }
}

// The result of examining a server with a given set of corrections.

export interface Examination {
  corrections: Corrections
  probe: Probe
  evidence: Map<ResourceName, ResourceObservations>
  steps: ObservedTransition[]
  /** The corrections, extended with the field names and enum values that the replies require. */
  lessons: Lessons
}

export async function examine(server: Server, corrections: Corrections, onProgress?: OnProgress): Promise<Examination> {
  return learnFrom(server, corrections, await probeRoutes(server.api.with({ corrections }), server, onProgress))
}

/**
 * Learns from a probe. Its samples use the server's names, so they are valid for any corrections with the same paths.
 */
export async function learnFrom(server: Server, corrections: Corrections, probe: Probe): Promise<Examination> {
  const evidence = gatherEvidence(server, probe, corrections)
  const lessons = new Lessons(corrections)
  for (const [resource, found] of evidence) learnFields(lessons, resource, resources[resource].fields, found)
  const steps = await gatherSteps(server, probe, lessons.corrections)
  learnTransitions(lessons, steps)
  return { corrections, probe, evidence, steps, lessons }
}
