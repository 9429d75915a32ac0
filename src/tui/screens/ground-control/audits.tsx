import type { ReactElement } from 'react'
import type { Audit } from '../../../api/resources/audits'
import { projectPath } from '../../../core/dashboard'
import { projectName } from '../../../core/names'
import { auditorListRefusal } from '../../../core/roles'
import { auditColumns } from '../../../present/audits'
import type { Column } from '../../../present/document'
import { dateColumn } from '../../../present/format'
import type { ListQuery } from '../../data'
import { defineKeys } from '../../keys'
import { useUi } from '../../ui'
import { ListScreen } from '../../widgets/list-screen'
import { AuditorPicker } from '../pentest/assign-auditor'

const KEYS = defineKeys('Staff', 'Ground Control', {
  assign: { keys: ['A'], does: 'Assign an auditor', hint: 'assign', command: 'assign', writes: 'auditors.assign' },
})

const query: ListQuery<Audit> = {
  key: ['audits by people'],
  load: (ctx, paging) => ctx.api.audits.list({ mode: ['manual', 'vetted'] }, paging),
}

const columns: Column<Audit>[] = [
  { header: 'Project', value: (audit) => audit.project && projectName(audit.project), shrinkTo: 14 },
  ...auditColumns.filter(({ header }) => header !== 'Started' && header !== 'Mode'),
  dateColumn('Due', (audit) => audit.dueAt),
]

/** The audits that people work on, across all projects. */
export function GroundControl(): ReactElement {
  const { user, go, open, warn } = useUi()
  return (
    <ListScreen
      title="Manual and vetted audits"
      query={query}
      columns={columns}
      empty="There are no manual or vetted audits."
      command={['audits', 'list']}
      onOpen={({ project, id }) =>
        project ? go(projectPath(project.id, 'web-scan', id)) : warn('The server did not name its project.')
      }
      keys={KEYS}
      actions={({ row }) => ({
        assign: auditorListRefusal(user)?.message ?? (row && (() => open(<AuditorPicker audit={row} />))),
      })}
    />
  )
}
