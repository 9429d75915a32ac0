// The dashboard's getting-started checklist. On the dashboard a tour highlights parts of a page. Here a tour is a short
// explanation and a link to the matching screen.
import type { User } from '../../api/account/users'
import type { Audit } from '../../api/pentest/audits'
import type { Project } from '../../api/pentest/projects'
import { FINISHED_PROGRESS, ROLES } from '../../api/vocabulary'
import { astra, type NextStep, type StepOptions } from '../../base/advice'
import { isOneOf } from '../../base/json'
import { parseTimestamp } from '../../base/time'
import { projectPath } from '../dashboard'
import { isRunning } from '../pentest/audits'

const CUTOFF = Date.parse('2021-12-31T00:00:00Z')
const AFTER_CUTOFF = Date.parse('2022-01-01T00:00:00Z')

interface Tour {
  title: string
  about: string
  page: string
  command: string
  options?: StepOptions
  /** Returns the reason why the tour is not available yet, or false if the tour is available. */
  blocker: (audit: Audit | null) => string | false
  /**
   * The tour involves analysts. A scanner plan has no analysts, so it lists the tour only when the tour is available.
   */
  needsAuditors?: true
}

const needsIssues: Tour['blocker'] = (audit) =>
  !audit?.totalIssueCount && 'A scan has to start and find something first.'

const TOURS = {
  vulnerability: {
    title: 'Check the first vulnerability',
    about: 'Each issue says what was found, where, and how severe it is. Start with the critical ones.',
    page: 'vulnerabilities',
    command: 'issues list',
    blocker: needsIssues,
  },
  resolution: {
    title: 'Check Resolution Section',
    about: 'Once an issue is fixed, mark it ready for review. You can also ask for help, or accept the risk.',
    page: 'vulnerabilities',
    command: 'issues list',
    options: { status: 'open' },
    blocker: needsIssues,
  },
  compliance: {
    title: 'Check Compliance scores',
    about: 'Issues are mapped to standards such as SOC 2 and PCI DSS, so you can see what stands in the way of each.',
    page: 'compliances',
    command: 'compliance list',
    blocker: needsIssues,
  },
  'vetted-scan': {
    title: 'Run a vetted scan',
    about: 'In a vetted scan, analysts go through the results and take out the false positives.',
    page: 'scans',
    command: 'audits start',
    options: { mode: 'vetted' },
    blocker: (audit) => audit !== null && isRunning(audit) && 'A scan is running. Wait for it to finish.',
  },
  rescan: {
    title: 'Understand about Re-Scan',
    about: 'When your fixes are ready for review, ask for a re-audit, and the analysts test them.',
    page: 'web-scan',
    command: 'audits reaudit',
    blocker: (audit) =>
      !(audit?.mode === 'manual' && audit.progress === 'reported') &&
      'It needs a manual pentest that has been reported.',
    needsAuditors: true,
  },
  certificate: {
    title: 'Share your certificate',
    about: 'Anyone can verify a certificate, without an account.',
    page: 'web-scan',
    command: 'certificates list',
    blocker: (audit) => !audit?.certificate && 'The audit has no certificate yet.',
    needsAuditors: true,
  },
  report: {
    title: 'Download the PDF report',
    about: 'There is a summary for management, and a full report for engineers.',
    page: 'web-scan',
    command: 'audits report',
    blocker: (audit) => !isOneOf(FINISHED_PROGRESS, audit?.progress) && 'The audit has not been reported yet.',
  },
} satisfies Record<string, Tour>

export const TOUR_NAMES = Object.keys(TOURS)

export interface ChecklistStep {
  id: string
  title: string
  about: string
  available: boolean
  reason: string | null
  path: string
  command: NextStep
}

export interface Checklist {
  name: string
  /** The reason why this account gets no tours, or null if it gets tours. */
  reason: string | null
  steps: ChecklistStep[]
}

export function chooseChecklistName(slug: string | null | undefined, createdAt: string | null): string {
  const isOld = (parseTimestamp(createdAt) ?? CUTOFF) < CUTOFF
  if (slug && /^expert-(yearly|monthly)/.test(slug)) return slug
  if (!slug?.startsWith('pentest')) return isOld ? 'scanner-old' : 'scanner'
  return isOld ? 'pentest-old' : /-(two|2)\b/.test(slug) ? 'pentest-two' : 'pentest-one'
}

export function explainTourRefusal(user: User): string | null {
  if (user.roles.includes(ROLES.employee)) return 'Tours are for customers, and this account is an employee’s.'
  const isOld = (parseTimestamp(user.createdAt) ?? AFTER_CUTOFF) < AFTER_CUTOFF
  return isOld ? 'Tours are for accounts that were made after 2021.' : null
}

export function buildChecklist(user: User, project: Project, audit: Audit | null): Checklist {
  const name = chooseChecklistName(project.subscription?.plan?.slug, project.createdAt)
  const refusal = explainTourRefusal(user)
  const steps = Object.entries<Tour>(TOURS).flatMap(([id, tour]) => {
    const { title, about, page, blocker, needsAuditors } = tour
    const reason = blocker(audit) || null
    if (refusal || (reason && needsAuditors && name.startsWith('scanner'))) return []
    const path = projectPath(project.id, page, audit?.id)
    const command = astra(tour.command, { ...tour.options, project: project.id })
    return [{ id, title, about, available: !reason, reason, path, command }]
  })
  return { name, reason: refusal, steps }
}
