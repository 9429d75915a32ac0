import { listCommand } from '../../../cli/command'
import { sitePath } from '../../../core/dashboard'
import { ipRuleColumns } from '../../../present/ip-rules'
import { site, siteOf } from '../../targets'
import { choice } from '../../../cli/inputs'
import { RULE_TYPES } from '../../../api/vocabulary'

const list = listCommand({
  name: 'list',
  summary: 'List IP rules',
  examples: ['astra ip-rules list --site shop.example.com --type block'],
  inputs: { site, type: choice('--type <type>', 'Only rules of this type', RULE_TYPES) },
  noun: 'IP rules',
  columns: ipRuleColumns,
  web: async (ctx, input) => sitePath((await siteOf(ctx, input.site)).id, 'threats'),
  load: async (ctx, input) => ctx.api.ipRules.list({ site: (await siteOf(ctx, input.site)).id, type: input.type }),
})

export const commands = [list]
