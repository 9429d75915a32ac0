import { where } from '../../../api/listing'
import { listCommand } from '../../../cli/command'
import { toggle } from '../../../cli/input'
import { isExpired, tagOf } from '../../../core/firewall/ip/rules'
import { ipRuleColumns } from '../../../present/firewall/ip-rules'
import { fleetOf, severalSites } from '../../targets'
import { listOn } from '../fleet'
import { sitePage } from '../shared'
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
  inputs: {
    ...severalSites,
    type: onlyType,
    tag: onlyTag,
    expired: toggle('--expired', 'Only rules that have expired'),
  },
  noun: 'IP rules',
  columns: ipRuleColumns,
  web: sitePage('threats'),
  load: async (ctx, { type, tag, expired, ...input }) =>
    listOn(ctx, await fleetOf(ctx, input), ({ id }) =>
      where(
        ctx.api.ipRules.list({ site: id, type }),
        (rule) => (!tag || tagOf(rule.note) === tag) && (!expired || isExpired(rule, ctx.now())),
      ),
    ),
})

export const commands = [list, add, update, remove, check, parse, importList, sync, exportList, history, undo]
