import { DAY } from '../../base/time'
import type { RunOptions } from '../../core/config/settings'
import { choice, commaList, duration, text, toggle, type Values } from '.'
import { refuseTogether } from '../../base/validate'

export const FORMATS = ['table', 'json', 'ndjson', 'csv'] as const
export type OutputFormat = (typeof FORMATS)[number]

/** The flags that every command takes, before or after its name. */
export const globalFlags = {
  json: toggle('--json', 'Print JSON'),
  jq: text('--jq <expr>', 'Filter the JSON with a jq expression'),
  fields: commaList('--fields <a,b>', 'Print only these fields; a.b reaches into a relation'),
  format: choice('--format <format>', 'Output format', FORMATS),
  showSecrets: toggle('--show-secrets', 'Do not redact secrets'),
  profile: text('--profile <name>', 'Use this profile'),
  apiUrl: text('--api-url <origin>', 'Use this API origin'),
  demo: toggle('--demo', 'Use the built-in sandbox, with no account'),
  readOnly: toggle('--read-only', 'Refuse every write'),
  timeout: duration('--timeout <duration>', 'How long one request may take (default: 30s)'),
  config: text('--config <file>', 'Read this file in place of .astra.yml'),
  noConfig: toggle('--no-config', 'Ignore .astra.yml'),
  quiet: toggle('--quiet', 'Print no notices or progress, and nothing for a write that changes nothing'),
  verbose: toggle('--verbose', 'Log each request on stderr'),
  noColor: toggle('--no-color', 'Print without colour'),
}

export type Globals = Values<typeof globalFlags>

export function chooseOutputFormat({ format, json, jq }: Globals): OutputFormat {
  if (format === 'table' || format === 'csv')
    refuseTogether({ [`--format ${format}`]: true, [json ? '--json' : '--jq']: json || jq })
  return format ?? (json || jq !== undefined ? 'json' : 'table')
}

/** Refuses the output flags, for a command that prints no result for them to format. */
export function refuseOutputFlags({ json, jq, fields, format }: Globals, command: string): void {
  for (const [name, value] of Object.entries({ '--json': json, '--jq': jq, '--fields': fields, '--format': format }))
    refuseTogether({ [name]: value, [command]: true })
}

export function toRunOptions(flags: Globals): RunOptions {
  refuseTogether({ '--config': flags.config, '--no-config': flags.noConfig })
  refuseTogether({ '--demo': flags.demo, '--api-url': flags.apiUrl })
  refuseTogether({ '--quiet': flags.quiet, '--verbose': flags.verbose })
  const { profile, apiUrl, demo, readOnly } = flags
  // Node's timers hold at most 24 days, and fire at once when given more.
  const timeoutMs = flags.timeout && Math.min(flags.timeout, DAY)
  return { profile, apiUrl, demo, readOnly, timeoutMs, projectFile: flags.noConfig ? false : flags.config }
}

/** Guesses from arguments that could not be parsed whether the error should be printed as JSON. */
export function asksForJson(args: readonly string[]): boolean {
  return /(^| )--(json|jq|format[ =](nd)?json)([ =]|$)/.test(args.join(' '))
}
