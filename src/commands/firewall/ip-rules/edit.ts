import { addRules, removeRules, updateRules, type RuleSelection } from '../../../actions/firewall/ip-rules'
import { RULE_TYPES } from '../../../api/vocabulary'
import { advice, astra } from '../../../base/advice'
import { invalid } from '../../../base/errors'
import { actionCommand } from '../../../cli/command'
import type { CliContext } from '../../../cli/host'
import { choice, parsed, text, texts } from '../../../cli/input'
import { isEntry, parseEntries } from '../../../core/firewall/ip/entry'
import { parseExpiry } from '../../../core/firewall/ip/rules'
import { parseTag } from '../../../core/firewall/ip/sync'
import { severalSites, resolveSitesInput } from '../../targets'
import { allowHeld, applying, expires, chooseListedSteps, note, onlyTag, onlyType, type } from './flags'

const rules = texts('<rule...>', 'Addresses, networks or rule ids; - reads them from stdin')

/** Refuses a piped line with several addresses. Only a line's first word is used, so the others would be lost. */
function refuseSeveral([first = '', ...rest]: string[]): void {
  if (isEntry(first) && rest.some(isEntry))
    throw invalid(
      `The line of stdin that starts with ${first} holds more than one address.`,
      advice`Put one on each line. To do that for any list: ${astra('ip-rules parse', 'FILE')}`,
    )
}

async function readSelection(
  ctx: CliContext,
  input: { rules: string[]; site: string[]; allSites: boolean },
): Promise<RuleSelection> {
  const typed = await ctx.io.readIds(input.rules, refuseSeveral)
  const byId = !input.allSites && input.site.length === 0 && typed.every((text) => /^[\w-]+$/.test(text))
  return { typed, sites: byId ? undefined : await resolveSitesInput(ctx, input) }
}

export const add = actionCommand({
  name: 'add',
  summary: 'Block or trust addresses',
  examples: [
    'astra ip-rules add 203.0.113.7 198.51.100.0/24 --site shop.example.com --note scraper --expires 7d',
    'astra ip-rules add 192.0.2.10 --type trust --all-sites',
  ],
  inputs: {
    addresses: texts('<address...>', 'Addresses, networks or ranges (A-B); - reads them from stdin'),
    ...severalSites,
    type,
    tag: parsed('--tag <name>', 'Tag the rules, and add them even if a rule without this tag exists', parseTag),
    note,
    expires,
    allowHeld,
    ...applying,
  },
  async run(ctx, input, perform) {
    const networks = parseEntries(await ctx.io.readIds(input.addresses, refuseSeveral))
    const expiresAt = input.expires === undefined ? undefined : parseExpiry(input.expires, ctx.now())
    return perform(addRules, {
      ...input,
      networks,
      expiresAt,
      sites: await resolveSitesInput(ctx, input),
      listed: chooseListedSteps(ctx),
    })
  },
})

export const update = actionCommand({
  name: 'update',
  summary: 'Change the type, note or expiry of rules',
  examples: [
    'astra ip-rules update 203.0.113.7 --expires 30d',
    "astra ip-rules update 41 --type trust --note 'Our monitor'",
  ],
  inputs: {
    rules,
    ...severalSites,
    type: choice('--type <type>', 'The new type', RULE_TYPES),
    note: text('--note <text>', "The new note; '' removes it"),
    expires,
    allowHeld,
    ...applying,
  },
  async run(ctx, input, perform) {
    const fields = {
      type: input.type,
      note: input.note === '' ? null : input.note,
      expiresAt: input.expires === undefined ? undefined : parseExpiry(input.expires, ctx.now()),
    }
    return perform(updateRules, {
      ...input,
      ...(await readSelection(ctx, input)),
      fields,
      listed: chooseListedSteps(ctx),
    })
  },
})

export const remove = actionCommand({
  name: 'remove',
  summary: 'Remove rules',
  details: 'Only exact matches are removed. For an address that lies inside a blocked range, the range is named.',
  examples: [
    'astra ip-rules remove 203.0.113.7 --site shop.example.com --yes',
    'astra ip-rules list --expired | astra ip-rules remove - --yes',
  ],
  inputs: { rules, ...severalSites, type: onlyType, tag: onlyTag, ...applying },
  run: async (ctx, input, perform) =>
    perform(removeRules, { ...input, ...(await readSelection(ctx, input)), listed: chooseListedSteps(ctx) }),
})
