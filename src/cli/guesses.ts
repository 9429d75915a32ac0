// Words that people naturally try, and the commands that do what they mean.
import { entryOf } from '../base/json'

const ISSUES = ['To list vulnerabilities: astra issues list']
const SCAN = ['To scan a project: astra audits start', 'To scan a site for malware: astra malware scan']
const RETEST = [
  'To mark a fix ready for review: astra issues resolve ISSUE --as ready',
  'To ask for a retest of the audit: astra audits reaudit',
]
const CLOSE = ['To close an issue: astra issues resolve ISSUE --as solved']
const BLOCK = ['To block an address: astra ip-rules add ADDRESS']

const GUESSES: Record<string, string[]> = {
  vulnerabilities: ISSUES,
  vulnerability: ISSUES,
  vulns: ISSUES,
  scan: SCAN,
  scans: ['To list the scans of a project: astra audits list', ...SCAN],
  retest: RETEST,
  reaudit: RETEST.slice(1),
  rescan: [...SCAN, ...RETEST.slice(1)],
  block: BLOCK,
  ban: BLOCK,
  unblock: ['To remove a block: astra ip-rules remove ADDRESS'],
  undo: ['To reverse the last firewall change: astra firewall undo'],
  signin: ['To sign in: astra login'],
  'issues close': CLOSE,
  'issues fix': CLOSE,
  'issues retest': RETEST,
  'issues comment': ['To comment on an issue: astra comments add ISSUE --message TEXT'],
  'issues comments': ['To read the comments on an issue: astra comments list ISSUE'],
  'ip-rules block': BLOCK,
}

/** Returns hints for an unknown command, given as the words after `astra`. */
export function findGuessHints(words: readonly string[]): string[] | undefined {
  return entryOf(GUESSES, words.join(' ').toLowerCase())
}
