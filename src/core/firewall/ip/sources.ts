import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { advice, option, type Message } from '../../../base/advice'
import { listMessages } from '../../../base/diagnostic'
import { invalid, type AstraError } from '../../../base/errors'
import { readLimited } from '../../../base/reading/input'
import { firstFew, plural, withCommas } from '../../../base/text'
import type { Context } from '../../context'
import { download, feedName, isWebAddress } from './download'
import { nameRowUnit } from './formats/row'
import { refuseUnsafeScan } from './formats/scan'
import { describeEmptyList, parseList, type ListOptions, type ParsedList } from './parse-list'
import { MAX_RULES_PER_RUN } from './safeguards'

const SHOWN_REJECTS = 10

export interface SourceOptions extends Omit<ListOptions, 'now'> {
  skipInvalid?: boolean | undefined
  /** Reads a source that is not a URL. The commands pass a function that can also read stdin. */
  readLocal?: (source: string) => Promise<Buffer>
}

export interface ListSource extends ParsedList {
  name: string
}

/** Reads and parses one file, URL or stdin. The caller decides whether an empty or partly invalid list is an error. */
export async function readSource(ctx: Context, source: string, options: SourceOptions): Promise<ListSource> {
  const { readLocal = (path) => readLimited(resolve(ctx.cwd, path)) } = options
  // A mistyped URL must not be printed as a file name, because its query may hold a key.
  const isUrl = isWebAddress(source) || (/\?.*=/.test(source) && !existsSync(resolve(ctx.cwd, source)))
  const name = isUrl ? feedName(source) : source === '-' ? 'stdin' : source
  // `parseList` has the same check, but this check comes before the download.
  if (options.format === 'scan') refuseUnsafeScan(name, options.type ?? 'block', isUrl)
  const bytes = await (isUrl ? download(ctx, source) : readLocal(source))
  // A downloaded feed must not be able to trust an attacker or choose a site.
  const useColumns = options.useColumns && !isUrl
  const list = parseList(bytes, name, { ...options, useColumns, now: ctx.now() })
  // A downloaded note must not start with a tag, because the sync with that tag would then own and remove the rule.
  if (isUrl) for (const entry of list.entries) entry.note &&= entry.note.replace(/^\s*\[([^\]]+)\]/, '($1)')
  return { name, ...list }
}

/** Reads every source, or throws. A sync that continued without one source would remove that source's rules. */
export async function readSources(
  ctx: Context,
  sources: readonly string[],
  options: SourceOptions,
): Promise<ListSource[]> {
  const lists: ListSource[] = []
  for (const source of new Set(sources)) {
    const list = await readSource(ctx, source, { ...options, maxEntries: MAX_RULES_PER_RUN })
    const refusal = findSourceError(list, options.skipInvalid ?? false)
    if (refusal) throw refusal
    lists.push(list)
    if (lists.length > 1) for (const entry of list.entries) entry.source = lists.length
    if (lists.reduce((sum, { entries }) => sum + entries.length, 0) > MAX_RULES_PER_RUN)
      throw invalid(
        `The sources have more than the limit of ${withCommas(MAX_RULES_PER_RUN)} entries together.`,
        'Take fewer at a time.',
      )
  }
  return lists
}

/** Returns the warnings about how a source was read, including a count of the invalid lines that were skipped. */
export function listSourceWarnings(source: ListSource): Message[] {
  const { name, rejected, diagnostics } = source
  const messages = listMessages(diagnostics, 'warning')
  if (rejected.length === 0) return messages
  const [first] = describeRejected(source)
  return [...messages, `${name}: skipped ${plural(rejected.length, 'line')} that cannot be read, starting at ${first}.`]
}

function describeRejected({ rejected, format }: ListSource, most: number = SHOWN_REJECTS): string[] {
  const unit = nameRowUnit(format)
  return firstFew(rejected, most, ({ line, text, reason }) => `${unit} ${line}: "${text}": ${reason}`)
}

/** Returns an error if the list has no address, or has a rejected line that the user has not chosen to skip. */
export function findSourceError(source: ListSource, skipInvalid: boolean): AstraError | undefined {
  const { name, format, entries, rejected, hints, diagnostics, unread } = source
  const lines = [...describeRejected(source), ...hints]
  if (unread && entries.length === 0)
    return invalid(describeEmptyList(name, source), [...describeRejected(source, 2), ...hints, ...unread.hint])
  if (entries.length === 0)
    return invalid(describeEmptyList(name, source), [
      ...lines,
      ...listMessages(diagnostics, 'warning'),
      'Check that it is the right list, and that its download finished.',
    ])
  if (rejected.length === 0 || skipInvalid) return undefined
  return invalid(`${name} has ${plural(rejected.length, 'line')} that cannot be read as ${format}.`, [
    ...lines,
    advice`Correct these lines, or skip them with ${option('skipInvalid')}.`,
    ...(unread ? [`It has ${unread.count} in all.`, ...unread.hint] : []),
  ])
}
