import * as z from 'zod'
import { itemOf, validate, type Call } from '../engine/call'
import { violation } from '../engine/errors'
import type { Router } from '../engine/router'
import type { Row } from '../state'
import { isReported, publishedIssues } from './audit-work'

const request = z.object({
  type: z.enum(['management', 'full', 'csv']),
  sections: z.array(
    z.enum([
      'description',
      'additionalReferences',
      'impact',
      'affectedComponents',
      'proofOfConcept',
      'findings',
      'suggestedFixes',
    ]),
  ),
})
const LINES_ON_PAGE = 60

function report(call: Call): Response {
  const audit = itemOf(call, 'audits')
  const { searchParams } = call.url
  const { type, sections } = validate(request, {
    type: searchParams.get('type'),
    sections: searchParams.getAll('sections[]'),
  })
  if (!isReported(audit)) throw violation('progress', 'The audit has not been reported yet.')
  const textOf = (issue: Row<'issues'>, section: string): string => {
    const findings = call.world.state.findings.filter((finding) => finding.issue === issue.id)
    const value = section === 'findings' ? findings.map(({ url }) => url).join('\n') : issue[section]
    return typeof value === 'string' ? value : ''
  }
  const issues = publishedIssues(call)
  if (type === 'csv') {
    const columns = ['id', 'title', 'severity', 'status', ...sections]
    const rows = [columns, ...issues.map((issue) => columns.map((column) => textOf(issue, column)))]
    const csv = rows.map((row) => `${row.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(',')}\r\n`).join('')
    return new Response(csv, { headers: { 'content-type': 'text/csv' } })
  }
  const lines = issues.flatMap((issue) => [
    `[${issue.severity}] ${issue.title} (${issue.status})`,
    ...(type === 'full'
      ? sections.flatMap((section) => [
          `  ${section}:`,
          ...textOf(issue, section)
            .split('\n')
            .map((line) => `    ${line}`),
        ])
      : []),
  ])
  return new Response(pdf([`${audit.name}: ${type} report (sandbox data)`, '', ...lines]), {
    headers: { 'content-type': 'application/pdf' },
  })
}

/** The smallest PDF that a reader opens: ASCII text in one built-in font. */
function pdf(lines: string[]): string {
  const pages = Array.from({ length: Math.ceil(lines.length / LINES_ON_PAGE) }, (_, page) =>
    lines.slice(page * LINES_ON_PAGE, (page + 1) * LINES_ON_PAGE),
  )
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, page) => `${4 + 2 * page} 0 R`).join(' ')}] >>`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>',
    ...pages.flatMap((page, index) => {
      const shown = page.map((line) => `(${line.replace(/[^ -~]/g, '?').replace(/[\\()]/g, '\\$&')}) '`)
      const stream = `BT /F 10 Tf 12 TL 50 800 Td\n${shown.join('\n')}\nET`
      return [
        `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Resources << /Font << /F 3 0 R >> >> /Contents ${5 + 2 * index} 0 R >>`,
        `<< /Length ${stream.length} >>\nstream\n${stream}\nendstream`,
      ]
    }),
  ]
  let file = '%PDF-1.4\n'
  let index = '0000000000 65535 f \n'
  for (const [number, object] of objects.entries()) {
    index += `${String(file.length).padStart(10, '0')} 00000 n \n`
    file += `${number + 1} 0 obj\n${object}\nendobj\n`
  }
  const size = objects.length + 1
  return `${file}xref\n0 ${size}\n${index}trailer\n<< /Size ${size} /Root 1 0 R >>\nstartxref\n${file.length}\n%%EOF\n`
}

export function serveReports(router: Router): void {
  router.on('GET', '/api/vapt/audits/:id/pdf', report)
}
