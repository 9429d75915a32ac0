import { auditName, issueName } from '../../names'
import { plural, visible } from '../../text'
import { STANDINGS, withStanding } from '../judge'
import { subjectName, type GateResult, type LinkedRuling } from '../result'
import { STANDING_TITLES } from '../wording'

const ICONS = { pass: '✅', fail: '❌', inconclusive: '⚠️' }
const ENTITIES: Record<string, string> = { '<': '&lt;', '>': '&gt;', '&': '&amp;' }
/** Room for the line that says what was left out. */
const CUT_NOTICE_BYTES = 200

/** GitHub-flavoured Markdown. The verdict comes first, so a report that is cut to `maxBytes` keeps it. */
export function markdownReport(result: GateResult, maxBytes: number = Infinity): string {
  const { verdict, reason, audits, rulings, waivers, doubts, notes, rules } = result
  const lines = [
    `## ${ICONS[verdict]} Astra gate: ${verdict.toUpperCase()}`,
    '',
    `Verdict on ${inline(subjectName(result))}: ${inline(reason)}`,
    ...(rules.length > 0 ? ['', `Rules: ${inline(rules.join('; '))}.`] : []),
    ...table(
      'What the gate could not tell',
      ['Cause'],
      doubts.map((doubt) => [inline(doubt)]),
    ),
    ...table(
      'Notes',
      ['Note'],
      notes.map((note) => [inline(note)]),
    ),
    ...STANDINGS.flatMap((standing) => {
      const rows = withStanding(rulings, standing).map(issueRow)
      return table(`${STANDING_TITLES[standing]} (${rows.length})`, ['ID', 'Severity', 'Issue', 'Audit', 'Why'], rows)
    }),
    ...table(
      'Waivers',
      ['For', 'Until', 'State', 'Excused', 'Reason'],
      waivers.map(({ issue, until, state, excused, reason }) =>
        [issue, until, state, excused.join(', '), reason].map(inline),
      ),
    ),
    ...table(
      'Audits judged',
      ['ID', 'Name', 'Kind', 'Progress', 'Started'],
      audits.map((audit) =>
        [audit.id, audit.name, audit.automatedScanType ?? audit.mode, audit.progress, audit.createdAt].map((cell) =>
          inline(cell ?? ''),
        ),
      ),
    ),
  ]
  let room = maxBytes - CUT_NOTICE_BYTES
  const kept = lines.filter((text) => (room -= Buffer.byteLength(text) + 1) >= 0)
  const cut = lines.length - kept.length
  if (cut > 0)
    kept.push('', `Left out for size: ${plural(cut, 'more line')}. \`--report markdown=FILE\` writes them all.`)
  return `${kept.join('\n')}\n`
}

function issueRow({ issue, audit, why, url }: LinkedRuling): string[] {
  const link = `[${inline(issueName(issue))}](${url.replaceAll('(', '%28').replaceAll(')', '%29')})`
  return [inline(issue.id), inline(issue.severity ?? 'unknown'), link, inline(auditName(audit)), inline(why)]
}

function table(title: string, header: string[], rows: string[][]): string[] {
  if (rows.length === 0) return []
  const row = (cells: string[]): string => `| ${cells.join(' | ')} |`
  return ['', `### ${title}`, '', row(header), row(header.map(() => '---')), ...rows.map(row)]
}

/** Text that makes no markup, link, table cell or emoji. It must not start a line. */
function inline(text: string): string {
  return visible(text).replace(/[<>&\\`*_[\]|~#!$@]|:(?=[:/a-z])|(?<=www)\./gi, (char) => ENTITIES[char] ?? `\\${char}`)
}
