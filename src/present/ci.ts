import type { CiSettings } from '../core/ci/settings'
import type { CiResult } from '../core/ci/webhook'
import { durationText } from '../core/gate/wording'
import { plural } from '../core/text'
import { bold, fields, line, muted, type Block } from './document'

const OUTCOMES = {
  started: bold('STARTED', 'good'),
  finished: bold('FINISHED', 'good'),
  vulnerable: bold('FAIL', 'danger'),
  timed_out: bold('INCONCLUSIVE', 'warn'),
  inconclusive: bold('INCONCLUSIVE', 'warn'),
}

export function ciBlocks({ outcome, reason, auditId, url }: CiResult, passes: boolean): Block[] {
  const advice = passes
    ? 'Exiting 0 all the same, as --on-timeout pass asks.'
    : 'Raise ASTRA_JOB_EXIT_REFETCH_MAX_RETRIES to wait longer, or pass --on-timeout pass.'
  return [
    line(OUTCOMES[outcome], ` Audit ${auditId}: ${reason}`),
    ...(outcome === 'timed_out' ? [advice] : []),
    ...(url ? [line(muted(`Results: ${url}`))] : []),
  ]
}

export function ciPlanBlocks({ scan, strategy, criterion, intervalMs, maxPolls }: CiSettings): Block[] {
  const waits = strategy !== 'always_pass'
  return [
    fields(
      ['Project', scan.projectId],
      ['Mode', scan.mode],
      ['Scan type', scan.automatedScanType],
      ['Scope', scan.targetScopeUri],
      ['Coverage', scan.inventoryCoverage],
      ['Strategy', strategy],
      ['Fails when', strategy === 'fail_when_vulnerable' ? criterion : null],
      ['Waits', waits ? `${plural(maxPolls, 'poll')}, ${durationText(intervalMs)} apart` : null],
    ),
  ]
}
