// Builders for the usual kinds of plan: one write, the same write to several records, or any list of steps.
import { advice, joinMessages, option } from '../base/advice'
import { invalid, type AstraError, type ErrorCode } from '../base/errors'
import { plural } from '../base/text'
import type { BulkResult } from '../core/bulk'
import { showFirst, indented, muted, success, type Span } from '../present/kit/document'
import type { Change, Lines, ActionPlan, Report } from './action'

/**
 * Builds a plan from any list of steps. The function exists only to tie the types of a step and its result together.
 */
export function inSteps<Data, Preview, Step, Made>(change: Change<Data, Preview, Step, Made>): Change<Data, Preview> {
  return change
}

export interface OneChange<Data, Preview, Made> extends Pick<
  Change<Data>,
  'writes' | 'question' | 'diagnostics' | 'afterwards'
> {
  title: string
  /** What `--dry-run --json` prints. */
  planned: Preview
  /** The text that a dry run prints. */
  would: string | Report<Preview>['text']
  /** False for a write that adds another record each time it runs. */
  repeatable: boolean
  make: () => Promise<Made>
  /** Builds the result. It may return just a sentence when the created record is the whole result. */
  done: (made: Made) => Report<Data> | (Made extends Data ? string : never)
}

export function oneChange<Data, Preview, Made = Data>(spec: OneChange<Data, Preview, Made>): Change<Data, Preview> {
  const { planned, would, make, done, ...shared } = spec
  return inSteps({
    ...shared,
    preview: { data: planned, text: typeof would === 'string' ? [would] : would },
    steps: [spec.title],
    name: () => spec.title,
    make: { each: make },
    alone: true,
    report({ done: [first] }) {
      if (!first) throw new Error('a lone step was reported without its result')
      const said = done(first.result)
      return typeof said === 'string' ? { data: first.result as Made & Data, text: [success(said)] } : said
    },
  })
}

export type Failed<Brief> = Brief & { code: ErrorCode; reason: string }

export function listFailedRows<Step, Brief extends object>(
  { failed }: BulkResult<Step, unknown>,
  brief: (step: Step) => Brief,
): Failed<Brief>[] {
  return failed.map(({ item, error }) => ({ ...brief(item), code: error.code, reason: error.message }))
}

/** The result of a change to several records, in the JSON shape that scripts rely on. */
export interface Changes<T> {
  changed: T[]
  unchanged: T[]
  failed: Failed<{ id: string }>[]
}

export interface EachChange<T> extends Pick<Change<unknown>, 'diagnostics'> {
  noun: string
  name: (item: T) => string
  /** The change's title, with `$` in place of the count, such as "Delete $". */
  title: string
  /** The state of each record afterwards, such as "deleted". */
  done: string
  /** Says whether a record is already in the wanted state. This check is what makes the change repeatable. */
  isDone?: (item: T) => boolean
  /** Set to false for a write that has an effect each time, such as sending an email. */
  repeatable?: false
  /** Whether the change needs consent. By default, a change to several records does. */
  asks?: boolean
  /** Side effects of the change, shown under the list of records in the preview. */
  effects?: Lines
  /** Extra text beside a record in the preview. */
  about?: (item: T) => Span[]
  /** Leaves the ids out of the output, so that the same change on several sites gives identical lines. */
  withoutIds?: true
  /** Identifies a failed record in the JSON. The default is its id. */
  brief?: (item: T) => { id: string }
  /** Changes one record, and returns the changed record if there is one. */
  make: (item: T) => Promise<T | void>
}

/** Plans the same change to each of several records. */
export function changeEach<T extends { id: string }>(items: readonly T[], spec: EachChange<T>): ActionPlan<Changes<T>> {
  const { noun, name, done, isDone = () => false, asks = items.length > 1, effects = [], about, make } = spec
  const steps = items.filter((item) => !isDone(item))
  const unchanged = items.filter(isDone)
  const idOf = ({ id }: T): string => (spec.withoutIds ? '' : `${id} `)
  const already = showFirst(unchanged, (item) => `${idOf(item)}${name(item)}: already ${done}`)
  if (steps.length === 0) return { data: { changed: [], unchanged, failed: [] }, text: already }
  const title = spec.title.replace('$', plural(steps.length, noun))
  const listed = showFirst(steps, (item) => indented(muted(idOf(item)), name(item), ...(about?.(item) ?? [])))
  return inSteps({
    title,
    question: asks ? `${title}?` : undefined,
    diagnostics: spec.diagnostics,
    preview: { data: { changed: steps, unchanged, failed: [] }, text: [`${title}:`, ...listed, ...effects] },
    steps,
    name: ({ id }) => `${noun} ${id}`,
    make: { each: make },
    repeatable: spec.repeatable ?? true,
    report(outcome, made) {
      const [only, other] = made
      return {
        data: {
          changed: outcome.done.map(({ item, result }) => result ?? item),
          unchanged,
          failed: listFailedRows(outcome, spec.brief ?? (({ id }) => ({ id }))),
        },
        text: [...showFirst(made, (item) => success(`${idOf(item)}${name(item)}: ${done}`)), ...already],
        summary: `${only && !other ? name(only) : plural(made.length, noun)}: ${done}.`,
      }
    },
  })
}

export function deleteEach<T extends { id: string }>(
  items: readonly T[],
  spec: Omit<EachChange<T>, 'title' | 'done' | 'asks'> & { title?: string },
): ActionPlan<Changes<T>> {
  return changeEach(items, { title: 'Delete $', ...spec, done: 'deleted', asks: true })
}

/** Returns the error for an update that was given no field to change. */
export function createNothingGivenError(...options: string[]): AstraError {
  const flags = options.map((name) => advice`${option(name)}`)
  const list =
    flags.length > 1 ? advice`${joinMessages(flags.slice(0, -1), ', ')} or ${flags.at(-1) ?? ''}` : joinMessages(flags)
  return invalid('Nothing was given to change.', advice`Pass ${list}.`)
}
