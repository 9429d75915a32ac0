import { iriOf } from '../schema'
import type { Row } from '../state'
import type { World } from '../world'

/** Tells the project's team, but for whoever did it. `note` has `$` for the subject's name. */
export function notify(
  world: World,
  about: { event: string; note: string; audit: Row<'audits'> | undefined; issue?: Row<'issues'>; by?: string },
): void {
  const { event, audit, issue, by } = about
  const project = world.find('projects', audit?.project)
  if (!audit || !project) return
  const name = String(issue?.title ?? audit.name)
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
  for (const user of world.state.users.filter(({ id, team }) => team === project.team && id !== by))
    world.insert('notifications', {
      event: `vapt_${event}`,
      project: project.id,
      targetIri: issue ? iriOf('issues', issue.id) : iriOf('audits', audit.id),
      note: about.note.replace('$', () => `<b>${name}</b>`),
      state: 'open',
      notificationType: issue ? 'todo' : 'other',
      sender: by,
      recipient: user.id,
    })
}
