import { importLists, syncLists } from '../../../actions/firewall/ip-lists'
import type { RuleType } from '../../../api/vocabulary'
import { asInfo, asWarnings } from '../../../base/diagnostic'
import { invalid } from '../../../base/errors'
import { plural, escapeControls } from '../../../base/text'
import { actionCommand, command, type Result } from '../../../cli/command'
import { EXIT } from '../../../cli/exit-codes'
import type { CliContext } from '../../../cli/host'
import { duration, parsed, required, text, texts, toggle, type Values } from '../../../cli/input'
import type { LineOutcome } from '../../../core/firewall/ip/parse-list'
import { parseExpiry } from '../../../core/firewall/ip/rules'
import type { ListSource, SourceOptions } from '../../../core/firewall/ip/sources'
import { parseTag } from '../../../core/firewall/ip/sync'
import { severalSites, resolveSitesInput } from '../../targets'
import { allowHeld, allowMassRemoval, applying, expires, chooseListedSteps, note, reading, type } from './flags'

type ReadingFlags = Values<typeof reading> & { type?: RuleType }

const sources = texts('<source...>', 'Files, https URLs, or - for stdin')

function toSourceOptions(ctx: CliContext, input: ReadingFlags): SourceOptions {
  const { inputFormat: format, column, useColumns, skipInvalid, type } = input
  return { format, column, useColumns, skipInvalid, type, readLocal: (source) => ctx.io.readSource(source) }
}

async function read(ctx: CliContext, input: ReadingFlags & { sources: string[] }): Promise<ListSource[]> {
  const { readSources } = await import('../../../core/firewall/ip/sources')
  return readSources(ctx, input.sources, toSourceOptions(ctx, input))
}

/** Adds the lists' warnings to the JSON as `notices`, so that scripts get what people see on stderr. */
async function addNoticesToJson<Data>(
  ctx: CliContext,
  lists: readonly ListSource[],
  result: Result<Data>,
): Promise<Result<Data & { notices: string[] }>> {
  const { listSourceWarnings } = await import('../../../core/firewall/ip/sources')
  return { ...result, data: { ...result.data, notices: lists.flatMap(listSourceWarnings).map(ctx.io.formatAdvice) } }
}

function formatExplanation(lines: LineOutcome[]): string {
  return lines
    .map(({ line, outcome, text, reason }) =>
      [line, outcome, escapeControls(text), escapeControls(reason ?? '')].join('\t'),
    )
    .join('\n')
}

export const parse = command({
  name: 'parse',
  summary: 'Print the networks in a list, each once, without signing in',
  examples: ['astra ip-rules parse drop.txt', 'astra ip-rules parse report.csv --column source --explain'],
  inputs: {
    source: required(text('<source>', 'A file, an https URL, or - for stdin')),
    type,
    ...reading,
    explain: toggle('--explain', 'Print the outcome of each line, and why'),
  },
  async run(ctx, input): Promise<Result> {
    const { listSourceWarnings, readSource, findSourceError } = await import('../../../core/firewall/ip/sources')
    const lines: LineOutcome[] = []
    const onLine = input.explain ? (outcome: LineOutcome): void => void lines.push(outcome) : undefined
    const list = await readSource(ctx, input.source, { ...toSourceOptions(ctx, input), onLine })
    const { format, duplicates, rejected } = list
    const networks = [...new Set(list.entries.map((entry) => entry.network.text))]
    const error = findSourceError(list, input.skipInvalid)
    const summary = `${plural(networks.length, 'network')}, read as ${format}; ${plural(duplicates, 'duplicate')}.`
    const notices = listSourceWarnings(list).map(ctx.io.formatAdvice)
    return {
      data: { format, networks, duplicates, rejected, notices, ...(input.explain && { lines }) },
      // Nothing is printed after an error, so that a pipeline that ignores the exit code cannot use a partial list.
      raw: input.explain ? formatExplanation(lines) : error ? '' : networks.join('\n'),
      diagnostics: error ? [] : [...asWarnings(notices), ...asInfo([ctx.io.isTerminal && summary])],
      error,
    }
  },
})

export const importList = actionCommand({
  name: 'import',
  summary: 'Add the addresses in lists that have no rule yet',
  details:
    'It reads plain lists, threat feeds, CSV, JSON, and the rules of web servers and firewalls. It removes no rules, except duplicates that an earlier run created when it retried a write.',
  examples: [
    'astra ip-rules import attackers.csv --site shop.example.com --expires 30d',
    'astra threats top --json | astra ip-rules import - --yes',
    'astra ip-rules import backup.json --use-columns --dry-run',
  ],
  inputs: { sources, ...severalSites, type, note, expires, ...reading, allowHeld, ...applying },
  async run(ctx, input, perform) {
    const expiresAt = input.expires === undefined ? undefined : parseExpiry(input.expires, ctx.now())
    const lists = await read(ctx, input)
    const sitesWereNamed = input.allSites || input.site.length > 0
    const allChoose = lists.every(({ entries }) => entries.every((entry) => entry.site !== undefined))
    const sites = sitesWereNamed || !allChoose ? await resolveSitesInput(ctx, input) : []
    const whole = { ...input, lists, sites, sitesWereNamed, expiresAt, listed: chooseListedSteps(ctx) }
    return addNoticesToJson(ctx, lists, await perform(importLists, whole))
  },
})

export const sync = actionCommand({
  name: 'sync',
  summary: "Make a tag's rules match lists",
  details:
    'A sync owns the rules of its type whose note starts with [TAG]. It adds first, then removes, and touches no other rule.',
  examples: [
    'astra ip-rules sync https://feeds.example.org/drop.txt --tag drop --all-sites --expires 7d --yes',
    'astra ip-rules sync office.txt --tag office --type trust --check',
  ],
  inputs: {
    sources,
    ...severalSites,
    tag: parsed('--tag <name>', 'The name that marks the rules of this sync', parseTag),
    allRules: toggle('--all-rules', 'Manage every rule of the type, in place of --tag'),
    type,
    note,
    expires: duration(
      '--expires <duration>',
      'Let rules expire after this long; a sync renews rules with less than half of it left',
    ),
    check: toggle('--check', 'Change nothing, and exit 1 if there is something to add or remove'),
    allowMassRemoval,
    ...reading,
    allowHeld,
    ...applying,
  },
  answers: ({ check }) => check,
  async run(ctx, input, perform) {
    const { tag = null, expires: lifetimeMs } = input
    if (input.allRules === (tag !== null))
      throw invalid(
        input.allRules ? '--tag cannot be used with --all-rules.' : 'A sync needs to know which rules it manages.',
        'Pass --tag NAME, or --all-rules to manage every rule of the type.',
      )
    const lists = await read(ctx, input)
    const sites = await resolveSitesInput(ctx, input)
    const result = await perform(syncLists, { ...input, lists, sites, tag, lifetimeMs, listed: chooseListedSteps(ctx) })
    const differs = result.data.add.length + result.data.remove.length > 0
    return addNoticesToJson(ctx, lists, input.check && differs ? { ...result, exit: EXIT.no } : result)
  },
})
