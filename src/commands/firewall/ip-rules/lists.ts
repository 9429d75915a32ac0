import type { RuleType } from '../../../api/vocabulary'
import { invalid } from '../../../base/errors'
import { plural, visible } from '../../../base/text'
import { command, writeCommand, type Result } from '../../../cli/command'
import { EXIT } from '../../../cli/exit-codes'
import type { CliContext } from '../../../cli/host'
import { duration, parsed, required, text, texts, toggle, type Values } from '../../../cli/input'
import { loadHoldCheck } from '../../../core/firewall/ip/held'
import type { LineOutcome, ListEntry, Rejected } from '../../../core/firewall/ip/parse-list'
import { planImport } from '../../../core/firewall/ip/plan'
import { parseExpiry } from '../../../core/firewall/ip/rules'
import type { SourceOptions } from '../../../core/firewall/ip/sources'
import { massRemovalOf, parseTag, planSync } from '../../../core/firewall/ip/sync'
import { line, muted, warning } from '../../../present/kit/document'
import { severalSites, sitesOf } from '../../targets'
import { changeOf, previewOf } from './change'
import { allowHeld, applying, expires, note, reading, type } from './flags'

type Reading = Values<typeof reading> & { type?: RuleType }

const sources = texts('<source...>', 'Files, https URLs, or - for stdin')

function optionsOf(ctx: CliContext, input: Reading): SourceOptions {
  const { inputFormat: format, column, useColumns, skipInvalid, type } = input
  return { format, column, useColumns, skipInvalid, type, readLocal: (source) => ctx.io.readSource(source) }
}

async function read(
  ctx: CliContext,
  input: Reading & { sources: string[] },
): Promise<{ names: string[]; entries: ListEntry[]; rejected: Rejected[]; warnings: string[] }> {
  const { noticesOf, readSources } = await import('../../../core/firewall/ip/sources')
  const lists = await readSources(ctx, input.sources, optionsOf(ctx, input))
  return {
    names: lists.map((list) => list.name),
    entries: lists.flatMap((list) => list.entries),
    rejected: lists.flatMap((list) => list.rejected),
    warnings: lists.flatMap(noticesOf),
  }
}

function explanation(lines: LineOutcome[]): string {
  return lines
    .map(({ line, outcome, text, reason }) => [line, outcome, visible(text), visible(reason ?? '')].join('\t'))
    .join('\n')
}

export const parse = command({
  name: 'parse',
  summary: 'Print the networks in a list, each once, without signing in',
  examples: ['astra ip-rules parse drop.txt', 'astra ip-rules parse report.csv --column source --explain'],
  inputs: {
    source: required(text('<source>', 'A file, an https URL, or - for stdin')),
    ...reading,
    explain: toggle('--explain', 'Print what became of each line, and why'),
  },
  async run(ctx, input): Promise<Result> {
    const { noticesOf, readSource, refusalOf } = await import('../../../core/firewall/ip/sources')
    const lines: LineOutcome[] = []
    const onLine = input.explain ? (outcome: LineOutcome): void => void lines.push(outcome) : undefined
    const list = await readSource(ctx, input.source, { ...optionsOf(ctx, input), onLine })
    const { format, duplicates, rejected } = list
    const networks = [...new Set(list.entries.map((entry) => entry.network.text))]
    const error = refusalOf(list, input.skipInvalid)
    const summary = `${plural(networks.length, 'network')}, read as ${format}; ${plural(duplicates, 'duplicate')}.`
    return {
      data: { format, networks, duplicates, rejected, ...(input.explain && { lines }) },
      text: [],
      // A pipeline that ignores our exit code must not go on with part of the list.
      raw: input.explain ? explanation(lines) : error ? '' : networks.join('\n'),
      notices: error ? [] : [...noticesOf(list).map(warning), ...(ctx.io.isTerminal ? [line(muted(summary))] : [])],
      error,
    }
  },
})

export const importList = writeCommand({
  name: 'import',
  summary: 'Add the addresses in lists that have no rule yet',
  details:
    'It reads plain lists, threat feeds, CSV, JSON, and nginx, Apache, ipset and iptables rules. It never removes a rule.',
  examples: [
    'astra ip-rules import attackers.csv --site shop.example.com --expires 30d',
    'astra threats top --json | astra ip-rules import - --yes',
    'astra ip-rules import backup.json --use-columns --dry-run',
  ],
  inputs: { sources, ...severalSites, type, note, expires, ...reading, allowHeld, ...applying },
  async plan(ctx, input) {
    const expiresAt = input.expires === undefined ? undefined : parseExpiry(input.expires, ctx.now())
    const check = await loadHoldCheck(ctx, input.allowHeld)
    const { names, entries, ...report } = await read(ctx, input)
    const isNamed = input.allSites || input.site.length > 0
    const allChoose = entries.every((entry) => entry.site !== undefined)
    const sites = isNamed || !allChoose ? await sitesOf(ctx, input) : []
    if (isNamed && entries.some((entry) => entry.site !== undefined))
      report.warnings.push('With --use-columns, a row that names a site goes to that site, whatever --site says.')
    const plan = await planImport(ctx, sites, entries, { type: input.type, note: input.note, expiresAt }, check)
    return changeOf(ctx, { plan, label: { command: 'import', sources: names }, flags: input, asks: true, ...report })
  },
})

export const sync = writeCommand({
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
      'Let rules expire after this long; each sync renews those past half of it',
    ),
    check: toggle('--check', 'Change nothing, and exit 1 if there is something to add or remove'),
    allowMassRemoval: toggle('--allow-mass-removal', 'Go on although more than half of the rules on a site would go'),
    ...reading,
    allowHeld,
    ...applying,
  },
  async plan(ctx, input) {
    const { tag = null, type, note, expires: lifetimeMs } = input
    if (input.allRules === (tag !== null))
      throw invalid(
        input.allRules ? '--tag cannot go with --all-rules.' : 'A sync has to know which rules are its own.',
        'Pass --tag NAME, or --all-rules to manage every rule of the type.',
      )
    const check = await loadHoldCheck(ctx, input.allowHeld)
    const { names, entries, ...report } = await read(ctx, input)
    const plan = await planSync(ctx, await sitesOf(ctx, input), entries, { type, tag, note, lifetimeMs }, check)
    if (plan.outside > 0) report.warnings.push(`Skipped ${plural(plan.outside, 'row')} for another type or site.`)
    if (report.rejected.length > 0 && plan.remove.length > 0)
      report.warnings.push('A skipped line counts as gone from the list, so its rule may be among those removed.')
    const spec = { plan, label: { command: 'sync' as const, sources: names, tag }, flags: input, asks: true, ...report }
    if (input.check) {
      const exit = plan.add.length + plan.remove.length > 0 ? EXIT.no : EXIT.ok
      return { ...previewOf(ctx, spec), notices: report.warnings.map(warning), exit }
    }
    const error = input.allowMassRemoval ? undefined : massRemovalOf(plan)
    if (error && ctx.api.client.options.dryRun) return { ...previewOf(ctx, spec), error }
    if (error) throw error
    return changeOf(ctx, spec)
  },
})
