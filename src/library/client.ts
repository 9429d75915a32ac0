import { resolve } from 'node:path'
import * as z from 'zod'
import type { TokenProvider } from '../api/http/client'
import type { FormatAdvice } from '../base/advice'
import { AstraError, invalid } from '../base/errors'
import { DAY, parseDuration } from '../base/time'
import { parseOrigin, refuseTogether } from '../base/validate'
import { parseToken } from '../core/account/auth/pasted'
import { loadProjectFile } from '../core/config/project-file'
import { gateSchema } from '../core/config/project-schema'
import { createContext, type Context } from '../core/context'
import { runGate } from '../core/pentest/gate/gate'
import { toGateJson } from '../core/pentest/gate/result'
import { readStatus } from '../core/status'
import { buildStatusJson } from '../present/status/report'
import { Calls, toPublicError, createLibraryFormatter } from './calls'
import { createFirewallCalls, createIpRuleCalls } from './firewall'
import { createIssueCalls } from './issues'
import { parseOptions, flag, oneOrMore, text } from './options'
import { createApi } from './records'
import { readReportFigures } from './report'
import type { Client, ClientOptions, GateResult, GateResults } from './types'

const choiceSchema = z.looseObject({
  project: oneOrMore.optional(),
  allProjects: flag,
  withEvidence: flag,
  configFrom: text.optional(),
  policyBranch: text.optional(),
})
const policySchema = gateSchema.omit({ report: true })

/** Converts booleans to text, because the schema of `.astra.yml` parses every value from text. */
function asText(policy: object): unknown {
  return JSON.parse(JSON.stringify(policy, (_, value: unknown) => (typeof value === 'boolean' ? String(value) : value)))
}

async function runLibraryGate(
  ctx: Context,
  options: unknown,
  config: string | false | undefined,
  formatAdvice: FormatAdvice,
): Promise<GateResult | GateResults> {
  const { project, allProjects, withEvidence, configFrom, policyBranch, ...policy } = parseOptions(
    choiceSchema,
    options,
  )
  refuseTogether({ project, allProjects })
  refuseTogether({ policyBranch, configFrom })
  const projects = allProjects ? ('all' as const) : [project ?? []].flat()
  const request = {
    ...parseOptions(policySchema, asText(policy)),
    projects,
    withEvidence,
    config,
    configFrom,
    policyBranch,
  }
  const run = await runGate(ctx, request, { formatAdvice })
  // An array of projects always gives the multi-project shape, even when the array has one item.
  return toGateJson({ ...run, isSeveral: run.isSeveral || Array.isArray(project) })
}

const optionsSchema = z
  .strictObject({
    ...{ apiUrl: text, token: text, profile: text, configDir: text, cwd: text, config: text, timeout: text },
    ...{ noConfig: flag, readOnly: flag },
    signal: z.instanceof(AbortSignal, { error: 'must be an AbortSignal' }),
    onWarning: z.custom<(text: string) => void>((value) => typeof value === 'function', 'must be a function'),
  })
  .partial()

function createFixedTokenProvider(token: string): TokenProvider {
  const hint = 'It may have expired. Create a client with a fresh one, or with a profile, whose sign-in is renewed.'
  return {
    token: () => Promise.resolve(token),
    renew: () => Promise.reject(new AstraError('not_signed_in', 'The server did not accept the token.', { hint })),
  }
}

async function open(options: ClientOptions): Promise<Calls> {
  const { apiUrl, token, profile, configDir, config, noConfig, readOnly, timeout, ...given } = parseOptions(
    optionsSchema,
    options,
  )
  // An unset variable must not lead to whichever account is signed in on this machine.
  for (const name of ['token', 'profile'] as const)
    if (name in options && token === undefined && profile === undefined)
      throw invalid(`The option ${name} is undefined.`, 'Check that its value reaches this program, or leave it out.')
  refuseTogether({ config, noConfig })

  const cwd = resolve(given.cwd ?? '')
  const env = {
    ...process.env,
    ...((token ?? profile) && { ASTRA_TOKEN: undefined, ASTRA_PASSWORD: undefined }),
    ...(configDir && { ASTRA_CONFIG_DIR: configDir }),
  }
  const tokens = token === undefined ? {} : { tokens: createFixedTokenProvider(parseToken(token)) }
  const projectFile = noConfig ? false : config
  const ctx = await createContext(
    {
      env,
      cwd,
      // The context removes the listener limit from its signal, so it must not be given the caller's own signal.
      signal: AbortSignal.any(given.signal ? [given.signal] : []),
      startDemo: () => Promise.reject(new Error('the library has no demo')),
    },
    {
      apiUrl: apiUrl && parseOrigin(apiUrl, 'apiUrl'),
      timeoutMs: timeout === undefined ? undefined : Math.min(parseDuration(timeout, 'timeout'), DAY),
      ...{ profile, readOnly, projectFile },
    },
  )
  const onWarning = given.onWarning ?? ((text: string): void => process.emitWarning(text, 'AstraWarning'))
  return new Calls(ctx, () => loadProjectFile(cwd, projectFile), tokens, onWarning)
}

/**
 * Creates a client without sending a request. With neither `token` nor `profile`, the client signs in as the commands
 * do.
 */
export async function createClient(options: ClientOptions = {}): Promise<Client> {
  const calls = await open(options).catch((error: unknown) => {
    throw toPublicError(error, createLibraryFormatter({ accountOptions: {}, env: process.env }))
  })
  const config = options.noConfig ? false : options.config
  return {
    api: createApi(calls),
    // The options decide whether the result is for one project or for several.
    gate: ((options: unknown = {}) =>
      calls.answer((ctx) => runLibraryGate(ctx, options, config, calls.formatAdvice))) as Client['gate'],
    status: () => calls.answer(async (ctx) => buildStatusJson(await readStatus(ctx), calls.formatAdvice)),
    report: (options = {}) => calls.answer((ctx) => readReportFigures(ctx, options)),
    ipRules: createIpRuleCalls(calls),
    firewall: createFirewallCalls(calls),
    issues: createIssueCalls(calls),
    close: () => calls.close(),
  }
}
