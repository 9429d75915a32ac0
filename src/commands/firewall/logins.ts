import { listCommand } from '../../cli/command'
import { choices } from '../../cli/input'
import { LOGIN_RESULTS, loginsOf } from '../../core/firewall/attacks'
import { loginColumns } from '../../present/firewall/attacks'
import { attackInputs, listAttacks, sitePage } from './shared'

const list = listCommand({
  name: 'list',
  summary: 'List attempts to sign in to a site',
  details: 'To change how many failures lead to a block, see astra sites settings.',
  examples: ['astra logins list --result failed,blocked', 'astra logins list --ip 203.0.113.45 --all-sites'],
  inputs: { ...attackInputs, result: choices('--result <results>', 'How the attempt ended', LOGIN_RESULTS) },
  noun: 'logins',
  columns: loginColumns,
  web: sitePage('login-protection'),
  load: (ctx, { result, ...input }) =>
    listAttacks(
      ctx,
      input,
      (filter) => loginsOf(ctx, { ...filter, result }),
      (login) => login.loggedAt,
    ),
})

export const commands = [list]
