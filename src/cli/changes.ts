// The common shapes of a write: one change, or the same change to several records.
import type { RouteName } from '../api/wire'
import { invalid, type AstraError } from '../base/errors'
import { plural } from '../base/text'
import { firstOf, indented, muted, success, type Block } from '../present/kit/document'
import { changeReport, runWithProgress } from './bulk'
import type { Change, Result } from './command'
import type { CliContext } from './host'

export function nothingToChange(flags: string): AstraError {
  return invalid('Nothing was given to change.', `Pass ${flags}.`)
}

interface One<T> {
  route: RouteName
  /** What `--dry-run --json` prints. */
  data: unknown
  would: string | Block[]
  question?: string | undefined
  apply: () => Promise<T>
  done: (result: T) => string
  notices?: Block[]
}

export function changeOne<T>({ route, data, would, question, apply, done, notices }: One<T>): Change {
  return {
    route,
    question,
    preview: { data, text: typeof would === 'string' ? [would] : would },
    async apply() {
      const result = await apply()
      return { data: result, text: [success(done(result))], ...(notices && { notices }) }
    },
  }
}

interface Each<T> {
  route: RouteName
  noun: string
  name: (item: T) => string
  /** With `$` for the count: "Delete $". */
  action: string
  /** "deleted" */
  done: string
  /** It is as it should be already. */
  isDone?: (item: T) => boolean
  /** Asks even for one. */
  destructive?: true
  effect?: string
  work: (item: T) => Promise<T | void>
}

/** The same change to each of several records. `--json` prints `{changed, unchanged, failed}`. */
export function changeEach<T extends { id: string }>(ctx: CliContext, items: T[], spec: Each<T>): Change | Result {
  const { route, noun, name, done, isDone = () => false, destructive, effect, work } = spec
  const [toChange, unchanged] = [items.filter((item) => !isDone(item)), items.filter(isDone)]
  const already = firstOf(unchanged, (item) => `${item.id} ${name(item)}: already ${done}`)
  if (toChange.length === 0) return { data: { changed: [], unchanged, failed: [] }, text: already }
  const action = spec.action.replace('$', plural(toChange.length, noun))
  return {
    route,
    question: destructive || items.length > 1 ? `${action}?` : undefined,
    preview: {
      data: { changed: toChange, unchanged, failed: [] },
      text: [
        `${action}:`,
        ...firstOf(toChange, (item) => indented(muted(`${item.id} `), name(item))),
        ...(effect ? [effect] : []),
      ],
    },
    async apply() {
      const outcome = await runWithProgress(ctx, action, toChange, work)
      return {
        text: [...firstOf(outcome.done, ({ item }) => success(`${item.id} ${name(item)}: ${done}`)), ...already],
        ...changeReport(
          outcome,
          unchanged,
          ({ id }) => ({ id }),
          ({ id }) => `${noun} ${id}`,
        ),
      }
    },
  }
}

export function deleteEach<T extends { id: string }>(
  ctx: CliContext,
  items: T[],
  spec: Pick<Each<T>, 'route' | 'noun' | 'name' | 'effect' | 'work'>,
): Change | Result {
  return changeEach(ctx, items, { ...spec, action: 'Delete $', done: 'deleted', destructive: true })
}
