import { useMemo, useState, type ReactElement } from 'react'
import { collect } from '../../api/listing'
import type { Issue } from '../../api/pentest/issues'
import { orMissing } from '../../base/errors'
import { checkSiteAccess } from '../../core/account/guards'
import { projectPath, sitePath } from '../../core/dashboard'
import { looksLikeId } from '../../core/find'
import { findIssue } from '../../core/lookup'
import { issueName, projectName, siteName } from '../../core/names'
import { line, muted } from '../../present/kit/document'
import { statusLabel } from '../../present/pentest/issues'
import { useData, useRows, type DataQuery } from '../data'
import { KeyMapContext } from '../keys'
import type { ScreenArea, ScreenPage } from '../pages'
import { projectsQuery, sitesQuery } from '../queries'
import { pathOfIssue } from '../screens/pentest/issue-data'
import { errorBlock } from './message-line'
import { useProvided, useUi } from '../ui'
import { useListView, usePaused } from '../widgets/list-view'
import { listActionChoices, Picker, type PickerChoice } from '../widgets/picker'

const ADDRESS = /^(https?:\/\/|\/)/i
const MOST_ISSUES = 20

interface Props {
  pages: { area: ScreenArea; page: ScreenPage }[]
  onPage: (page: ScreenPage) => unknown
}

/** Finds the issue whose id is `text`, or else the newest issues whose titles contain `text`. */
function createIssueSearch(text: string): DataQuery<Issue[]> {
  return {
    key: ['issues named', text],
    async load(ctx) {
      const byId = looksLikeId(text) && (await orMissing(findIssue(ctx, text)))
      if (byId) return [byId]
      if (text.length < 3) return []
      return (await collect(ctx.api.issues.list({ title: text }, { ahead: 1, pageSize: MOST_ISSUES }), MOST_ISSUES))
        .rows
    },
  }
}

/** Searches every screen, saved view, site, project and issue, and the actions of the current screen. */
export function CommandBar({ pages, onPage }: Props): ReactElement {
  const ui = useUi()
  const { ctx, place, go, formatAdvice } = ui
  const map = useProvided(KeyMapContext)
  const [, setView] = useListView()
  const [commands] = useState((): PickerChoice[] => [
    // Two areas have pages named Overview and Settings, so the current area's pages are listed first.
    ...pages
      .toSorted((a, b) => Number(b.area === place.area) - Number(a.area === place.area))
      .map(({ area, page }) => ({
        label: page.command ?? page.title,
        also: [page.title, ...(page.short ? [page.short] : []), ...(page === area.pages[0] ? [area.title] : [])],
        about: area.title === page.title ? page.title : `${area.title} › ${page.title}`,
        choose: () => onPage(page),
      })),
    ...(ctx.profile.here.views ?? []).map(({ name, path, ...view }) => ({
      label: name,
      about: view.filter,
      note: muted('view'),
      choose: () => (go(path), setView(view, path.replace(/[?#].*/, ''))),
    })),
    ...listActionChoices(map, ui),
  ])

  const [text, setText] = useState('')
  const paused = usePaused(text)
  const isSearching = text !== '' && !ADDRESS.test(text)
  const asks = isSearching && paused === text
  const sites = useRows(sitesQuery, asks ? Infinity : 1)
  const projects = useRows(projectsQuery, asks ? Infinity : 1)
  const issues = useData(asks ? createIssueSearch(text) : undefined)
  const choices = useMemo((): PickerChoice[] => {
    if (!isSearching) return commands
    return [
      ...commands,
      ...sites.rows.map((site) => ({
        label: siteName(site),
        also: [site.id, site.name ?? ''],
        note: muted(`site ${site.id}`),
        choose: checkSiteAccess(site) ?? (() => go(sitePath(site.id))),
      })),
      ...projects.rows.map((project) => ({
        label: projectName(project),
        also: [project.id],
        note: muted(`project ${project.id}`),
        choose: () => go(projectPath(project.id)),
      })),
      ...(issues.data ?? []).map((issue) => ({
        label: issueName(issue),
        also: [issue.id],
        about: issue.audit?.project ? projectName(issue.audit.project) : undefined,
        note: muted(`${statusLabel(issue.status).text} · issue ${issue.id}`),
        choose: () => go(pathOfIssue(issue, place.project ?? projects.rows[0]?.id)),
      })),
    ]
  }, [isSearching, commands, sites.rows, projects.rows, issues.data, go, place.project])

  const error = isSearching && (sites.error ?? projects.error ?? issues.error)
  const isWaiting = isSearching && !(issues.data && sites.end && projects.end)
  return (
    <Picker
      title="Commands"
      placeholder="A screen, an action, a view, a name, an id or a URL"
      choices={choices}
      fromText={(typed) => (ADDRESS.test(typed) ? [{ label: 'Go to', about: typed, choose: () => go(typed) }] : [])}
      remark={error ? errorBlock(error, formatAdvice) : isWaiting ? line(muted('  Searching…')) : undefined}
      onLook={(typed) => setText(typed.trim())}
    />
  )
}
