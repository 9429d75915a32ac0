// Every change to IP rules in the interface ends here, and so gets the commands' journal, warnings and push.
import { useRef, type ReactElement } from 'react'
import { AstraError } from '../../../base/errors'
import { withCommas } from '../../../base/text'
import { changesIn, type RunLabel } from '../../../core/firewall/ip/apply'
import { carryOut } from '../../../core/firewall/ip/carry-out'
import { planWarnings } from '../../../core/firewall/ip/effects'
import { stepsOf, type Plan } from '../../../core/firewall/ip/plan'
import { doneSummary, planBlocks, planSummary, stepName } from '../../../present/firewall/ip-plan'
import { success, warning, type Block } from '../../../present/kit/document'
import { useUi, type Running, type Ui } from '../../ui'
import { Confirm } from '../../widgets/confirm'
import { Reader } from '../../widgets/reader'

const BAR_CELLS = 24
/** What the status line's three rows hold at 80 columns. */
const LONGEST_TOAST = 210
const LISTED_STEPS = 200

export interface Run {
  plan: Plan
  label: RunLabel
  /** What to say once all of it is done, in place of the usual count. */
  done?: string
  /** Those that the user has not seen yet. */
  warnings?: string[]
}

function progressIn(relabel: (label: string) => void): (finished: number, total: number) => void {
  let shownAt = 0
  return (finished, total) => {
    if (total === 1 || Date.now() - shownAt < 100) return
    shownAt = Date.now()
    const bar = '█'.repeat(Math.round((finished / total) * BAR_CELLS)).padEnd(BAR_CELLS, '░')
    relabel(`Applying ${bar} ${withCommas(finished)} of ${withCommas(total)}`)
  }
}

/** Throws, naming what failed, unless every step is done. */
export async function applyAndTell(ui: Ui, run: Run, { relabel }: Running): Promise<void> {
  const total = stepsOf(run.plan).length
  if (total === 0) return ui.warn('Nothing was changed: there is nothing left to do.')
  const outcome = await carryOut(ui.ctx, run.plan, run.label, { push: true, onProgress: progressIn(relabel) })
  const { failed, stoppedBy } = outcome
  const first = failed.find(({ error }) => error === stoppedBy) ?? failed[0]
  if (first && total === 1) throw first.error
  if (first) {
    const count = `${withCommas(outcome.done.length)} of ${withCommas(total)} done, ${withCommas(failed.length)} failed.`
    throw new AstraError(first.error.code, `${count} Could not ${stepName(first.item)}: ${first.error.message}`, {
      hint: [...outcome.warnings, 'Trying again takes only those that failed.'],
    })
  }
  const steps = changesIn(outcome).map(({ step }) => step)
  const done = steps.length === 0 ? 'Nothing was changed.' : (run.done ?? doneSummary(steps))
  const warnings = [...(run.warnings ?? []), ...outcome.warnings.map(ui.spell)]
  const all = [done, ...warnings].join(' ')
  if (warnings.length === 0) ui.say(done)
  else if (all.length <= LONGEST_TOAST) ui.warn(all)
  else ui.open(<Reader title="Done, with warnings" blocks={[success(done), ...warnings.map(warning)]} />)
}

interface Proposal<P extends Plan> {
  title: string
  label: RunLabel
  /** Called again after a failure, so that the next try starts from what the server has by then. */
  makePlan: () => Promise<P>
  intro: (plan: P) => Block[]
  onDone?: () => void
}

/** Shows a plan and asks, or says that there is nothing to do. */
export async function propose<P extends Plan>(ui: Ui, proposal: Proposal<P>): Promise<void> {
  const plan = await proposal.makePlan()
  const warnings = await planWarnings(ui.ctx, plan)
  const body = [...proposal.intro(plan), ...warnings.map(warning), ...planBlocks(plan, ui.format(), LISTED_STEPS)]
  if (stepsOf(plan).length > 0) return ui.open(<ConfirmPlan {...proposal} plan={plan} body={body} />)
  proposal.onDone?.()
  ui.open(<Reader title={proposal.title} blocks={[...body, planSummary(plan)]} />)
}

function ConfirmPlan<P extends Plan>(props: Proposal<P> & { plan: P; body: Block[] }): ReactElement {
  const { title, label, plan, body, makePlan, onDone } = props
  const ui = useUi()
  const tries = useRef(0)
  return (
    <Confirm
      title={title}
      body={body}
      question={`${planSummary(plan)} Go ahead?`}
      onYes={async (relabel) => {
        await applyAndTell(ui, { plan: tries.current++ === 0 ? plan : await makePlan(), label }, relabel)
        onDone?.()
      }}
    />
  )
}
