// The variables of Astra's own CI script, read and checked before anything is sent.
import { SCAN_TYPES, type ScanType } from '../../api/vocabulary'
import { invalid } from '../../base/errors'
import { DAY, SECOND } from '../time'
import { checkUrlLength, parseChoice, parseCount } from '../validate'

const MODES = ['automated', 'manual', 'web_crawl'] as const
const STRATEGIES = ['always_pass', 'fail_when_vulnerable', 'wait_for_completion'] as const
const DEFAULT_CRITERION = 'severityCount["high"] > 0 or severityCount["critical"] > 0'

export interface CiSettings {
  accessToken: string
  /** The rest of the request that starts the scan. */
  scan: {
    projectId: string
    mode: (typeof MODES)[number]
    automatedScanType: ScanType
    targetScopeUri: string
    inventoryCoverage?: string
  }
  strategy: (typeof STRATEGIES)[number]
  criterion: string
  intervalMs: number
  maxPolls: number
}

export function readCiSettings(env: NodeJS.ProcessEnv): CiSettings {
  // As in a shell script, a variable that is empty has its default.
  const read = <T>(name: string, fallback: string, parse: (text: string, name: string) => T): T =>
    parse(env[name]?.trim() || fallback, name)
  const inventoryCoverage = read('ASTRA_SCAN_INVENTORY_COVERAGE', '', String)
  return {
    accessToken: read('ASTRA_ACCESS_TOKEN', '', required),
    scan: {
      projectId: read('ASTRA_PROJECT_ID', '', required),
      mode: read('ASTRA_AUDIT_MODE', 'automated', (text, name) => parseChoice(text, MODES, name)),
      automatedScanType: read('ASTRA_SCAN_TYPE', 'lightning', parseScanType),
      targetScopeUri: read('ASTRA_TARGET_SCOPE_URI', '', (text) => (checkUrlLength(text), text)),
      ...(inventoryCoverage && { inventoryCoverage }),
    },
    strategy: read('ASTRA_JOB_EXIT_STRATEGY', 'always_pass', (text, name) => parseChoice(text, STRATEGIES, name)),
    criterion: read('ASTRA_JOB_EXIT_CRITERION', DEFAULT_CRITERION, unescapeQuotes),
    intervalMs: read('ASTRA_JOB_EXIT_REFETCH_INTERVAL', '30', parseInterval),
    maxPolls: read('ASTRA_JOB_EXIT_REFETCH_MAX_RETRIES', '20', parseCount),
  }
}

function required(text: string, name: string): string {
  if (text) return text
  throw invalid(`${name} is empty or unset.`, [
    "Copy it from the project's CI/CD integration in the dashboard, and check that it reaches this job.",
  ])
}

function parseScanType(text: string, name: string): ScanType {
  if (!/^secret[_-]scanning$/i.test(text)) return parseChoice(text, SCAN_TYPES, name)
  throw invalid(`${name}=secret_scanning is not supported: astra does not scan for secrets.`, [
    `Keep Astra's own script for that job, or use one of: ${SCAN_TYPES.join(', ')}.`,
  ])
}

/** Seconds, or what else `sleep` takes: 2m, 1h. */
function parseInterval(text: string, name: string): number {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?)([smh]?)$/.exec(text) ?? []
  const ms = Number(amount) * SECOND * (unit === 'h' ? 3600 : unit === 'm' ? 60 : 1)
  if (ms <= DAY) return ms
  throw invalid(`${name} cannot be "${text}".`, 'Give a number of seconds, up to a day: 30, for example.')
}

/**
 * The script pastes the criterion into JSON, so pipelines write `\"` for a quote. Where there are plain quotes too,
 * a `\"` is part of the expression and stays.
 */
function unescapeQuotes(criterion: string): string {
  return /(?<!\\)"/.test(criterion) ? criterion : criterion.replace(/\\(["\\])/g, '$1')
}
