import { advice, astra } from '../../base/advice'
import { asInfo } from '../../base/diagnostic'
import { AstraError, orMissing } from '../../base/errors'
import { tableResult, viewCommand } from '../../cli/command'
import { EXIT } from '../../cli/exit-codes'
import { choice } from '../../cli/input'
import { buildChecklist, TOUR_NAMES, type ChecklistStep } from '../../core/inbox/checklist'
import { findCurrentAudit } from '../../core/lookup'
import { projectName } from '../../core/names'
import { stepColumns, stepDetail } from '../../present/inbox'
import { project, resolveProjectInput } from '../targets'

export const commands = viewCommand({
  name: 'checklist',
  summary: 'Show the getting-started tours of a project',
  details: 'With a step, it explains that step, and exits 1 if the step is not available yet.',
  examples: ['astra checklist --project Storefront', 'astra checklist resolution'],
  inputs: { step: choice('[step]', 'One tour', TOUR_NAMES), project },
  web: () => '/getting-started',
  answers: ({ step }) => step,
  async load(ctx, input) {
    const [found, user] = await Promise.all([resolveProjectInput(ctx, input.project), ctx.api.users.me()])
    const checklist = buildChecklist(user, found, (await orMissing(findCurrentAudit(ctx, found))) ?? null)
    const toJson = (step: ChecklistStep): object => ({ ...step, command: ctx.io.formatAdvice(step.command) })
    const data = { project: { id: found.id, name: found.name }, ...checklist, steps: checklist.steps.map(toJson) }
    if (checklist.reason) return { data, text: [checklist.reason], exit: input.step ? EXIT.no : EXIT.ok }
    if (!input.step) {
      const next = advice`For ${projectName(found)}. To read one: ${astra('checklist', 'STEP')}`
      return {
        ...tableResult(data, checklist.steps, stepColumns),
        diagnostics: asInfo([ctx.io.isTerminal && !ctx.isJson && next]),
      }
    }
    const step = checklist.steps.find(({ id }) => id === input.step)
    if (step)
      return { data: toJson(step), text: stepDetail(step, ctx.io.format), exit: step.available ? EXIT.ok : EXIT.no }
    throw new AstraError('not_found', `The checklist of ${projectName(found)} has no step "${input.step}".`, {
      hint: advice`See: ${astra('checklist')}`,
    })
  },
})
