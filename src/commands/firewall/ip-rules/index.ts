import { where } from '../../../api/listing'
import { listCommand } from '../../../cli/command'
import { toggle } from '../../../cli/input'
import { sitePath } from '../../../core/dashboard'
import { isExpired, tagOf } from '../../../core/firewall/ip/rules'
import { ipRuleColumns } from '../../../present/firewall/ip-rules'
import { site, siteOf } from '../../targets'
import { check } from './check'
import { add, remove, update } from './edit'
import { exportList } from './export'
import { onlyTag, onlyType } from './flags'
import { importList, parse, sync } from './lists'
import { history, undo } from './runs'

const list = listCommand({
  name: 'list',
  summary: 'List IP rules',
  examples: ['astra ip-rules list --site shop.example.com --type block', 'astra ip-rules list --tag drop --json'],
  inputs: { site, type: onlyType, tag: onlyTag, expired: toggle('--expired', 'Only rules that have expired') },
  noun: 'IP rules',
  columns: ipRuleColumns,
  web: async (ctx, input) => sitePath((await siteOf(ctx, input.site)).id, 'threats'),
  load: async (ctx, { site, type, tag, expired }) =>
    where(
      ctx.api.ipRules.list({ site: (await siteOf(ctx, site)).id, type }),
      (rule) => (!tag || tagOf(rule.note) === tag) && (!expired || isExpired(rule, ctx.now())),
    ),
})

export const commands = [list, add, update, remove, check, parse, importList, sync, exportList, history, undo]
