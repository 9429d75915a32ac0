import { SEVERITIES } from '../../api/vocabulary'
import { command } from '../../cli/command'
import { EXIT } from '../../cli/exit-codes'
import { choice, text } from '../../cli/inputs'
import { runGate } from '../../core/gate/gate'
import { gateBlocks } from '../../present/gate'
import { project, scopeOf } from '../targets'

const EXITS = { pass: EXIT.ok, fail: EXIT.no, inconclusive: EXIT.inconclusive }

export const commands = command({
  name: 'gate',
  summary: 'Fail when a project has blocking issues',
  details: 'Exits 0 for pass, 1 for fail, and 6 when it cannot tell.',
  examples: ['astra gate --project Storefront', 'astra gate --fail-on high --json'],
  inputs: {
    project,
    audit: text('-a, --audit <audit>', 'Judge this audit alone'),
    failOn: choice('--fail-on <severity>', 'The lowest severity that blocks (default: critical)', SEVERITIES),
  },
  async run(ctx, input) {
    const result = await runGate(ctx, { ...input, ...(await scopeOf(ctx, input)) })
    const { verdict, reason, project, audits, blocking, open } = result
    const bySeverity = Object.fromEntries(
      SEVERITIES.map((level) => [level, open.filter(({ severity }) => severity === level).length]),
    )
    return {
      data: {
        verdict,
        reason,
        project,
        audits,
        counts: { blocking: blocking.length, excused: 0, bySeverity },
        blocking,
        excused: [],
      },
      text: (format) => gateBlocks(result, format),
      exit: EXITS[verdict],
    }
  },
})
