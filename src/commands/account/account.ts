import { invalid } from '../../base/errors'
import { failedRows, failuresOf, runWithProgress } from '../../cli/bulk'
import { tableResult, viewCommand, writeCommand } from '../../cli/command'
import { choices, parsed } from '../../cli/input'
import { ALERT_TYPES, alertSettings, setAlert } from '../../core/account/alerts'
import { differences, parseName, parseTimeZone, updateAccount, verifyAccount } from '../../core/account/profile'
import { accountDetail, alertColumns } from '../../present/account/account'
import { fields, success } from '../../present/kit/document'

const view = viewCommand({
  name: 'view',
  summary: 'Show your name, time zone and roles',
  examples: ['astra account view'],
  web: () => '/my-account/information',
  async load({ api }) {
    const user = await api.users.me()
    return { data: user, text: (format) => accountDetail(user, format) }
  },
})

const update = writeCommand({
  name: 'update',
  summary: 'Change your name or time zone',
  examples: ['astra account update --timezone Europe/Berlin'],
  inputs: {
    firstName: parsed('--first-name <name>', 'Your first name', parseName),
    lastName: parsed('--last-name <name>', 'Your last name', parseName),
    timezone: parsed('--timezone <zone>', 'A time zone, such as Europe/Berlin', parseTimeZone),
  },
  async plan(ctx, input) {
    if (Object.values(input).every((value) => value === undefined))
      throw invalid('There is nothing to change.', 'Pass --first-name, --last-name or --timezone.')
    const user = await ctx.api.users.me()
    const changes = differences(user, input)
    if (Object.keys(changes).length === 0) return { data: user, text: ['The account is like that already.'] }
    const changed = fields(
      ['First name', changes.firstName],
      ['Last name', changes.lastName],
      ['Time zone', changes.timezone],
    )
    return {
      route: 'users.update',
      preview: { data: { ...user, ...changes }, text: ['The account would have:', changed] },
      apply: async () => ({
        data: await updateAccount(ctx, user, changes),
        text: [success('Updated the account.'), changed],
      }),
    }
  },
})

const verify = writeCommand({
  name: 'verify',
  summary: 'Ask the service to verify your account',
  details: 'If the service wants a click in an email first, this exits 6 and says so.',
  examples: ['astra account verify'],
  async plan(ctx) {
    const user = await ctx.api.users.me()
    if (user.isVerified) return { data: user, text: ['The account is verified already.'] }
    return {
      route: 'users.verify',
      preview: { data: user, text: ['The service would be asked to verify the account.'] },
      apply: async () => ({ data: await verifyAccount(ctx, user), text: [success('The account is verified.')] }),
    }
  },
})

const alerts = writeCommand({
  name: 'alerts',
  summary: 'Show which alerts you get, or turn some on or off',
  examples: ['astra account alerts', 'astra account alerts --on vuln,vuln.comment --off updates'],
  inputs: {
    on: choices('--on <types>', 'Turn these on', ALERT_TYPES),
    off: choices('--off <types>', 'Turn these off', ALERT_TYPES),
  },
  async plan(ctx, { on = [], off = [] }) {
    const both = on.find((type) => off.includes(type))
    if (both) throw invalid(`${both} is in both --on and --off.`, 'Leave it out of one.')
    const rows = await alertSettings(ctx)
    if (on.length + off.length === 0) return tableResult(rows, rows, alertColumns)

    const isIn = (types: string[], type: string): boolean => types.includes(type)
    const due = rows.flatMap((row) => {
      const enabled = isIn(on, row.type)
      return isIn([...on, ...off], row.type) && row.enabled !== enabled ? [{ ...row, enabled }] : []
    })
    const said = ({ type, enabled }: (typeof due)[number], verb: string): string =>
      `${type} ${verb} ${enabled ? 'on' : 'off'}.`
    if (due.length === 0) return { data: { changed: [], failed: [] }, text: ['The alerts are like that already.'] }
    return {
      route: 'alerts.update',
      preview: { data: { changed: due, failed: [] }, text: due.map((row) => said(row, 'would be')) },
      async apply() {
        const outcome = await runWithProgress(ctx, 'Saving', due, (row) => setAlert(ctx, row, row.enabled))
        const changed = outcome.done.map(({ item }) => item)
        return {
          data: { changed, failed: failedRows(outcome, ({ type }) => ({ type })) },
          text: changed.map((row) => success(said(row, 'is now'))),
          ...failuresOf(outcome, ({ type }) => type),
        }
      },
    }
  },
})

export const commands = [view, update, verify, alerts]
