import { useState, type ReactElement } from 'react'
import { collectAll } from '../../../api/listing'
import { AUDIT_MODES, AUDIT_PROGRESS } from '../../../api/vocabulary'
import { listAuditors } from '../../../core/assignment'
import { projectPath } from '../../../core/dashboard'
import { personName, projectName } from '../../../core/names'
import { DEADLINES } from '../../../core/pentest/deadlines'
import {
  auditQueue,
  rememberedFilter,
  rememberFilter,
  soonestFirst,
  type QueueFilter,
} from '../../../core/pentest/queue'
import { isStaff } from '../../../core/roles'
import { stageName } from '../../../present/audits'
import { toned } from '../../../present/document'
import { words } from '../../../present/format'
import { queueColumns } from '../../../present/pentest/queue'
import { useData } from '../../data'
import { defineKeys, useKeys } from '../../keys'
import { auditorsQuery, projectQuery } from '../../queries'
import { useUi, type Ui } from '../../ui'
import { ActionMenu } from '../../widgets/action-menu'
import { ListScreen } from '../../widgets/list-screen'
import { Select, type Options } from '../../widgets/picker'
import { AUDIT_KEYS, auditActions } from '../pentest/audit-actions'

const KEYS = defineKeys('Staff', 'Ground Control', {
  filters: { keys: ['f'], does: 'Choose a filter. They are remembered', hint: 'filters' },
  due: { keys: ['d'], does: 'Show only audits with some deadline', hint: 'due', minor: true, command: 'due' },
  whose: {
    keys: ['w'],
    does: "Show only one auditor's, or the unassigned",
    hint: 'whose',
    minor: true,
    command: 'whose',
  },
  mode: { keys: [], does: 'Show only one mode', command: 'mode' },
  stage: { keys: [], does: 'Show only one stage, or closed audits too', command: 'stage' },
  project: { keys: [], does: 'Show only one project', command: 'one-project' },
  clear: { keys: [], does: 'Drop all of these filters', command: 'no-filters' },
})

type Choices = Options<QueueFilter>

const DUE: Choices = [['Any', {}], ...DEADLINES.map((due) => [words(due).replace('-', ' '), { due }] as const)]
const MODES: Choices = [
  ['Manual and vetted', {}],
  ...AUDIT_MODES.map((mode) => [words(mode), { mode: [mode] }] as const),
]
const STAGES: Choices = [
  ['All but completed and cancelled', {}],
  ['All', { closed: true }],
  ...AUDIT_PROGRESS.map((stage) => [stageName(stage), { progress: [stage] }] as const),
]

async function whoseChoices({ ctx, user }: Ui): Promise<Choices> {
  const others = (isStaff(user) ? await listAuditors(ctx) : []).filter(({ id }) => id !== user.id)
  return [
    ['Anyone', {}],
    ['Mine', { auditor: user.id }],
    ['Unassigned', { unassigned: true }],
    ...others.map((one) => [personName(one), { auditor: one.id }] as const),
  ]
}

async function projectChoices({ ctx }: Ui): Promise<Choices> {
  const projects = await collectAll(ctx.api.projects.list(), 'projects')
  return [['Any', {}], ...projects.map((one) => [projectName(one), { project: one.id }] as const)]
}

/** The audits that people work on, across all projects, the most urgent first. */
export function GroundControl(): ReactElement {
  const ui = useUi()
  const { ctx, user, go, open, warn } = ui
  const [filter, setFilter] = useState(() => rememberedFilter(ctx))
  const { due, mode, progress, closed, project, auditor, unassigned } = filter
  const apply = (next: QueueFilter): Promise<void> => (setFilter(next), rememberFilter(ctx, next))
  /** `now` holds the parts of the filter that a choice replaces. */
  const select = (title: string, options: Choices, now: QueueFilter): ReactElement => {
    const rest = Object.fromEntries(Object.entries(filter).filter(([key]) => !(key in now)))
    return <Select title={title} options={options} now={now} onChoose={(part) => apply({ ...rest, ...part })} />
  }
  useKeys(KEYS, {
    filters: () => open(<ActionMenu title="Filters" table={KEYS} />),
    due: () => open(select('Deadline', DUE, { due })),
    mode: () => open(select('Mode', MODES, { mode })),
    stage: () => open(select('Stage', STAGES, { progress, closed })),
    whose: () => open(async () => select('Whose', await whoseChoices(ui), { auditor, unassigned })),
    project: () => open(async () => select('Project', await projectChoices(ui), { project })),
    clear: () => apply({}),
  })

  const named = useData(project === undefined ? undefined : projectQuery(project)).data
  const analysts = useData(auditor && auditor !== user.id && isStaff(user) ? auditorsQuery : undefined).data
  const analyst = analysts?.find(({ id }) => id === auditor)
  const flags: [flag: string, value: string | boolean | undefined, shown?: string][] = [
    ['due', due],
    auditor === user.id ? ['mine', true] : ['auditor', auditor, analyst && personName(analyst)],
    ['unassigned', unassigned],
    ['mode', mode?.join(',')],
    ['progress', progress?.join(',')],
    ['all', closed],
    ['project', project, named && projectName(named)],
  ]
  const inForce = flags.filter(([, value]) => value)
  return (
    <ListScreen
      title="Audit queue"
      facts={inForce.map(([flag, value, shown]) =>
        toned(value === true ? flag : `${flag}:${shown ?? value}`, 'accent'),
      )}
      query={{ key: ['queue', filter], load: () => auditQueue(ctx, filter, ui.format()) }}
      order={soonestFirst}
      columns={queueColumns}
      empty={
        inForce.length > 0 ? 'No audit fits these filters. Press f to change them.' : 'No audit is waiting for work.'
      }
      command={[
        'gc',
        'list',
        ...inForce.flatMap(([flag, value]) => [`--${flag}`, ...(typeof value === 'string' ? [value] : [])]),
        '--sort',
        'due',
      ]}
      onOpen={(audit) =>
        audit.project
          ? go(projectPath(audit.project.id, 'web-scan', audit.id))
          : warn('The server did not name its project.')
      }
      keys={AUDIT_KEYS}
      actions={({ row }) => auditActions(ui, row)}
    />
  )
}
