import { addBooster, deleteBoosters, disableBoosters, enableBoosters } from '../../actions/firewall/boosters'
import { listingOf } from '../../api/listing'
import { RULE_TYPES } from '../../api/vocabulary'
import { actionCommand, listCommand, type Command } from '../../cli/command'
import { choice, commaList, count, text, texts, withDefault } from '../../cli/input'
import { boostersOf, findBoosters } from '../../core/firewall/boosters'
import { boosterColumns, faultText } from '../../present/firewall/boosters'
import { firstOf, warning } from '../../present/kit/document'
import { site, siteOf } from '../targets'
import { noSync, sitePage } from './shared'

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

const add = actionCommand({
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
  run: async (ctx, input, perform) => perform(addBooster, { ...input, site: await siteOf(ctx, input.site) }),
})

function changeCommand(name: string, summary: string, action: typeof enableBoosters): Command {
  return actionCommand({
    name,
    summary,
    examples: [`astra boosters ${name} 'Block AQ' --site shop.example.com`],
    inputs: { named: texts('<booster...>', 'Ids or names, or - to read ids from stdin'), site, noSync },
    async run(ctx, input, perform) {
      const typed = await ctx.io.idsOf(input.named)
      const site = await siteOf(ctx, input.site)
      return perform(action, { ...input, site, boosters: await findBoosters(ctx, site, typed) })
    },
  })
}

export const commands = [
  list,
  add,
  changeCommand('enable', 'Turn boosters on, and repair those that the plugin skips', enableBoosters),
  changeCommand('disable', 'Turn boosters off', disableBoosters),
  changeCommand('delete', 'Delete boosters', deleteBoosters),
]
