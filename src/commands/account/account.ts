import { setAlerts, updateAccount, verifyAccount } from '../../actions/account/account'
import { actionCommand, detailResult, tableResult, viewCommand } from '../../cli/command'
import { choices, parsed } from '../../cli/input'
import { ALERT_TYPES, loadAlertSettings, parseName, parseTimeZone } from '../../core/account/profile'
import { accountDetail, alertColumns } from '../../present/account/account'

const view = viewCommand({
  name: 'view',
  summary: 'Show your name, time zone and roles',
  examples: ['astra account view'],
  web: () => '/my-account/information',
  load: async ({ api }) => detailResult(await api.users.me(), accountDetail),
})

const update = actionCommand({
  name: 'update',
  summary: 'Change your name or time zone',
  examples: ['astra account update --timezone Europe/Berlin'],
  inputs: {
    firstName: parsed('--first-name <name>', 'Your first name', parseName),
    lastName: parsed('--last-name <name>', 'Your last name', parseName),
    timezone: parsed('--timezone <zone>', 'A time zone, such as Europe/Berlin', parseTimeZone),
  },
  run: (_, input, perform) => perform(updateAccount, input),
})

const verify = actionCommand({
  name: 'verify',
  summary: 'Ask the service to verify your account',
  details: 'If you must first click a link in an email, this exits 6 and says so.',
  examples: ['astra account verify'],
  run: (_, input, perform) => perform(verifyAccount, input),
})

const alerts = actionCommand({
  name: 'alerts',
  summary: 'Show which alerts you get, or turn some on or off',
  examples: ['astra account alerts', 'astra account alerts --on vuln,vuln.comment --off updates'],
  inputs: {
    on: choices('--on <types>', 'Turn these on', ALERT_TYPES),
    off: choices('--off <types>', 'Turn these off', ALERT_TYPES),
  },
  async run(ctx, { on = [], off = [] }, perform) {
    if (on.length + off.length > 0) return perform(setAlerts, { on, off })
    const rows = await loadAlertSettings(ctx)
    return tableResult(rows, rows, alertColumns)
  },
})

export const commands = [view, update, verify, alerts]
