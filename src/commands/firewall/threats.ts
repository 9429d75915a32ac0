import { resolve } from 'node:path'
import type { Threat } from '../../api/firewall/attacks'
import { createListing } from '../../api/listing'
import { BLOCKING_STATUSES } from '../../api/vocabulary'
import { advice, astra, option } from '../../base/advice'
import { AstraError, invalid } from '../../base/errors'
import { SECOND } from '../../base/time'
import { refuseTogether } from '../../base/validate'
import { listCommand, standaloneCommand, viewCommand } from '../../cli/command'
import { EXIT } from '../../cli/exit-codes'
import type { CliContext } from '../../cli/host'
import { choices, parsed, required, text, toggle } from '../../cli/input'
import { sitePath, SITES_PATH } from '../../core/dashboard'
import { explainReference, listThreats } from '../../core/firewall/attacks'
import { parseCountry } from '../../core/firewall/countries'
import { attackLine, threatColumns, threatDetail } from '../../present/firewall/attacks'
import { followInputs, printFeed, streamContext } from '../follow'
import { severalSites } from '../targets'
import { attackInputs, listAttacks, since, sitePage, trackSites } from './shared'
import { origins, top } from './threats-top'
import { findById } from '../../core/find'

function parseFile(value: string, name: string): string {
  if (value.trim() !== '' && value !== '-') return value
  throw invalid(`${name} needs the name of a file.`, 'Is a shell variable unset?')
}

const watch = standaloneCommand({
  name: 'watch',
  summary: 'Print attacks as they arrive, until Ctrl-C',
  details:
    'In a pipe it prints one JSON record a line, with the site and the decoded payload. It keeps retrying during an outage. With --cursor, the next run resumes where this run stopped.',
  examples: [
    'astra threats watch --site shop.example.com',
    'astra threats watch --all-sites --cursor threats.cursor --once',
  ],
  inputs: {
    ...severalSites,
    since: since('Where a first run starts', 'now'),
    cursor: parsed('--cursor <file>', 'Save the position in this file, and resume from it', parseFile),
    once: toggle('--once', 'Catch up, and exit'),
    ...followInputs('30s'),
  },
  async run(run, { interval, limit, once, ...input }) {
    refuseTogether({ '--interval': interval, '--once': once })
    const [ctx, { createThreatPoller, withBookmark }] = await Promise.all([
      streamContext(run),
      import('../../core/firewall/threat-watch'),
    ])
    if (once && input.cursor === undefined && input.since === undefined)
      ctx.io.queueWarning(
        'With neither --cursor nor --since, --once starts at this moment and has nothing to catch up on.',
      )
    const path = input.cursor && resolve(ctx.cwd, input.cursor)
    const sitesNow = await trackSites(ctx, input)
    await withBookmark(ctx, { path, start: input.since ?? ctx.now() }, async (bookmark) => {
      // Only a terminal gets this notice. A cron job passes --since on every run, and cron would mail the notice each time.
      if (bookmark.isResumed && input.since !== undefined && ctx.io.host.stderr.isTTY)
        ctx.io.notice(`Resuming from ${input.cursor}, so --since does not apply.`)
      await printFeed(run, createThreatPoller(ctx, sitesNow, bookmark), {
        noun: 'attacks',
        interval: interval ?? 30 * SECOND,
        limit,
        once,
        show: (attack) => ({ data: attack, raw: attackLine(attack) }),
      })
    })
    return EXIT.ok
  },
})

function parseReference(value: string, name: string): string {
  if (value.trim() !== '') return value.trim()
  throw invalid(`${name} is empty.`, 'Give the reference that the block page shows.')
}

const list = listCommand({
  name: 'list',
  summary: 'List attacks, with their payloads decoded',
  details: 'With --ref it looks at every site and every date, unless --site or --since narrows that.',
  examples: ['astra threats list --ip 203.0.113.45', 'astra threats list --ref 5f3a9c21'],
  inputs: {
    ...attackInputs,
    ref: parsed('--ref <reference>', 'The reference that the block page shows', parseReference),
    country: parsed('--country <country>', 'Only from this country, by its name or code', (value) =>
      parseCountry(value),
    ),
    path: text('--path <part>', "Only where the URL's path contains this"),
    userAgent: text('--user-agent <part>', 'Only where the user agent contains this'),
    status: choices('--status <statuses>', 'What the firewall did', BLOCKING_STATUSES),
  },
  noun: 'threats',
  columns: threatColumns,
  web: sitePage('threats'),
  async load(ctx, { ref, status, country, path, userAgent, ...input }) {
    const explained = ref && (await explainReference(ctx, ref))
    if (explained) {
      ctx.io.notice(explained.message, ...explained.hint)
      return createListing<Threat>([])
    }
    const everywhere = { allSites: input.allSites || input.site.length === 0, since: input.since ?? -Infinity }
    return listAttacks(
      ctx,
      ref ? { ...input, ...everywhere } : input,
      (filter) => listThreats(ctx, { ...filter, ref, status, country, path, userAgent }),
      (threat) => threat.createdAt,
    )
  },
})

async function findThreat(ctx: CliContext, typed: string): Promise<Threat> {
  const id = await ctx.io.readId(typed)
  const explained = await explainReference(ctx, id)
  if (explained) throw new AstraError('not_found', explained.message, { hint: explained.hint })
  const hint = advice`See ${astra('threats list')}. For a block page's reference, add ${option('ref')} to it.`
  return findById({ noun: 'threat', view: ctx.api.threats.view }, id, hint)
}

const view = viewCommand({
  name: 'view',
  summary: 'Show an attack',
  details: "The raw request may hold a visitor's password, so only --show-secrets prints it.",
  examples: ['astra threats view 160'],
  inputs: { id: required(text('<threat>', "The threat's id")) },
  async web(ctx, { id }) {
    const threat = await findThreat(ctx, id)
    return threat.site ? sitePath(threat.site.id, 'threats') : SITES_PATH
  },
  async load(ctx, { id }) {
    const threat = await findThreat(ctx, id)
    return { data: threat, text: (format) => threatDetail(threat, format, ctx.showSecrets) }
  },
})

export const commands = [list, view, watch, top, origins]
