import type { Threat } from '../../api/firewall/threats'
import { listingOf } from '../../api/listing'
import { BLOCKING_STATUSES } from '../../api/vocabulary'
import { advice, astra, option } from '../../base/advice'
import { AstraError, invalid, orMissing } from '../../base/errors'
import { DAY, parseDuration } from '../../base/time'
import { listCommand, viewCommand } from '../../cli/command'
import type { CliContext } from '../../cli/host'
import { choices, parsed, required, text } from '../../cli/input'
import { sitePath, SITES_PATH } from '../../core/dashboard'
import { noSuchId } from '../../core/find'
import { threatsOf } from '../../core/firewall/attacks'
import { parseCountry } from '../../core/firewall/countries'
import { explainReference } from '../../core/firewall/references'
import { attackerColumns, originColumns, threatColumns, threatDetail } from '../../present/firewall/attacks'
import { site, siteOf } from '../targets'
import { attackFilter, attackInputs, sitePage } from './shared'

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
    path: text('--path <part>', "Only where the URL's path holds this"),
    userAgent: text('--user-agent <part>', 'Only where the user agent holds this'),
    status: choices('--status <statuses>', 'What the firewall did', BLOCKING_STATUSES),
  },
  noun: 'threats',
  columns: threatColumns,
  web: sitePage('threats'),
  async load(ctx, { ref, status, country, path, userAgent, ...input }) {
    const explained = ref && (await explainReference(ctx, ref))
    if (explained) {
      ctx.io.notice(explained.message, ...explained.hint)
      return listingOf<Threat>([])
    }
    const everywhere = { allSites: input.allSites || input.site === undefined, since: input.since ?? Infinity }
    return threatsOf(ctx, {
      ...(await attackFilter(ctx, ref ? { ...input, ...everywhere } : input)),
      ref,
      status,
      country,
      path,
      userAgent,
    })
  },
})

async function threatOf(ctx: CliContext, typed: string): Promise<Threat> {
  const id = await ctx.io.idOf(typed)
  const explained = await explainReference(ctx, id)
  if (explained) throw new AstraError('not_found', explained.message, { hint: explained.hint })
  const threat = await orMissing(ctx.api.threats.view(id))
  if (threat) return threat
  throw noSuchId(
    'threat',
    id,
    advice`See ${astra('threats list')}. For a block page's reference, add ${option('ref')} to it.`,
  )
}

const view = viewCommand({
  name: 'view',
  summary: 'Show an attack',
  details: "The raw request may hold a visitor's password, so only --show-secrets prints it.",
  examples: ['astra threats view 160'],
  inputs: { id: required(text('<threat>', "The threat's id")) },
  async web(ctx, { id }) {
    const threat = await threatOf(ctx, id)
    return threat.site ? sitePath(threat.site.id, 'threats') : SITES_PATH
  },
  async load(ctx, { id }) {
    const threat = await threatOf(ctx, id)
    return { data: threat, text: (format) => threatDetail(threat, format, ctx.showSecrets) }
  },
})

function parseDays(value: string, name: string): number {
  const days = parseDuration(value, name) / DAY
  if (Number.isInteger(days)) return days
  throw invalid(`${name} cannot be "${value}": the server counts these by the day.`, 'Give whole days, such as 1d.')
}

const period = { site, days: parsed('--since <days>', 'How far back to count (default: 7d)', parseDays) }

const top = listCommand({
  name: 'top',
  summary: 'List the addresses that attack most',
  examples: ['astra threats top --since 30d', 'astra threats top --json | astra ip-rules import - --yes'],
  inputs: period,
  noun: 'attackers',
  columns: attackerColumns,
  web: sitePage('dashboard'),
  load: async (ctx, { site, days = 7 }) =>
    listingOf(await ctx.api.threats.topAttackers((await siteOf(ctx, site)).id, days)),
})

const origins = listCommand({
  name: 'origins',
  summary: 'List the countries that attacks come from',
  examples: ['astra threats origins --site shop.example.com'],
  inputs: period,
  noun: 'countries',
  columns: originColumns,
  web: sitePage('dashboard'),
  load: async (ctx, { site, days = 7 }) => listingOf(await ctx.api.threats.origins((await siteOf(ctx, site)).id, days)),
})

export const commands = [list, view, top, origins]
