// Home, the first screen. It lists what needs attention across all sites and projects, worst first.
import { useEffect, useEffectEvent, useMemo, type ReactElement } from 'react'
import { addRules } from '../../../actions/firewall/ip-rules'
import { commentOnIssues } from '../../../actions/pentest/comments'
import type { FormatAdvice } from '../../../base/advice'
import { groupBy } from '../../../base/json'
import { plural } from '../../../base/text'
import { ALL_THREATS_PATH, HOME_PATH } from '../../../core/dashboard'
import type { AccountStatus } from '../../../core/status'
import { foldItems, type FoldedItem } from '../../../core/status/fold'
import type { StatusTarget } from '../../../core/status/items'
import { itemTitle, siteHealthBlocks } from '../../../present/status/columns'
import { bold, line, muted, toned, type Block, type Column, type Format } from '../../../present/kit/document'
import { formatRelativeDate } from '../../../present/kit/format'
import { issueDetail } from '../../../present/pentest/issue-detail'
import { severityLabel } from '../../../present/pentest/issues'
import { formatItemSubject, buildStatusHeadline, leftOutSentences, subjectName } from '../../../present/status/report'
import { actionKey, defineKeys } from '../../keys'
import { plainPage, type ScreenPage } from '../../pages'
import { useUi } from '../../ui'
import { ListScreen } from '../../widgets/list-screen'
import { useListView } from '../../widgets/list-view'
import { offerStagedAttack } from '../firewall/attack-queries'
import { ALL_THREATS_KEY } from '../firewall/threats'
import { useUndoKey } from '../pentest/issue-data'
import { CommentForm } from '../pentest/issue-resolve'
import { FirstSteps } from './first-steps'
import { findItemPath, offerIncidentBlock, findRemedy, subjectPath } from './next-steps'
import { useStatus } from './status-query'

const KEYS = defineKeys('Home', 'Home', {
  block: actionKey(
    addRules,
    'b',
    "Block the top source of this row's attack, or of the worst attack",
    'block attacker',
    'block',
  ),
  remedy: {
    keys: ['r'],
    does: 'Do what the row needs: resolve, start blocking, reconnect, sync, update, scan or assign',
    command: 'remedy',
  },
  comment: actionKey(commentOnIssues, 'c', 'Comment on the issue', 'comment'),
  threats: ALL_THREATS_KEY,
  stage: { keys: ['A'], does: 'In the demo, stage an attack on two sites', hint: 'stage attack', command: 'attack' },
})

/** A row shows a status item. A row without `item` reports something that could not be read. */
interface Row extends StatusTarget {
  id: string
  where: string
  what: string
  item?: FoldedItem
}

function buildRows(status: AccountStatus, formatAdvice: FormatAdvice): Row[] {
  const needs = foldItems(status).map((item): Row => {
    const { site, project, kind, records, command } = item
    const id =
      records?.issue?.id ?? [kind, site?.id ?? project?.id ?? item.members?.[0]?.summary, ...command.args].join(':')
    return { id, site, project, where: formatItemSubject(item), what: itemTitle(item), item }
  })
  const unknowns = [...groupBy(status.diagnostics, ({ message }) => formatAdvice(message))].flatMap(
    ([what, [first, ...others]]) => {
      if (!first) return []
      const where = subjectName(first) + (others.length > 0 ? ` +${others.length}` : '')
      return { id: `doubt:${what}`, site: first.site, project: first.project, where, what }
    },
  )
  return [...needs, ...unknowns]
}

/** Returns the id of the record that the row is about. */
function idOf({ item, site, project }: Row): string | undefined {
  const isInCommand = item?.kind === 'certificate_ending' || item?.kind === 'trial_ending'
  return isInCommand ? item.command.args[0] : (item?.records?.issue ?? item?.records?.audit ?? site ?? project)?.id
}

const COLUMNS: Column<Row>[] = [
  {
    header: 'Severity',
    value: ({ item }) => item?.severity ?? 'unknown',
    show: ({ item }) => (item ? severityLabel(item.severity) : toned('unknown', 'warn')),
  },
  { header: 'Where', value: (row) => row.where, shrinkTo: 19 },
  {
    header: 'What',
    value: (row) => row.what,
    show: ({ item, what }) => (item?.attack ? bold(what, 'danger') : what),
    shrinkTo: 24,
  },
  {
    header: 'Since',
    value: ({ item }) => item?.since,
    show: ({ item }, format) => muted(formatRelativeDate(item?.since ?? null, format)),
    optional: true,
  },
]

/** A user who comes back to Home must see everything, including what has turned critical since they left. */
function useViewResetOnLeaving(): void {
  const [{ filter, sort }, setView] = useListView()
  const reset = useEffectEvent((): void => {
    if (filter || sort) setView({ filter: '' }, HOME_PATH).catch(() => undefined)
  })
  useEffect(() => () => reset(), [])
}

function HomeScreen(): ReactElement {
  const ui = useUi()
  const { status, isWhole, progress, error } = useStatus()
  const rows = useMemo(() => buildRows(status, ui.formatAdvice), [status, ui.formatAdvice])
  useUndoKey()
  useViewResetOnLeaving()
  const pathOf = (row: Row): string | undefined => (row.item ? findItemPath(row.item) : subjectPath(row))

  const preview = ({ item, site, where, what }: Row, format: Format): Block[] => {
    if (!item) return [line(bold(where)), '', line(toned('astra could not tell. ', 'warn'), what)]
    if (item.records?.issue) return [line(muted(where)), ...issueDetail(item.records.issue, format)]
    if (item.members) return [line(bold(item.summary)), '', item.members.map(subjectName).join(', ')]
    const health = status.sites.find(({ id }) => id === site?.id)
    return [line(bold(where)), item.summary, ...(health ? siteHealthBlocks(health, format, item) : [])]
  }

  const reading = progress ? `reading, ${progress.done} of ${progress.total}` : 'reading'
  const { sites, projects, diagnostics } = status
  if (isWhole && rows.length + sites.length + projects.length === 0 && status.leftOut.length === 0)
    return <FirstSteps />
  const incidents = status.items.filter(({ attack }) => attack)
  return (
    <ListScreen
      title="Needs you"
      facts={[
        incidents.length > 0 && bold(`${incidents.length} under attack`, 'danger'),
        isWhole
          ? muted(`in ${plural(sites.length, 'site')} and ${plural(projects.length, 'project')}`)
          : !error && toned(reading, 'warn'),
        diagnostics.length > 0 && toned('there may be more', 'warn'),
        projects.some(({ provisional }) => provisional) && toned('provisional', 'warn'),
      ]}
      query={{
        key: ['home'],
        given: {
          rows,
          total: null,
          loading: !isWhole && !error && rows.length === 0,
          end: isWhole ? { complete: true } : undefined,
          error,
        },
      }}
      staysOnTop={!isWhole}
      columns={COLUMNS}
      preview={preview}
      share={0.63}
      empty={[
        buildStatusHeadline(status).text,
        ...leftOutSentences(status),
        'Tab leads to your sites and projects.',
      ].join(' ')}
      command={['status']}
      idOf={idOf}
      web={(row) => row && pathOf(row)}
      onOpen={(row) => {
        const path = pathOf(row)
        return path ? ui.go(path) : ui.warn(row.what)
      }}
      keys={KEYS}
      hints={({ item }) => ({ remedy: item && findRemedy(ui, item)?.label })}
      actions={({ row }) => {
        const remedy = row?.item && findRemedy(ui, row.item)
        const issue = row?.item?.records?.issue
        const incident = row?.item?.attack ? row.item : incidents[0]
        const block = incident && offerIncidentBlock(ui, incident)
        return {
          block,
          threats: sites.length > 0 ? () => ui.go(ALL_THREATS_PATH) : undefined,
          stage: offerStagedAttack(ui),
          remedy: remedy?.choose ?? (row?.item?.attack && block) ?? (row && 'Press Enter to open this row.'),
          comment: issue && (() => ui.open(<CommentForm issues={[issue]} />)),
        }
      }}
    />
  )
}

export const homePages: ScreenPage[] = [plainPage(HOME_PATH, HomeScreen, { title: 'Needs you', command: 'home' })]
