import { listCommand } from '../../cli/command'
import { text } from '../../cli/input'
import { planColumns } from '../../present/account/billing'

const list = listCommand({
  name: 'list',
  summary: 'List the plans on offer',
  examples: ['astra plans list --product waf'],
  inputs: { product: text('--product <product>', 'Only the plans of this product') },
  noun: 'plans',
  columns: planColumns,
  web: () => '/checkout',
  load: ({ api }, { product }) => api.billing.listPlans(product),
})

export const commands = [list]
