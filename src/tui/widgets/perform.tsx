// Runs an action in the interface: checks permission, asks for confirmation, and shows the progress and the result.
import { useEffect, useEffectEvent } from 'react'
import { isChange, type Action, type Change, type Report, type Watcher } from '../../actions/action'
import { renderReport, applyChange, planAction } from '../../actions/runner'
import { listSteps } from '../../base/advice'
import { listMessages, type Diagnostic } from '../../base/diagnostic'
import { AstraError, invalid } from '../../base/errors'
import { isList } from '../../base/json'
import { withCommas } from '../../base/text'
import { success, warning } from '../../present/kit/document'
import { explainAccountRefusal, defineKeys, useKeys } from '../keys'
import { useApp, type Running, type Ui } from '../ui'
import { Confirm, STILL_WORKING } from './confirm'
import { removeRepeats } from './confirmation-text'
import { useClose } from './dialog'
import { Form, type FormField } from './form'
import { Reader } from './reader'
import type { PickerChoice } from './picker'
import { whileWriting } from './task'

export interface PerformOptions<Data> {
  /**
   * Asks for confirmation even if the plan does not require it, because a key is easy to press by accident. A string is
   * used as the question.
   */
  ask?: boolean | string
  /** The user confirms by typing this name, because one key is not enough to delete a whole site or project. */
  byName?: string
  /** Skips the confirmation, because the form that collected the input has already shown the plan. */
  agreed?: true
  /** The list whose rows are unmarked as the action completes them. */
  marks?: { unmark: (rows: { id: string }[]) => void }
  /** Called when the whole change has succeeded, or when there was nothing to change. */
  onDone?: ((data: Data) => void) | undefined
  /** Updates the cache with the changes, even after a partial failure. The screen then reloads only after a failure. */
  patch?: (data: Data) => void
  /** Shows even a short result in a dialog, so that the user has time to write down secrets. */
  lingers?: true
}

function createWatcher({ relabel, signal }: Running): Watcher {
  let shownAt = 0
  return {
    signal,
    progress(label, done, total) {
      if (total < 2 || Date.now() - shownAt < 100) return
      shownAt = Date.now()
      relabel(`${withCommas(done)} of ${withCommas(total)}. ${label}`, (done / total) * 100)
    },
    news: relabel,
    tell: () => undefined,
  }
}

/** Runs one action from its plan to its result, through any confirmations and retries. */
class ActionRun<Input extends Subject, Data, Preview, Subject> {
  constructor(
    private readonly ui: Ui,
    private readonly action: Action<Input, Data, Preview, Subject>,
    private input: Input,
    private readonly options: PerformOptions<Data>,
  ) {}

  /** Returns true if the action finished, and false if a dialog is now waiting for the user. */
  async start(running: Running): Promise<boolean> {
    const { ui, action, options } = this
    const plan = await planAction(ui.ctx, action, this.input).catch((error: unknown) => this.offerOverride(error))
    if (!plan) return false
    if (!isChange(plan)) return this.finish(plan, [])
    if (options.agreed || (plan.question === undefined && !options.ask))
      return this.make(plan, running, plan.diagnostics)
    if (options.patch) running.skipRefresh?.()
    const warnings = listMessages(plan.diagnostics, 'inconclusive', 'warning').map((text) =>
      warning(ui.formatAdvice(text)),
    )
    const { title, preview, question } = removeRepeats({
      title: plan.title,
      preview: await renderReport(plan.preview, ui.format()),
      question: plan.question ?? (typeof options.ask === 'string' ? options.ask : 'Go ahead?'),
    })
    const body = [...warnings, ...preview]
    const { byName } = options
    // After a failure the dialog stays open, and confirming again retries only the remaining steps.
    let left: Change<Data, Preview> | undefined = plan
    const goAhead = async (again: Running): Promise<void> =>
      void (await this.make(left, again, [], (rest) => (left = rest)))
    ui.open(
      byName === undefined ? (
        <Confirm title={title} body={body} question={question} onYes={goAhead} />
      ) : (
        <Form
          title={plan.title}
          intro={[...body, '', `To go ahead, type ${byName}`]}
          fields={{ name: nameField(byName) }}
          onSubmit={(_, again) => goAhead(again)}
        />
      ),
    )
    return false
  }

  /** If an option can override the refusal, asks whether to go ahead with that option. Otherwise rethrows the error. */
  private offerOverride(error: unknown): undefined {
    const { ui, action } = this
    const steps = error instanceof AstraError ? error.hint.flatMap(listSteps) : []
    const [[name, value] = []] = steps
      .flatMap((step) => (step.command ? [] : Object.entries(step.options)))
      .filter(([key]) => action.overrides?.includes(key))
    if (!(error instanceof AstraError) || name === undefined) throw error
    const earlier: unknown = Reflect.get(Object(this.input) as object, name)
    const lifted = { ...this.input, [name]: isList(value) && isList(earlier) ? [...earlier, ...value] : value }
    const details = error.hint.filter((line) => listSteps(line).length === 0).map(ui.formatAdvice)
    const goOn = async (running: Running): Promise<void> => {
      this.input = lifted
      await this.start(running)
    }
    ui.open(
      <Confirm
        title="Are you sure?"
        body={[warning(error.message), ...details]}
        question="Go ahead anyway?"
        onYes={goOn}
      />,
    )
    return undefined
  }

  /** Applies a change, and throws unless every step succeeds. `retry` receives the steps that remain. */
  private async make(
    change: Change<Data, Preview> | undefined,
    running: Running,
    planDiagnostics: Diagnostic[] | undefined,
    retry?: (rest: Change<Data, Preview> | undefined) => void,
  ): Promise<boolean> {
    const { ui, action, options } = this
    const plan = change ?? (await planAction(ui.ctx, action, this.input))
    if (!isChange(plan)) return this.finish(plan, [])
    const outcome = await applyChange(ui.ctx, plan, createWatcher(running))
    options.marks?.unmark(outcome.done.flatMap((step) => (hasId(step) ? [step] : [])))
    const { error, isPartial, rest } = outcome
    const warnings = listMessages(outcome.diagnostics, 'inconclusive', 'warning')
    options.patch?.(outcome.data)
    if (options.patch && !error) running.skipRefresh?.()
    if (!error) return this.finish(outcome, planDiagnostics)
    // The service returns secrets only once, so they are shown even if a later step failed.
    if (outcome.revealsSecrets && outcome.done.length > 0)
      ui.open(
        <Reader
          title="Not confirmed"
          blocks={[warning(error.message), ...(await renderReport(outcome, ui.format()))]}
        />,
      )
    retry?.(rest)
    const more = isPartial && (retry || plan.repeatable) ? ['A retry covers only the items that failed.'] : []
    throw new AstraError(error.code, error.message, { hint: [...warnings, ...error.hint, ...more] })
  }

  private async finish(report: Report<Data>, planDiagnostics: Diagnostic[] = []): Promise<true> {
    const { ui, options } = this
    if (report.error) throw report.error
    const text = report.raw?.split('\n') ?? (await renderReport(report, ui.format()))
    const diagnostics = [...planDiagnostics, ...(report.diagnostics ?? [])]
    const said = listMessages(diagnostics, 'inconclusive', 'warning').map((message) =>
      warning(ui.formatAdvice(message)),
    )
    // Notes about command-line flags are dropped, because the interface has no flags.
    const notes = listMessages(diagnostics, 'info')
      .filter((note) => listSteps(note).every(({ command }) => command))
      .map(ui.formatAdvice)
    const brief = [...(report.summary ? [success(report.summary)] : text), ...said, ...notes]
    if (options.lingers || !ui.toast(brief)) ui.open(<Reader title="Done" blocks={[...text, ...said, ...notes]} />)
    options.onDone?.(report.data)
    return true
  }
}

function hasId(step: unknown): step is { id: string } {
  return typeof step === 'object' && step !== null && 'id' in step
}

function nameField(name: string): FormField {
  const check = (text: string): void => {
    if (text.trim().toLowerCase() !== name.trim().toLowerCase())
      throw invalid(`That is not ${name}.`, 'Esc leaves things as they are.')
  }
  return { label: 'Name', required: true, check }
}

/**
 * Plans an action, asks for confirmation if needed, applies the action and shows the result. A form's `onSubmit` calls
 * this with its own `running`, so that the form keeps its text until the change succeeds.
 */
export function perform<Input extends Subject, Data, Preview, Subject>(
  ui: Ui,
  running: Running & { finish?: () => void },
  action: Action<Input, Data, Preview, Subject>,
  input: Input,
  options: PerformOptions<Data> = {},
): Promise<false> {
  const onDone = (data: Data): void => {
    running.finish?.()
    options.onDone?.(data)
  }
  return new ActionRun(ui, action, input, { ...options, onDone }).start(running).then(() => false)
}

/** Returns the reason why an action is unavailable, or else `handler`, which may open a form for the action's input. */
export function offer<Input extends Subject, Data, Preview, Subject>(
  ui: Ui,
  action: Action<Input, Data, Preview, Subject>,
  subject: NoInfer<Subject>,
  handler: () => unknown,
): PickerChoice['choose'] {
  return explainAccountRefusal(ui, action) ?? action.refusal?.(subject)?.message ?? handler
}

/** Runs a handler, or shows why the handler is unavailable. */
export function press({ warn }: Ui, handler: PickerChoice['choose']): unknown {
  return typeof handler === 'string' ? warn(handler) : handler()
}

/** Returns a key handler that runs an action whose input is already complete. */
export function createActionHandler<Input extends Subject, Data, Preview, Subject>(
  ui: Ui,
  action: Action<Input, Data, Preview, Subject>,
  input: Input,
  options: PerformOptions<Data> = {},
): PickerChoice['choose'] {
  const work = (running: Running): Promise<unknown> => perform(ui, running, action, input, options)
  const run = async (): Promise<void> => {
    if (options.ask) return ui.open(<Planning work={work} />)
    const request = `${action.command} ${JSON.stringify(input)}`
    if (runningRequests.has(request)) return ui.warn(STILL_WORKING)
    runningRequests.add(request)
    await whileWriting(ui, 'Working', work).finally(() => runningRequests.delete(request))
  }
  return offer(ui, action, input, run)
}

/** The running requests. Pressing a key twice must not start the same request twice. */
const runningRequests = new Set<string>()

const PLANNING_KEYS = defineKeys(
  'Dialogs',
  'While a change is being planned',
  {
    stop: { keys: ['esc'], does: 'Stop waiting for the plan' },
  },
  { name: 'planning' },
)

/** Captures the keyboard until the confirmation opens, so that keys typed ahead cannot act on the page. */
function Planning({ work }: { work: (running: Running) => Promise<unknown> }): null {
  const { busy, fail, stop } = useApp()
  const close = useClose()
  useKeys(PLANNING_KEYS, { stop })
  const start = useEffectEvent((): void => void busy('Checking', work).catch(fail).finally(close))
  useEffect(() => start(), [])
  return null
}
