import { listCommand } from '../../cli/command'
import { SITES_PATH } from '../../core/dashboard'
import { wafRuleColumns } from '../../present/firewall/attacks'

const list = listCommand({
  name: 'list',
  summary: "List the firewall's own rules, which every site shares",
  examples: ['astra waf-rules list'],
  noun: 'rules',
  columns: wafRuleColumns,
  web: () => SITES_PATH,
  load: (ctx) => ctx.api.wafRules.list(),
})

export const commands = [list]
