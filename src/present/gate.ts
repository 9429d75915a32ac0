import type { GateResult } from '../core/gate/gate'
import { isCancelled, isFinished } from '../core/audits'
import { auditName, projectName } from '../core/names'
import { auditColumns } from './audits'
import { bold, firstOf, heading, line, muted, table, warning, type Block, type Format } from './document'
import { issueColumns } from './issues'

const VERDICTS = {
  pass: bold('PASS', 'good'),
  fail: bold('FAIL', 'danger'),
  inconclusive: bold('INCONCLUSIVE', 'warn'),
}

export function gateBlocks(result: GateResult, format: Format): Block[] {
  const { verdict, reason, project, audits, blocking, doubts } = result
  const unfinished = audits
    .filter((audit) => !isFinished(audit))
    .map(
      (audit) =>
        `${auditName(audit)} ${isCancelled(audit) ? 'was cancelled' : 'has not finished'}; only what it has found so far is counted.`,
    )
  const warnings = [...doubts.filter((doubt) => doubt !== reason), ...unfinished]
  return [
    ...(audits.length > 0 ? [heading('Audits judged'), table(auditColumns.slice(0, -1), audits, format, 2), ''] : []),
    ...(blocking.length > 0 ? [heading('Blocking'), table(issueColumns, blocking, format, 2), ''] : []),
    ...(warnings.length > 0 ? [...firstOf(warnings, warning), ''] : []),
    line(VERDICTS[verdict], ` ${projectName(project)}: ${reason}`),
    ...(blocking[0] ? [line(muted(`Next: astra issues view ${blocking[0].id}`))] : []),
  ]
}
