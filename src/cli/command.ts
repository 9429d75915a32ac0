// Helpers that define a command. A command returns a value, and these helpers add output formats, consent and exit
// codes.
import type { Action } from '../actions/action'
import type { Listing } from '../api/listing'
import { hasCode, invalid, type AstraError } from '../base/errors'
import type { Block, Column, Format } from '../present/kit/document'
import type { CliContext } from './host'
import { count, nameOf, readInputs, toggle, type Input, type Inputs, type Values } from './input'
import type { ListSpec, Result } from './output'
import type { Run } from './run'

export type { Result }

export function tableResult<Data, T>(data: Data, rows: T[], columns: Column<T>[]): Result<Data> {
  return { data, table: { rows, columns: columns as Column<unknown>[] } }
}

export function detailResult<Data>(data: Data, detail: (data: Data, format: Format) => Block[]): Result<Data> {
  return { data, text: (format) => detail(data, format) }
}

/** Returns every value that was typed for a flag or an argument. */
type Typed = (input: Input<unknown>) => string[]

export interface Command {
  name: string
  summary: string
  /** Further help text, shown under the summary. */
  details?: string | undefined
  examples: string[]
  inputs: Inputs
  /** Validates the input, runs the command, and returns the exit code. */
  execute(run: Run, typed: Typed): Promise<number>
}

interface Basics<I extends Inputs> extends Pick<Command, 'name' | 'summary' | 'details' | 'examples'> {
  /** The command's flags, and its arguments in their order. */
  inputs?: I
  /** Says whether the exit code is an answer, such as a verdict. If it is, an empty stdin is an error. */
  answers?: (input: Values<I>) => unknown
}

type Handler<I extends Inputs, T> = (ctx: CliContext, input: Values<I>) => T | Promise<T>

/** Gives the dashboard path that `--web` opens. */
interface OnTheWeb<I extends Inputs> {
  web: Handler<I, string>
}

const limit = count('-L, --limit <n>', 'Print at most this many rows')
const web = toggle('--web', 'Open it in the dashboard instead')
const dryRun = toggle('--dry-run', 'Show what would change, and change nothing')
const yes = toggle('-y, --yes', 'Do not ask for consent')

function define<I extends Inputs, Extra extends Inputs>(
  spec: Basics<I>,
  extra: Extra,
  execute: (run: Run, input: Values<I>, extra: Values<Extra>, typed: Typed) => Promise<number>,
): Command {
  const { name, summary, details, examples, inputs = {} as I } = spec
  return {
    name,
    summary,
    details,
    examples,
    inputs: { ...inputs, ...extra },
    execute(run, typed) {
      const input = readInputs(inputs, typed)
      run.io.isAnswering = Boolean(spec.answers?.(input))
      return execute(run, input, readInputs(extra, typed), typed)
    },
  }
}

/** Refuses each of these flags that was typed, because `cause` makes it ineffective. */
function refuseIneffective(inputs: readonly Input<unknown>[], typed: Typed, cause: string): void {
  const flag = inputs.find((input) => input.syntax.startsWith('-') && typed(input).length > 0)
  if (flag) throw invalid(`${nameOf(flag.syntax)} cannot be used with ${cause}.`, 'Leave one of them out.')
}

/** Opens the command's dashboard page. A flag that `web` does not read cannot affect that page, so it is refused. */
async function openOnTheWeb<I extends Inputs>(
  run: Run,
  spec: Basics<I> & OnTheWeb<I>,
  input: Values<I>,
  typed: Typed,
): Promise<number> {
  const unread = new Map<PropertyKey, Input<unknown>>(Object.entries({ ...spec.inputs, limit }))
  const watched = new Proxy(input, {
    get(values, key) {
      unread.delete(key)
      return Reflect.get(values, key)
    },
  })
  const path = await spec.web(await run.createContext(), watched)
  refuseIneffective([...unread.values()], typed, '--web')
  return run.browse(path)
}

/** Defines a command that is not a list, a view or a write. It may print as it goes and return only an exit code. */
export function command<I extends Inputs>(spec: Basics<I> & { run: Handler<I, Result | number> }): Command {
  return define({ answers: () => true, ...spec }, {}, async (run, input) =>
    run.finish(await spec.run(await run.createContext(), input)),
  )
}

/** Defines a command that needs no config, sign-in or server. */
export function standaloneCommand<I extends Inputs>(
  spec: Basics<I> & { run: (run: Run, input: Values<I>) => Promise<Result | number> },
): Command {
  return define(spec, {}, async (run, input) => run.finish(await spec.run(run, input)))
}

export function viewCommand<I extends Inputs>(spec: Basics<I> & OnTheWeb<I> & { load: Handler<I, Result> }): Command {
  return define(spec, { web }, async (run, input, flags, typed) => {
    if (flags.web) return openOnTheWeb(run, spec, input, typed)
    const ctx = await run.createContext()
    const result = await spec.load(ctx, input)
    await run.notifyOfBlankFields(result.data)
    return run.finish(result)
  })
}

/** A listing whose columns or completeness are known only after the command has started to load it. */
export interface Listed<T> {
  listing: Listing<T>
  columns: (usual: Column<T>[]) => Column<T>[]
  /** Why the listing is incomplete, if it is. */
  error?: AstraError | undefined
}

export function listCommand<I extends Inputs, T>(
  spec: Basics<I> & OnTheWeb<I> & ListSpec<T> & { load: Handler<I, Listing<T> | Listed<T>> },
): Command {
  return define(spec, { limit, web }, async (run, input, flags, typed) => {
    if (flags.web) return openOnTheWeb(run, spec, input, typed)
    const ctx = await run.createContext()
    const loaded = await spec.load(ctx, input)
    if (!('listing' in loaded)) return run.list(loaded, spec, flags.limit)
    const shape = { noun: spec.noun, columns: loaded.columns(spec.columns) }
    return run.list(loaded.listing, shape, flags.limit).catch((error: unknown) => {
      throw (hasCode(error, 'incomplete') && loaded.error) || error
    })
  })
}

/** Runs an action with the command's `--dry-run` and `--yes`, and returns the result to print. */
export type Perform = <Input extends Subject, Data, Preview, Subject>(
  action: Action<Input, Data, Preview, Subject>,
  input: Input,
) => Promise<Result<Data | Preview>>

export interface ActionCommandResult extends Result {
  /** Offers something more once the result has been printed. It is skipped under `--yes` and `--dry-run`. */
  afterwards?: ((run: Run) => Promise<void>) | undefined
}

/**
 * Defines a command that writes. `run` turns the typed input into an action's input, and makes changes only through
 * `perform`.
 */
export function actionCommand<I extends Inputs>(
  spec: Basics<I> & { run: (ctx: CliContext, input: Values<I>, perform: Perform) => Promise<ActionCommandResult> },
): Command {
  return define(spec, { dryRun, yes }, async (run, input, flags) => {
    const [ctx, { perform }] = await Promise.all([run.createContext({ dryRun: flags.dryRun }), import('./perform')])
    if (!flags.dryRun && !ctx.settings.readOnly) ctx.api.users.prefetchMeForWrite()
    const result = await spec.run(ctx, input, (action, given) => perform(ctx, flags, action, given))
    const code = await run.finish(result)
    if (!flags.yes && !flags.dryRun) await result.afterwards?.(run)
    return code
  })
}

/** A word after `astra`: one command, or a group of them. Its module is loaded only when it is named. */
export interface Noun {
  name: string
  summary: string
  load: () => Promise<{ commands: Command | Command[] }>
  /** Runs before the noun's command, even if the arguments are refused. It does not run for help. */
  prepare?: (args: readonly string[], cwd: string) => Promise<void>
}

export interface CommandGroup {
  title: string
  nouns: Noun[]
}

/** Runs `wide` in place of `usual` when one of these flags is given, and then refuses the flags that `wide` lacks. */
export function widerWith(flags: Input<unknown>[], usual: Command, wide: Command): Command {
  return {
    ...usual,
    execute(run, typed) {
      const given = flags.find((flag) => typed(flag).length > 0)
      if (!given) return usual.execute(run, typed)
      const dropped = Object.values(usual.inputs).filter((input) => !Object.values(wide.inputs).includes(input))
      refuseIneffective(dropped, typed, nameOf(given.syntax))
      return wide.execute(run, typed)
    },
  }
}
