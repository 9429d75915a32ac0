import { listingOf } from '../../api/listing'
import type { Site } from '../../api/resources/sites'
import { RULE_TYPES } from '../../api/vocabulary'
import { changeReport, runWithProgress } from '../../cli/bulk'
import { listCommand, writeCommand, type Command } from '../../cli/command'
import type { CliContext } from '../../cli/host'
import { choice, commaList, count, text, texts, withDefault } from '../../cli/inputs'
import { describeRule } from '../../core/firewall/booster-logic'
import type { CheckedBooster } from '../../core/firewall/booster-match'
import { enableCautions, planAdd, switchBooster, type Cautions } from '../../core/firewall/booster-plan'
import { boosterName, boostersOf, deleteBooster, findBoosters, isWorking, ruleFrom } from '../../core/firewall/boosters'
import { loadHoldCheck } from '../../core/ip/held'
import { siteName } from '../../core/names'
import { plural } from '../../core/text'
import { ADD_WORDS, boosterColumns, faultText } from '../../present/boosters'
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
  async load(ctx, input) {
    const boosters = await boostersOf(ctx, await siteOf(ctx, input.site))
    const faulty = boosters.filter(({ fault, status }) => fault !== null && status !== false)
    if (faulty.length > 0 && !ctx.isJson)
      ctx.io.notice(...firstOf(faulty, (booster) => warning(`Booster ${booster.id}: ${faultText(booster)}`)))
    return listingOf(boosters)
  },
})

const add = writeCommand({
  name: 'add',
  summary: 'Block or trust requests by country, address, path, method or user agent',
  details:
    'A request must match every kind of condition that is given, and any one value of each. A booster that matches ordinary visitors needs consent. Adding one that the plugin skips repairs it.',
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
    const plan = await planAdd(ctx, target, { ...input, rule })
    if (plan.change === 'none')
      return {
        data: plan.booster,
        text: [`${siteName(target)} already has this booster: ${boosterName(plan.booster)}`],
      }
    const { verb, done } = ADD_WORDS[plan.change]
    const effect = `${input.action} requests to ${siteName(target)} whose ${describeRule(rule)}`
    const how = plan.change === 'add' ? '' : `${verb.toLowerCase()} "${plan.fields.name}", to `
    const notices = plan.warnings.map(warning)
    return {
      route: plan.change === 'add' ? 'boosters.create' : 'boosters.update',
      question: plan.dangers.length > 0 ? `${verb} it anyway?` : undefined,
      preview: { data: plan.fields, text: [`This would ${how}${effect}.`, ...plan.dangers.map(warning)], notices },
      async apply() {
        const booster = await plan.apply()
        return {
          data: booster,
          text: [success(`Booster ${booster.id} is ${done}, to ${effect}.`)],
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
  isDone: (booster: CheckedBooster) => boolean
  cautions?: (ctx: CliContext, target: Site, boosters: CheckedBooster[]) => Promise<Cautions>
  change: (ctx: CliContext, target: Site, booster: CheckedBooster) => Promise<CheckedBooster>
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
      const { dangers = [], warnings = [] } = (await spec.cautions?.(ctx, target, toChange)) ?? {}
      const notices = warnings.map(warning)
      return {
        route: deletes ? 'boosters.delete' : 'boosters.update',
        question: deletes ? `Delete ${what}?` : dangers.length > 0 ? `Turn on ${what} anyway?` : undefined,
        preview: {
          data,
          text: [
            `This would ${spec.name} ${what}:`,
            ...firstOf(toChange, (row) =>
              indented(boosterName(row), muted(`  ${describeRule(row.jsonLogicFormat.rule)}`)),
            ),
            ...dangers.map(warning),
          ],
          notices,
        },
        async apply() {
          const outcome = await runWithProgress(ctx, 'Changing', toChange, (row) => spec.change(ctx, target, row))
          const changed = outcome.done.map(({ result }) => result)
          return {
            text: [...firstOf(changed, (row) => success(`${boosterName(row)} is ${spec.result}.`)), ...already],
            notices: [...notices, ...(await pushNotices(ctx, [target], input.noSync || changed.length === 0))],
            ...changeReport(outcome, unchanged, ({ id, name }) => ({ id, name }), boosterName),
          }
        },
      }
    },
  })
}

const enable = changeCommand({
  name: 'enable',
  summary: 'Turn boosters on, and repair those that the plugin skips',
  result: 'on',
  isDone: isWorking,
  cautions: enableCautions,
  change: (ctx, _, booster) => switchBooster(ctx, booster, true),
})

const disable = changeCommand({
  name: 'disable',
  summary: 'Turn boosters off',
  result: 'off',
  isDone: (booster) => booster.status === false,
  change: (ctx, _, booster) => switchBooster(ctx, booster, false),
})

const remove = changeCommand({
  name: 'delete',
  summary: 'Delete boosters',
  result: 'deleted',
  isDone: (booster) => booster.deletedAt !== null,
  change: (ctx, target, booster) => deleteBooster(ctx, target, booster).then(() => booster),
})

export const commands = [list, add, enable, disable, remove]
