import { listingOf } from '../../api/listing'
import type { Booster } from '../../api/resources/boosters'
import type { Site } from '../../api/resources/sites'
import { RULE_TYPES } from '../../api/vocabulary'
import { changeReport, runWithProgress } from '../../cli/bulk'
import { listCommand, writeCommand, type Command } from '../../cli/command'
import type { CliContext } from '../../cli/host'
import { choice, commaList, count, text, texts, withDefault } from '../../cli/inputs'
import { describeRule } from '../../core/firewall/booster-logic'
import {
  addBooster,
  boosterName,
  boostersOf,
  deleteBooster,
  doesTheSame,
  draftBooster,
  findBoosters,
  idleWarning,
  ruleFrom,
  switchBooster,
} from '../../core/firewall/boosters'
import { loadHoldCheck } from '../../core/ip/held'
import { siteName } from '../../core/names'
import { plural } from '../../core/text'
import { boosterColumns } from '../../present/boosters'
import { firstOf, indented, muted, success, warning } from '../../present/document'
import { site, siteOf } from '../targets'
import { noSync, pushNotices, sitePage } from './shared'

const list = listCommand({
  name: 'list',
  summary: "List a site's boosters, in the order that they are tried",
  examples: ['astra boosters list --site shop.example.com'],
  inputs: { site },
  noun: 'boosters',
  columns: boosterColumns,
  web: sitePage('boosters'),
  load: async (ctx, input) => listingOf(await boostersOf(ctx, await siteOf(ctx, input.site))),
})

const add = writeCommand({
  name: 'add',
  summary: 'Block or trust requests by country, address, path, method or user agent',
  details: 'A request must match every kind of condition that is given, and any one value of each.',
  examples: [
    "astra boosters add --country Antarctica,'Bouvet Island'",
    'astra boosters add --path /xmlrpc.php --method POST',
    'astra boosters add --action trust --ip 192.0.2.80 --path /pay/notify --name Payments',
  ],
  inputs: {
    site,
    countries: commaList('--country <countries>', 'Two-letter codes or English names'),
    addresses: commaList('--ip <addresses>', 'Single addresses'),
    paths: texts('--path <path>', 'An exact path; may be repeated'),
    methods: commaList('--method <methods>', 'HTTP methods'),
    userAgents: texts('--user-agent <text>', 'A part of the user agent; may be repeated'),
    action: withDefault(choice('--action <action>', 'What to do with a match', RULE_TYPES), 'block'),
    name: text('--name <name>', 'The name (default: what it does)'),
    priority: count('--priority <n>', 'The lowest is tried first (default: after the others)', 0, 1_000_000),
    allowHeld: commaList('--allow-held <addresses>', 'Block these although they are held back'),
    noSync,
  },
  async plan(ctx, input) {
    const rule = ruleFrom(input, input.action, await loadHoldCheck(ctx, input.allowHeld))
    const target = await siteOf(ctx, input.site)
    const others = await boostersOf(ctx, target)
    const fields = draftBooster(others, { ...input, rule })
    const twin = others.find((other) => doesTheSame(other, fields))
    if (twin?.status)
      return { data: twin, text: [`${siteName(target)} already has this booster: ${boosterName(twin)}`] }
    const effect = `${fields.action} requests to ${siteName(target)} whose ${describeRule(rule)}`
    const idle = idleWarning(target, fields.action)
    const notices = idle ? [warning(idle)] : []
    return {
      route: twin ? 'boosters.update' : 'boosters.create',
      preview: { data: fields, text: [`This would ${effect}.`], notices },
      async apply() {
        const booster = await (twin ? switchBooster(ctx, twin, true) : addBooster(ctx, target, fields))
        return {
          data: booster,
          text: [success(`Booster ${booster.id} is ${twin ? 'on again' : 'added'}, to ${effect}.`)],
          notices: [...notices, ...(await pushNotices(ctx, [target], input.noSync))],
        }
      },
    }
  },
})

/** `enable`, `disable` and `delete`. */
function changeCommand(spec: {
  name: string
  summary: string
  /** What a booster is afterwards. */
  result: string
  isDone: (booster: Booster) => boolean
  change: (ctx: CliContext, target: Site, booster: Booster) => Promise<Booster>
}): Command {
  const deletes = spec.name === 'delete'
  return writeCommand({
    name: spec.name,
    summary: spec.summary,
    examples: [`astra boosters ${spec.name} 'Block AQ' --site shop.example.com`],
    inputs: { named: texts('<booster...>', 'Ids or names, or - to read ids from stdin'), site, noSync },
    async plan(ctx, input) {
      const typed = await ctx.io.idsOf(input.named)
      const target = await siteOf(ctx, input.site)
      const all = await findBoosters(ctx, target, typed)
      const [toChange, unchanged] = [all.filter((booster) => !spec.isDone(booster)), all.filter(spec.isDone)]
      const already = firstOf(unchanged, (booster) => `${boosterName(booster)} is already ${spec.result}.`)
      const data = { changed: toChange, unchanged, failed: [] }
      if (toChange.length === 0) return { data, text: already }
      const what = `${plural(toChange.length, 'booster')} of ${siteName(target)}`
      return {
        route: deletes ? 'boosters.delete' : 'boosters.update',
        question: deletes ? `Delete ${what}?` : undefined,
        preview: {
          data,
          text: [
            `This would ${spec.name} ${what}:`,
            ...firstOf(toChange, (row) =>
              indented(boosterName(row), muted(`  ${describeRule(row.jsonLogicFormat.rule)}`)),
            ),
          ],
        },
        async apply() {
          const outcome = await runWithProgress(ctx, 'Changing', toChange, (row) => spec.change(ctx, target, row))
          const changed = outcome.done.map(({ result }) => result)
          return {
            text: [...firstOf(changed, (row) => success(`${boosterName(row)} is ${spec.result}.`)), ...already],
            notices: await pushNotices(ctx, [target], input.noSync || changed.length === 0),
            ...changeReport(outcome, unchanged, ({ id, name }) => ({ id, name }), boosterName),
          }
        },
      }
    },
  })
}

function switchCommand(name: string, result: 'on' | 'off'): Command {
  return changeCommand({
    name,
    summary: `Turn boosters ${result}`,
    result,
    isDone: (booster) => booster.status === (result === 'on'),
    change: (ctx, _, booster) => switchBooster(ctx, booster, result === 'on'),
  })
}

const remove = changeCommand({
  name: 'delete',
  summary: 'Delete boosters',
  result: 'deleted',
  isDone: () => false,
  change: (ctx, target, booster) => deleteBooster(ctx, target, booster).then(() => booster),
})

export const commands = [list, add, switchCommand('enable', 'on'), switchCommand('disable', 'off'), remove]
