// Every firewall write goes through `planRun`: it locks the sites, shows the proposal, checks that consent still covers
// it, hands its steps to the engine, and pushes the result to the plugins.
import { isDeepStrictEqual } from 'node:util'
import type { Site } from '../../api/firewall/sites'
import type { RouteName } from '../../api/wire'
import { advice, astra } from '../../base/advice'
import { awaitLater } from '../../base/async'
import { addDiagnostics, asWarnings, listMessages, type Diagnostic } from '../../base/diagnostic'
import { AstraError } from '../../base/errors'
import type { Context } from '../../core/context'
import { isRuleStep, type FirewallStep, type RunLabel, type RunResult } from '../../core/firewall/engine/steps'
import type { LockOut } from '../../core/firewall/impact'
import { addressIn, type SiteSnapshot } from '../../core/firewall/ip/plan'
import { warnOfMissingPlugins } from '../../core/firewall/jobs'
import { pushSummary } from '../../present/firewall/plugin'
import { line, muted, success } from '../../present/kit/document'
import type { Action, ActionPlan, Report, Watcher } from '../action'
import { inSteps } from '../plans'
import { renderReport } from '../runner'
import { refuseUnseen } from './consent'
import { planMissedPushes, pushAll, findSitesNeedingPush, withPushes, type Pushed, type Pushing } from './push'

export interface RunInput extends Pushing {
  concurrency?: number
  /** How many steps of each kind the preview lists for a site. */
  listed?: number | undefined
}

/** Steps that have been planned but not applied, with their preview, question and report. */
export interface Proposal<Data, Preview = Data, Step extends FirewallStep = FirewallStep> {
  title: string
  label: RunLabel
  /** A proposal has at least one step. */
  steps: readonly Step[]
  /** The sites that were compared. A site that missed an earlier push is pushed, even if no step changes it. */
  sites: readonly Site[]
  /**
   * Set if the proposal depends on the sites' IP rules. Such a proposal is planned again if another run starts first.
   */
  snapshots?: readonly SiteSnapshot[]
  /** Set when the change needs consent. */
  question?: string | undefined
  /** The users whom the change would lock out. `planRun` fills this in. */
  lockedOut?: readonly LockOut[]
  diagnostics?: Diagnostic[] | undefined
  preview: Report<Preview>
  /** Names a step in the list of failures. */
  name(step: Step): string
  /** Builds the result. Unless the user has just seen the preview, the result must also list what changed. */
  report(result: RunResult<Step>, wasPreviewed: boolean): Report<Data> | Promise<Report<Data>>
  /** `thrown`: there is one step, and its failure is the result. `reported`: `report` puts failures into its error. */
  failures?: 'thrown' | 'reported'
}

export interface NoChange<Data> {
  sites: readonly Site[]
  result: Report<Data>
}

export type Proposed<Data, Preview = Data> = Proposal<Data, Preview> | NoChange<Data>

/** Returns the proposal unchanged. It exists so that TypeScript infers the step type for `name` and `report`. */
export function propose<Data, Preview, Step extends FirewallStep>(
  proposal: Proposal<Data, Preview, Step>,
): Proposal<Data, Preview> {
  return proposal
}

const RULE_ROUTES = { add: 'ip-rules.create', update: 'ip-rules.update', remove: 'ip-rules.delete' } as const
const RULE_COMMANDS = ['add', 'update', 'remove', 'import', 'sync']

function getRoute(step: FirewallStep): RouteName {
  if (isRuleStep(step)) return RULE_ROUTES[step.action]
  if (step.kind !== 'booster') return 'sites.set-settings'
  return !step.from ? 'boosters.create' : step.to ? 'boosters.update' : 'boosters.delete'
}

/** Adds the engine's diagnostics to a proposal's report. */
function addRunDiagnostics<Data>(
  report: Report<Data>,
  { diagnostics, failed }: RunResult,
  isReported: boolean,
): Report<Data> {
  const message = 'Some rules were sent again because the server did not answer, and may now exist twice.'
  const hint = listMessages(diagnostics, 'inconclusive')
  const sentTwice = hint[0] ? new AstraError('unconfirmed', message, { hint }) : undefined
  const errors = [report.error, sentTwice].filter((error) => error !== undefined)
  // The runner replaces the report's error with the failed steps, so the error is repeated as a warning.
  const unsaid = failed[0] && !isReported ? errors : errors.slice(1)
  const added = asWarnings([
    ...listMessages(diagnostics, 'warning'),
    ...unsaid.flatMap((error) => [error.message, ...error.hint]),
  ])
  return { ...addDiagnostics(report, added), error: errors[0] }
}

/** Applies a proposal's steps and then pushes to the plugins. The caller holds the locks. */
async function execute<Data>(
  ctx: Context,
  input: RunInput,
  proposed: Proposed<Data, unknown>,
  { signal, progress }: Watcher,
  { assertHeld, wasPreviewed }: { assertHeld: () => void; wasPreviewed: boolean },
): Promise<{ report: Report<Data>; result?: RunResult }> {
  const owed = await findSitesNeedingPush(ctx, proposed.sites, input)
  if ('result' in proposed) return { report: withPushes(proposed.result, await pushAll(ctx, owed, input), input) }

  const { applySteps } = await import('../../core/firewall/engine/apply')
  const { label, steps, failures } = proposed
  const onProgress = (finished: number): void => progress('Applying', finished, steps.length)
  const result = await applySteps(ctx, proposed, { concurrency: input.concurrency, signal, assertHeld, onProgress })
  async function buildReport(own: Proposal<Data, unknown>): Promise<Report<Data>> {
    if (failures === 'thrown' && result.failed[0]) throw result.failed[0].error
    return own.report(result, wasPreviewed)
  }
  // A report may read the sites back, so it is built during the push. Its failure is thrown only after the push.
  const reporting = awaitLater(buildReport(proposed))
  const pushes = await pushAll(ctx, [...result.touched, ...owed], input)

  const report = addRunDiagnostics(await reporting, result, failures === 'reported')
  const undo = astra(RULE_COMMANDS.includes(label.command) ? 'ip-rules undo' : 'firewall undo', result.run)
  const canBeUndone = !label.undoes && result.done.some((step) => step.result.changed)
  const text: Report<Data>['text'] = async (format) => [
    ...(await renderReport(report, format)),
    ...pushSummary(pushes).map(success),
    ...(canBeUndone ? [line(muted(format.formatAdvice(advice`To reverse it: ${undo}`)))] : []),
  ]
  return { report: withPushes({ ...report, text }, pushes, input), result }
}

/** Adding a rule for one exact address is not checked for its impact, so that tools such as fail2ban stay fast. */
function addsOneAddress({ label, steps }: Pick<Proposal<unknown>, 'label' | 'steps'>): boolean {
  if (label.command !== 'add') return false
  const [address, other] = new Set(steps.filter(isRuleStep).map(addressIn))
  return other === undefined && !address?.includes('/')
}

/** Adds who is affected to a proposal's preview, question and result. */
async function withImpact<Data, Preview>(
  ctx: Context,
  proposed: Proposed<Data, Preview>,
): Promise<Proposed<Data, Preview>> {
  if ('result' in proposed || addsOneAddress(proposed)) return proposed
  const { addImpact, reviewImpact, buildImpactQuestion } = await import('./impact')
  const review = await reviewImpact(ctx, proposed)
  if (!review) return proposed
  const question = buildImpactQuestion(review, proposed.question)
  return {
    ...proposed,
    question,
    lockedOut: review.impact.lockedOut ?? [],
    diagnostics: [...review.diagnostics, ...(proposed.diagnostics ?? [])],
    preview: addImpact(proposed.preview, review),
    report: async (result, wasPreviewed) =>
      addImpact(await proposed.report(result, wasPreviewed), {
        ...review,
        note: wasPreviewed || result.done.length === 0 ? undefined : review.note,
      }),
  }
}

export interface RunRequest<Data, Preview> {
  /** The sites to lock. */
  sites: readonly { id: string }[]
  propose: () => Promise<Proposed<Data, Preview>>
}

export async function planRun<Data, Preview>(
  ctx: Context,
  input: RunInput,
  request: RunRequest<Data, Preview>,
): Promise<ActionPlan<Data, Preview>> {
  let proposed: Proposed<Data, Preview>
  async function review(): Promise<Proposed<Data, Preview>> {
    proposed = await request.propose()
    return withImpact(ctx, proposed)
  }
  const { planUnderLock } = await import('../../core/firewall/engine/locking')
  const { shown, toWrite } = await planUnderLock(ctx, request.sites, review)
  if ('result' in shown)
    return (await planMissedPushes(ctx, shown.result, shown.sites, input)) as ActionPlan<Data, Preview>

  const { title, question, diagnostics, preview, steps, label, failures } = shown
  let current = shown
  let report: Report<Data>
  return inSteps<Data, Preview, FirewallStep, unknown>({
    title,
    writes: steps[0] && getRoute(steps[0]),
    question,
    diagnostics,
    preview,
    steps,
    name: (step) => current.name(step),
    // A removal cannot be repeated, because the rules that it names no longer exist.
    repeatable: label.command !== 'remove',
    make: {
      all: (watcher) =>
        toWrite(watcher.signal, async (isStale, assertHeld) => {
          // After another run, steps that do not depend on the rules stay as they are, but may lock out other users.
          const fresh = !isStale ? shown : await (shown.snapshots ? review() : withImpact(ctx, proposed))
          if ('steps' in fresh) {
            if (fresh !== shown && fresh.question && !watcher.agreesToAnyPlan) refuseUnseen(shown, fresh)
            current = fresh
          }
          const wasPreviewed = question !== undefined && !watcher.agreesToAnyPlan
          const made = await execute(ctx, input, fresh, watcher, { assertHeld, wasPreviewed })
          const unsaid = current.diagnostics?.filter(
            (one) => !diagnostics?.some((said) => isDeepStrictEqual(said, one)),
          )
          report = addDiagnostics(made.report, unsaid)
          const { done = [], failed = [] } = made.result ?? {}
          return { done, failed: failures === 'reported' ? [] : failed }
        }),
    },
    report: () => report,
  })
}

interface FirewallActionSpec<Input, Data, Preview, Subject> extends Omit<
  Action<Input, Data, Preview, Subject>,
  'plan'
> {
  /** The sites that the action may change. */
  sites: (input: Input) => readonly Site[]
  propose: (ctx: Context, input: Input) => Promise<Proposed<Data, Preview>>
}

/** An action whose proposals for several sites can be joined into one run. */
export type FirewallAction<Input, Data, Preview = Data, Subject = Input> = Action<
  Input,
  Data & Pushed,
  Preview,
  Subject
> &
  Pick<FirewallActionSpec<Input, Data, Preview, Subject>, 'propose'>

/** Declares an action on protection, settings or boosters. */
export function firewallAction<Input extends Subject & RunInput, Data, Preview = Data, Subject = Input>({
  sites,
  ...spec
}: FirewallActionSpec<Input, Data, Preview, Subject>): FirewallAction<Input, Data, Preview, Subject> {
  async function proposeWithWarnings(ctx: Context, input: Input): Promise<Proposed<Data, Preview>> {
    const proposed = await spec.propose(ctx, input)
    const added = asWarnings(warnOfMissingPlugins(sites(input)))
    return 'result' in proposed
      ? { ...proposed, result: addDiagnostics(proposed.result, added) }
      : addDiagnostics(proposed, added)
  }
  const plan = (ctx: Context, input: Input): Promise<ActionPlan<Data, Preview>> =>
    planRun(ctx, input, { sites: sites(input), propose: () => proposeWithWarnings(ctx, input) })
  return { ...spec, propose: proposeWithWarnings, plan } as FirewallAction<Input, Data, Preview, Subject>
}
