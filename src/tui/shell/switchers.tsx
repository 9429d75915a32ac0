import { useMemo, useState, type ReactElement } from 'react'
import type { Project } from '../../api/pentest/projects'
import { checkSiteAccess } from '../../core/account/guards'
import { projectPath, sitePath } from '../../core/dashboard'
import { auditName, projectName, siteName } from '../../core/names'
import { siteStateLabel } from '../../present/firewall/sites'
import { line, muted } from '../../present/kit/document'
import { formatRelativeDate, words } from '../../present/kit/format'
import { auditKind, progressLabel } from '../../present/pentest/audits'
import { findListError, useRows, useSeed, type ListQuery } from '../data'
import type { ScreenPage, Place } from '../pages'
import { auditsQuery, projectQuery, projectsQuery, siteQuery, sitesQuery } from '../queries'
import { findMenuPage, pathTo } from '../router'
import { errorBlock } from './message-line'
import { useAfter, useApp, useUi } from '../ui'
import { Picker, type PickerChoice } from '../widgets/picker'

const DEBOUNCE_MS = 500

interface Props<T> {
  title: string
  placeholder: string
  noun: string
  query: ListQuery<T>
  choiceOf: (row: T) => PickerChoice
  /** An extra choice that is listed above the rows. */
  first?: PickerChoice | undefined
}

/** Searches the loaded rows immediately, and fetches the remaining pages when the typing pauses. */
function Switcher<T extends { id: string }>({
  title,
  placeholder,
  noun,
  query,
  choiceOf,
  first,
}: Props<T>): ReactElement {
  const { formatAdvice } = useApp()
  const [wanted, setWanted] = useState(1)
  const [search, setSearch] = useState('')
  const list = useRows(query, wanted)
  const { rows, end, loading } = list
  useAfter(DEBOUNCE_MS, search, () => setWanted(Infinity))
  const [toChoice] = useState(() => choiceOf)
  const choices = useMemo(() => [...(first ? [first] : []), ...rows.map(toChoice)], [first, rows, toChoice])
  const onLook = (text: string, nearEnd: boolean): void => {
    setSearch(text)
    if (nearEnd) setWanted(Math.max(wanted, rows.length + 1))
  }
  const problem = findListError(list, noun)
  const waiting = loading
    ? 'Loading…'
    : search && !end
      ? `Searching all ${noun}…`
      : rows.length === 0
        ? `There are no ${noun} yet.`
        : undefined
  const remark = problem ? errorBlock(problem, formatAdvice) : waiting ? line(muted(`  ${waiting}`)) : undefined
  return <Picker title={title} placeholder={placeholder} choices={choices} remark={remark} onLook={onLook} />
}

/** Switching stays on the same page, so that two sites or audits are easy to compare. */
function samePage(place: Place, kind: 'site' | 'project'): ScreenPage | undefined {
  return place[kind] ? findMenuPage(place) : undefined
}

export function SiteSwitcher({ page }: { page?: ScreenPage }): ReactElement {
  const { ctx, place, go } = useUi()
  const seed = useSeed()
  const target = page ?? samePage(place, 'site')
  return (
    <Switcher
      title="Switch site"
      placeholder="Search for a website"
      noun="sites"
      query={sitesQuery}
      choiceOf={(site) => ({
        label: siteName(site),
        current: site.id === (place.site ?? ctx.profile.here.site?.id),
        about: site.name && site.name !== siteName(site) ? site.name : undefined,
        note: siteStateLabel(site.state),
        choose:
          checkSiteAccess(site) ??
          (() => {
            seed(siteQuery(site.id), site)
            go(target ? pathTo(target, site.id) : sitePath(site.id))
            return ctx.profile.update((here) => (here.site = { id: site.id, name: siteName(site) }))
          }),
      })}
    />
  )
}

export function ProjectSwitcher({ page }: { page?: ScreenPage }): ReactElement {
  const { ctx, place, go } = useUi()
  const seed = useSeed()
  return (
    <Switcher
      title="Switch project"
      placeholder="Search projects"
      noun="projects"
      query={projectsQuery}
      choiceOf={(project) => ({
        label: projectName(project),
        current: project.id === (place.project ?? ctx.profile.here.project?.id),
        note: muted(words(project.state === 'active' ? null : project.state)),
        choose() {
          seed(projectQuery(project.id), project)
          go(page ? pathTo(page, project.id) : projectPath(project.id))
          return ctx.profile.update((here) => (here.project = { id: project.id, name: projectName(project) }))
        },
      })}
    />
  )
}

export function AuditSwitcher({ project, current }: { project: Project; current: string | undefined }): ReactElement {
  const { ctx, place, go, format } = useUi()
  const target = samePage(place, 'project')
  const isWhole = place.page?.showsStanding === true && !place.audit
  const remember = (id: string | undefined): Promise<void> =>
    ctx.profile.update((here) => {
      here.audits = { ...here.audits, [project.id]: id ?? '' }
      // The current audit is not stored, so that the selection moves on when a newer audit starts.
      if (id === undefined || id === project.currentAudit?.id) delete here.audits[project.id]
    })
  return (
    <Switcher
      title={`Switch audit of ${projectName(project)}`}
      placeholder="Search audits"
      noun="audits"
      query={auditsQuery(project.id)}
      first={{
        label: 'All standing audits',
        about: 'those that no later audit replaces',
        current: isWhole,
        choose: () => (
          go(target?.showsStanding ? pathTo(target, project.id) : projectPath(project.id)),
          remember(undefined)
        ),
      }}
      choiceOf={(audit) => ({
        label: auditName(audit),
        current: !isWhole && audit.id === current,
        about: [
          auditKind(audit),
          formatRelativeDate(audit.createdAt, format()),
          !isWhole && audit.id === current && 'shown now',
        ]
          .filter(Boolean)
          .join(' · '),
        note: progressLabel(audit),
        choose() {
          go(target ? pathTo(target, project.id, audit.id) : projectPath(project.id, 'web-scan', audit.id))
          return remember(audit.id)
        },
      })}
    />
  )
}
