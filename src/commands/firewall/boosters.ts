import { addBooster, editBooster } from '../../actions/firewall/boosters'
import { deleteBoosters, disableBoosters, enableBoosters } from '../../actions/firewall/boosters-bulk'
import { Skip } from '../../actions/firewall/fleet'
import { createListing } from '../../api/listing'
import { RULE_TYPES } from '../../api/vocabulary'
import { invalid } from '../../base/errors'
import { actionCommand, listCommand, type Command } from '../../cli/command'
import { choice, choices, commaList, count, required, text, texts, toggle, withDefault } from '../../cli/input'
import { CONDITION_KINDS } from '../../core/firewall/booster-edit'
import { loadBoosters, findBoosters } from '../../core/firewall/boosters'
import { siteName } from '../../core/names'
import { boosterColumns, faultText } from '../../present/firewall/boosters'
import { showFirst, warning } from '../../present/kit/document'
import { resolveFleetInput, severalSites } from '../targets'
import { listOn, performOn } from './fleet'
import { noSync, sitePage } from './shared'

const list = listCommand({
  name: 'list',
  summary: "List a site's boosters, in the order that they are tried",
  examples: ['astra boosters list --site shop.example.com'],
  inputs: severalSites,
  noun: 'boosters',
  columns: boosterColumns,
  web: sitePage('boosters'),
  async load(ctx, input) {
    const fleet = await resolveFleetInput(ctx, input)
    return listOn(ctx, fleet, async (site) => {
      const boosters = await loadBoosters(ctx, site)
      const faulty = boosters.filter(({ fault, status }) => fault !== null && status !== false)
      const of = fleet.only ? '' : ` of ${siteName(site)}`
      if (faulty.length > 0 && !ctx.isJson)
        ctx.io.notice(...showFirst(faulty, (booster) => warning(`Booster ${booster.id}${of}: ${faultText(booster)}`)))
      return createListing(boosters)
    })
  },
})

const conditions = {
  countries: commaList('--country <countries>', 'Two-letter codes or English names'),
  addresses: commaList('--ip <addresses>', 'Single addresses'),
  paths: texts('--path <path>', 'An exact path, with no wildcards; may be repeated'),
  methods: commaList('--method <methods>', 'HTTP methods'),
  userAgents: texts('--user-agent <text>', 'A part of the user agent; may be repeated'),
}
const action = choice('--action <action>', 'What to do with a match', RULE_TYPES)
const allowHeld = commaList('--allow-held <addresses>', 'Block these addresses even if they are held back')

const add = actionCommand({
  name: 'add',
  summary: 'Block or trust requests by country, address, path, method or user agent',
  details:
    'A request must match every kind of condition that is given, and any one value of each. A booster that matches ordinary visitors needs consent. Adding a booster that the plugin skips repairs it.',
  examples: [
    "astra boosters add --country Antarctica,'Bouvet Island'",
    'astra boosters add --path /xmlrpc.php --method POST',
    'astra boosters add --action trust --ip 192.0.2.80 --path /pay/notify --name Payments',
  ],
  inputs: {
    ...severalSites,
    ...conditions,
    action: withDefault(action, 'block'),
    name: text('--name <name>', 'The name (default: what it does)'),
    priority: count('--priority <n>', 'The lowest is tried first (default: after the others)', 0, 1_000_000),
    allowHeld,
    noSync,
  },
  run: async (ctx, input, perform) =>
    performOn(perform, addBooster, {
      fleet: await resolveFleetInput(ctx, input),
      noSync: input.noSync,
      inputFor: (site) => ({ ...input, site }),
    }),
})

const NO_SUCH_BOOSTER = new Skip('There is no such booster.')

const update = actionCommand({
  name: 'update',
  summary: 'Change a booster in place',
  details:
    'The given values replace the condition of the same kind, unless you pass --add or --remove. Every other condition stays. A booster that would match ordinary visitors needs consent.',
  examples: [
    "astra boosters update 'Block AQ' --add --country BV --site shop.example.com",
    "astra boosters update 'Block AQ' --name Embargo --country AQ,BV,HM --all-sites",
  ],
  inputs: {
    named: required(text('<booster>', 'Id or name of the booster')),
    ...severalSites,
    ...conditions,
    add: toggle('--add', 'Add the given values to the booster'),
    remove: toggle('--remove', 'Remove the given values from the booster'),
    without: choices('--without <kinds>', 'Drop these kinds of condition', CONDITION_KINDS),
    action,
    name: text('--name <name>', 'A new name'),
    priority: count('--priority <n>', 'The lowest is tried first', 0, 1_000_000),
    allowHeld,
    noSync,
  },
  async run(ctx, input, perform) {
    if (input.add && input.remove)
      throw invalid('--add cannot be used with --remove.', 'Run the command once for each.')
    const values = [input.countries, input.addresses, input.paths, input.methods, input.userAgents].flat()
    if ((input.add || input.remove) && values.length === 0)
      throw invalid(
        `${input.add ? '--add' : '--remove'} needs a condition's values.`,
        'Pass one such as --country, or leave it out.',
      )
    const how = input.add ? 'add' : input.remove ? 'remove' : 'replace'
    const typed = await ctx.io.readId(input.named)
    const fleet = await resolveFleetInput(ctx, input)
    const boostersOn = await findBoosters(ctx, fleet, [typed], !fleet.byPattern)
    return performOn(perform, editBooster, {
      fleet,
      noSync: input.noSync,
      async inputFor(site) {
        const [booster] = await boostersOn(site)
        return booster ? ({ ...input, how, site, booster } as const) : NO_SUCH_BOOSTER
      },
    })
  },
})

function changeCommand(name: string, summary: string, change: typeof enableBoosters): Command {
  return actionCommand({
    name,
    summary,
    examples: [`astra boosters ${name} 'Block AQ' --site shop.example.com`],
    inputs: { named: texts('<booster...>', 'Ids or names, or - to read ids from stdin'), ...severalSites, noSync },
    async run(ctx, input, perform) {
      const typed = await ctx.io.readIds(input.named)
      const fleet = await resolveFleetInput(ctx, input)
      // A site that lacks the booster can be skipped when disabling or deleting, but not when enabling.
      const boostersOn = await findBoosters(ctx, fleet, typed, change === enableBoosters && !fleet.byPattern)
      return performOn(perform, change, {
        fleet,
        noSync: input.noSync,
        async inputFor(site) {
          const boosters = await boostersOn(site)
          return boosters.length > 0 ? { ...input, site, boosters } : NO_SUCH_BOOSTER
        },
      })
    },
  })
}

export const commands = [
  list,
  add,
  update,
  changeCommand('enable', 'Turn boosters on, and repair those that the plugin skips', enableBoosters),
  changeCommand('disable', 'Turn boosters off', disableBoosters),
  changeCommand('delete', 'Delete boosters', deleteBoosters),
]
