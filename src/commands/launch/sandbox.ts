import { once } from 'node:events'
import { invalid, systemCode } from '../../base/errors'
import { formatVariableAssignments, detectShell } from '../../base/shell'
import { parseDuration } from '../../base/time'
import { standaloneCommand } from '../../cli/command'
import { EXIT } from '../../cli/exit-codes'
import { choice, count, duration, parsed, toggle, withDefault } from '../../cli/input'
import { success } from '../../present/kit/document'
import { refuseTogether } from '../../base/validate'

const MAX_ROWS = 1_000_000
const DIALECT_NAMES = ['spec', 'renamed', 'docs-refused', 'closed', 'second', 'reshaped', 'numbered'] as const

function parseLatency(text: string, name: string): number {
  return /^\d+$/.test(text) ? Number(text) : text === '0ms' ? 0 : parseDuration(text, name)
}

function parseShare(text: string, name: string): number {
  const share = text.trim() === '' ? NaN : Number(text)
  if (share >= 0 && share <= 1) return share
  throw invalid(`${name} cannot be "${text}".`, 'Give a number from 0 to 1, such as 0.1.')
}

function parseRate(text: string, name: string): { count: number; perMs: number } {
  const [, count, unit] = /^([1-9]\d{0,8})\/([smh])$/.exec(text.trim()) ?? []
  if (unit) return { count: Number(count), perMs: parseDuration(`1${unit}`, name) }
  throw invalid(`${name} cannot be "${text}".`, 'Give a count per second, minute or hour, such as 20/s or 60/m.')
}

const serve = standaloneCommand({
  name: 'serve',
  summary: 'Run the sandbox on loopback until Ctrl-C',
  details: 'It starts from the sample data each time, and prints how to sign in. Emailed codes appear on stderr.',
  examples: ['astra sandbox serve', 'astra sandbox serve --port 0 --latency 50ms --fault-rate 0.1 --issues 10000'],
  inputs: {
    port: withDefault(count('--port <n>', 'The port; 0 takes a free one', 0, 65535), 4680),
    latencyMs: parsed('--latency <duration>', 'Delay every reply, such as 50ms', parseLatency),
    faultRate: parsed('--fault-rate <share>', 'Fail this share of requests, from 0 to 1', parseShare),
    rateLimit: parsed('--rate-limit <rate>', 'Answer 429 past this rate, such as 60/m', parseRate),
    rateWindow: toggle('--rate-window', 'Count --rate-limit in fixed windows, and send no Retry-After'),
    extraIssues: count('--issues <n>', 'Add this many issues', 0, MAX_ROWS),
    extraIpRules: count('--ip-rules <n>', 'Add this many IP rules', 0, MAX_ROWS),
    extraSites: count('--sites <n>', 'Add this many sites', 0, MAX_ROWS),
    extraProjects: count('--projects <n>', 'Add this many projects', 0, MAX_ROWS),
    tokenLife: duration('--token-life <duration>', 'How long an access token lasts'),
    scanTime: duration('--scan-time <duration>', 'How long a scan takes'),
    attack: toggle('--attack', 'Stage an attack on site 1, for the first ten minutes'),
    dialect: choice(
      '--dialect <name>',
      'Serve other paths, fields, words and shapes, to try astra doctor --fix on',
      DIALECT_NAMES,
    ),
    secondDialect: toggle('--second-dialect', 'The same as --dialect second'),
  },
  async run(run, { tokenLife, scanTime, dialect, secondDialect, rateLimit, rateWindow, attack, ...options }) {
    if (rateWindow && !rateLimit)
      throw invalid('--rate-window needs --rate-limit.', 'Add one, such as --rate-limit 60/m.')
    refuseTogether({ '--second-dialect': secondDialect, [`--dialect ${dialect}`]: dialect !== 'second' && dialect })
    const { DIALECTS, startSandbox } = await import('../../sandbox')
    const sandbox = await startSandbox({
      ...options,
      rateLimit: rateLimit && { ...rateLimit, kind: rateWindow ? 'window' : 'bucket' },
      quirks: { dialect: dialect && DIALECTS[dialect], secondDialect },
      tokenSeconds: tokenLife && tokenLife / 1000,
      scanSeconds: scanTime && scanTime / 1000,
      onEmail: (to, code) => run.io.notice(`Email to ${to}: your code is ${code}`),
    }).catch((error: unknown) => {
      const code = systemCode(error)
      throw code === 'EADDRINUSE' || code === 'EACCES'
        ? invalid(`Port ${options.port} cannot be used (${code}).`, 'Choose another with --port, or --port 0 for any.')
        : error
    })
    if (attack) sandbox.stageAttack('1')
    const { url, client, accounts } = sandbox
    const token = sandbox.tokenFor('demo')
    const rows = Object.entries(accounts).map(([role, account]) => ({ role, ...account }))
    const setting = (variables: Record<string, string>): string =>
      `  ${formatVariableAssignments(variables, detectShell(run.host.env))}`
    // Commands are printed whole, never wrapped, so that they can be copied.
    const raw = [
      `The sandbox is listening on ${url}`,
      '',
      'In another shell:',
      setting({ ASTRA_API_URL: url, ASTRA_PROFILE: 'sandbox' }),
      setting({ ASTRA_CLIENT_ID: client.id, ASTRA_CLIENT_SECRET: client.secret }),
      `  astra login --email ${accounts.demo.email}`,
      'Or, in a browser and without a client:',
      setting({ ASTRA_API_URL: url, ASTRA_DASHBOARD_URL: url, ASTRA_PROFILE: 'sandbox' }),
      '  astra login --browser',
      'Or, without signing in:',
      setting({ ASTRA_API_URL: url, ASTRA_TOKEN: token }),
      '',
      'Accounts and passwords:',
      ...rows.map(
        ({ email, password, totpSecret }) =>
          `  ${email.padEnd(26)} ${password}${totpSecret ? `  authenticator secret ${totpSecret}` : ''}`,
      ),
    ].join('\n')
    await run.finish({ data: { url, client, token, accounts: rows }, raw, revealsSecrets: true })
    if (!run.host.signal.aborted) await once(run.host.signal, 'abort')
    await sandbox.close()
    return EXIT.ok
  },
})

const reset = standaloneCommand({
  name: 'reset',
  summary: 'Return --demo to its sample data',
  examples: ['astra sandbox reset'],
  inputs: {
    dryRun: toggle('--dry-run', 'Show what would change, and change nothing'),
    yes: toggle('-y, --yes', 'Accepted for scripts; demo data needs no consent'),
  },
  async run({ host }, { dryRun }) {
    const [{ stateDir }, { rm }] = await Promise.all([import('../../core/config/settings'), import('node:fs/promises')])
    const dir = stateDir(host.env, host.cwd, true)
    if (dryRun) return { data: { dir }, text: [`The demo's data, sign-ins and selections in ${dir} would be removed.`] }
    try {
      // resetDemo waits for any demo process that is in the middle of a write.
      await (await import('../../sandbox/demo')).resetDemo(dir)
      await rm(dir, { recursive: true, force: true })
    } catch (error) {
      throw (await import('../../store/failure')).createStorageError('write', dir, error)
    }
    return { data: { dir }, text: [success('The demo is back to its sample data.')] }
  },
})

export const commands = [serve, reset]
