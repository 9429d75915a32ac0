import { setMaxListeners } from 'node:events'
import { version } from '../../package.json'
import { createApi, type ServiceApi } from '../api'
import type { HttpClientOptions } from '../api/http/client'
import { Transport } from '../api/http/transport'
import type { StepOptions } from '../base/advice'
import { once, wait, type Clock } from '../base/async'
import { ConfigStore } from '../store/config'
import { Dashboard } from './account/auth/dashboard'
import { Session } from './account/auth/session'
import { Vault } from './account/auth/vault'
import { loadCorrections } from './config/corrections'
import { ProfileState } from './config/profile'
import { loadProjectFile, type ProjectFile } from './config/project-file'
import {
  accountOptions,
  readProxySettings,
  resolveSettings,
  stateDir,
  type RunOptions,
  type Settings,
} from './config/settings'
import { withoutFinalLineBreaks } from './config/variables'

/** A running demo server, and how to sign in to it. */
export interface Demo {
  url: string
  token: string
  client: { id: string; secret: string }
  /** The sample company's main site and project. */
  defaults: { site: string; project: string }
  accounts: { role: string; email: string; password: string }[]
  /** The code that would be in the account's mailbox or on its authenticator, since the demo has neither. */
  codeFor(email: string, method: 'authenticator' | 'email' | 'backup'): string | undefined
  /** Starts a simulated attack on a site, which lasts a few minutes. */
  stageAttack(site: string): Promise<void>
  /** Saves the demo's data and releases it to other processes. Call this before blocking the event loop. */
  flush(): Promise<void>
  close(): Promise<void>
}

/** The environment that the host process provides to the program. */
export interface Surroundings {
  env: NodeJS.ProcessEnv
  cwd: string
  /** Aborted by Ctrl-C. */
  signal: AbortSignal
  /** The clock to use. The default is the system clock. */
  clock?: Clock | undefined
  startDemo(dir: string, profile: string): Promise<Demo>
}

/** Everything that code in `core` may need, shared by all front ends. */
export interface Context extends Clock {
  settings: Settings
  /** The options to add to a suggested command, so that it acts on the same account. */
  accountOptions: StepOptions
  env: NodeJS.ProcessEnv
  cwd: string
  signal: AbortSignal
  api: ServiceApi
  session: Session
  config: ConfigStore
  profile: ProfileState
  demo: Demo | undefined
  /** The settings of the `.astra.yml` files that apply in the working folder. */
  projectFile(): Promise<ProjectFile>
  close(): Promise<void>
}

export async function createContext(
  host: Surroundings,
  options: RunOptions,
  listeners: Pick<HttpClientOptions, 'log' | 'onNotice'> = {},
): Promise<Context> {
  const { cwd, signal, clock = { now: Date.now, wait } } = host
  const env = withoutFinalLineBreaks(host.env)
  // Every request in flight listens to this signal, so the listener limit is removed.
  setMaxListeners(0, signal)
  const config = await ConfigStore.open(stateDir(env, cwd, options.demo ?? false))
  const settings = resolveSettings(options, env, config.current)
  const projectFile = once(() => loadProjectFile(cwd, options.projectFile))
  // A project file that was named explicitly must exist, even if this command does not use it.
  if (typeof options.projectFile === 'string') await projectFile()
  const corrections = await loadCorrections(config.current, settings.origin, { env: settings.demo ? {} : env, cwd })
  const transport = new Transport(
    settings.timeoutMs,
    settings.demo ? undefined : readProxySettings(env),
    settings.origin,
  )
  const demo = settings.demo ? await host.startDemo(config.dir, settings.profile) : undefined
  const profile = new ProfileState(config, settings)
  // The demo takes no credential from the environment.
  const authEnv = demo ? {} : env
  const vault = new Vault(config, profile, settings, authEnv, signal, {
    tell: (text) => api.client.pacer.onWait?.({ text, ms: 1000, hasEstimate: false }),
    hasLeft: (): boolean => api.client.options.signal?.aborted ?? false,
  })
  const dashboard = new Dashboard(settings, env, signal, demo?.url)
  const session: Session = new Session(vault, dashboard, authEnv, () => api, demo)
  const api: ServiceApi = createApi({
    origin: demo?.url ?? settings.origin,
    transport,
    tokens: session,
    userAgent: `astra-terminal/${version}`,
    corrections,
    readOnly: settings.readOnly,
    dryRun: options.dryRun ?? false,
    signal,
    ...listeners,
  })
  return {
    settings,
    accountOptions: accountOptions(options),
    env,
    cwd,
    signal,
    api,
    session,
    config,
    profile,
    demo,
    ...clock,
    projectFile,
    async close(): Promise<void> {
      api.client.prefetcher.cancel()
      await session.settled()
      await config.settled()
      await transport.close()
      await demo?.close()
    },
  }
}
