// An action defines one write operation, shared by every front end. A front end only collects the input, shows the
// plan, asks for consent, and shows the result.
import type { Route, RouteName } from '../api/wire'
import type { Advice } from '../base/advice'
import type { Diagnostic } from '../base/diagnostic'
import type { AstraError } from '../base/errors'
import type { BulkResult } from '../core/bulk'
import type { Context } from '../core/context'
import type { Block, Format } from '../present/kit/document'

export type Lines = (Block | Advice)[]

/** A plan or a result, in the form that a front end shows. */
export interface Report<Data> {
  /** What `--json` prints. */
  data: Data
  /** The text for people to read, unless `raw` is set. */
  text?: Lines | ((format: Format) => Lines | Promise<Lines>)
  /** One sentence to show in place of `text`, for a front end with little room. */
  summary?: string | undefined
  /** Printed in place of `text`, never wrapped, and unchanged except for unsafe characters. */
  raw?: string | undefined
  diagnostics?: Diagnostic[] | undefined
  /** Set when the command exists to show a secret, so that its data is not redacted. */
  revealsSecrets?: true
  /** Set when an applied change turned out to change nothing, so that `--quiet` prints nothing. */
  isUnchanged?: boolean
  error?: AstraError | undefined
}

/** The callbacks through which a front end follows a change while it is applied. */
export interface Watcher {
  /** Once this signal is aborted, no further step starts. */
  signal: AbortSignal
  /** Set when consent was given in advance, as with `--yes`. It then also covers a plan that has to be made again. */
  agreesToAnyPlan?: boolean
  progress: (label: string, done: number, total: number) => void
  /** Reports the progress of a wait. The same text may be reported many times. */
  news: (text: string) => void
  /** Reports what has been done so far, before a wait begins. */
  tell: (lines: Lines) => void
}

/** A change that has been planned but not yet applied. */
export interface Change<Data, Preview = Data, Step = unknown, Made = unknown> {
  /** Describes the change in the imperative, such as "Delete 2 boosters of shop.example.com". */
  title: string
  /** The route that the change writes to, if that differs from the action's. Null for a change that sends nothing. */
  writes?: RouteName | Omit<Route, 'evidence'> | null
  /** What a dry run prints, and what is shown above the question. */
  preview: Report<Preview>
  /** Set when the preview says more than the result will, so that it is printed even under `--yes`. */
  hasDetailedPreview?: boolean
  /** Set when the change is destructive or bulk, and so needs consent. */
  question?: string | undefined
  /** Shown before the question if there is one, and otherwise with the result. */
  diagnostics?: Diagnostic[] | undefined
  steps: readonly Step[]
  /** Names a step in the list of failures. */
  name(step: Step): string
  /** Applies the steps. `each` is run for several steps at a time, and `all` schedules them itself. */
  make:
    | { each(step: Step): Promise<Made>; atOnce?: number; areSites?: true }
    | { all(watcher: Watcher): Promise<BulkResult<Step, Made>> }
  /** Whether repeating the change after a failure does only what is left. It is false for an email or an upload. */
  repeatable: boolean
  /**
   * Builds the result, in which some steps may have failed. With `alone`, the only step's failure is thrown instead.
   */
  report(outcome: BulkResult<Step, Made>, done: Step[]): Report<Data> | Promise<Report<Data>>
  alone?: true
  /**
   * Runs after at least one step has succeeded, even if others failed. Examples are a push to the plugin and a wait for
   * a job.
   */
  afterwards?(report: Report<Data>, done: Step[], watcher: Watcher): Promise<Report<Data>>
}

/** Either a change to apply, or just a report when there is nothing to do. */
export type ActionPlan<Data, Preview = Data> = Change<Data, Preview> | Report<Data>

export interface Action<Input = never, Data = unknown, Preview = Data, Subject = Input> {
  /** The action's command. When a next step names this command, the interface offers the action's key instead. */
  command: string
  /**
   * The route that the action writes to, so that read-only mode and roles can refuse it at once. A local change has
   * none.
   */
  writes?: RouteName
  /**
   * The interface offers the action only to staff. A command leaves that check to the server, whose rules are not all
   * known.
   */
  forStaff?: true
  /**
   * Returns why the action cannot be done, without asking the server. A refusal disables the key and fails the command.
   */
  refusal?: (subject: Subject) => AstraError | undefined
  /**
   * The inputs that override the action's guards. When an error names one as an option, the interface offers to set it.
   */
  overrides?: readonly string[]
  /** Works out what the action would do, without changing anything. */
  plan: (ctx: Context, input: Input) => ActionPlan<Data, Preview> | Promise<ActionPlan<Data, Preview>>
}

export function action<Input extends Subject, Data, Preview = Data, Subject = Input>(
  declared: Action<Input, Data, Preview, Subject>,
): Action<Input, Data, Preview, Subject> {
  return declared
}

export function isChange<Data, Preview>(plan: ActionPlan<Data, Preview>): plan is Change<Data, Preview> {
  return 'steps' in plan
}
