import { useMemo, type ReactElement } from 'react'
import { collectAll, createListing } from '../../../api/listing'
import type { Project } from '../../../api/pentest/projects'
import { orMissing } from '../../../base/errors'
import { buildChecklist, explainTourRefusal, type ChecklistStep } from '../../../core/inbox/checklist'
import { findCurrentAudit } from '../../../core/lookup'
import { projectName } from '../../../core/names'
import { postBlocks, stepColumns, stepDetail } from '../../../present/inbox'
import { line, muted, type Block } from '../../../present/kit/document'
import { useData, type DataQuery } from '../../data'
import { defineKeys } from '../../keys'
import { useRemembered, useUi } from '../../ui'
import { DetailPane } from '../../widgets/detail-pane'
import { ListScreen } from '../../widgets/list-screen'
import { Picker } from '../../widgets/picker'
import { useSubject } from '../../widgets/subject'

const KEYS = defineKeys('Account', 'Getting started', {
  change: { keys: ['c'], does: 'Show the tours of another project', hint: 'project', command: 'choose-project' },
})

const projectsQuery: DataQuery<Project[]> = {
  key: ['all projects'],
  load: ({ api }) => collectAll(api.projects.list(), 'projects'),
}
const columns = stepColumns.slice(1)

export const newsQuery: DataQuery<Block[][]> = {
  key: ['news'],
  load: async ({ api }) => Promise.all((await api.news.listPosts()).map(postBlocks)),
}

export function ChecklistScreen(): ReactElement {
  const { ctx, user, go, say, warn, open } = useUi()
  const { data: projects, error } = useData(projectsQuery)
  const [id, setId] = useRemembered('tour project', ctx.profile.here.project?.id ?? ctx.demo?.defaults.project)
  const project = projects?.find((one) => one.id === id) ?? projects?.[0]
  const refusal = explainTourRefusal(user)
  if (refusal || !projects || !project) {
    const why =
      refusal ?? (projects && 'Tours are about a project, and this account has none. :plans lists what is on offer.')
    return <DetailPane title="Getting started" blocks={why ? ['', line(muted(why))] : undefined} error={error} />
  }

  const steps = async (): Promise<ChecklistStep[]> =>
    buildChecklist(user, project, (await orMissing(findCurrentAudit(ctx, project))) ?? null).steps
  const take = ({ reason, path, about }: ChecklistStep): void => {
    if (reason) return warn(reason)
    go(path)
    say(about)
  }
  const choices = projects.map((one) => ({
    label: projectName(one),
    current: one.id === project.id,
    choose: () => setId(() => one.id),
  }))
  return (
    <ListScreen
      title={`Getting started with ${projectName(project)}`}
      query={{ key: ['checklist', project.id, project.currentAudit?.id], load: () => createListing(steps()) }}
      columns={columns}
      empty="There are no tours for this project."
      preview={stepDetail}
      onOpen={take}
      command={['checklist', '--project', project.id]}
      keys={KEYS}
      actions={() => ({
        change: projects.length > 1 ? () => open(<Picker title="Project" choices={choices} />) : undefined,
      })}
    />
  )
}

export function NewsScreen(): ReactElement {
  const { data, error } = useData(newsQuery)
  useSubject({ ids: [], command: ['whats-new'], web: '/' })
  const blocks = useMemo(
    () => (data?.length === 0 ? ['There is no news.'] : data?.flatMap((post) => [...post, ''])),
    [data],
  )
  return <DetailPane title="What’s new" blocks={blocks} error={error} />
}
