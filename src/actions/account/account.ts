import type { User, UserChanges } from '../../api/account/users'
import { advice, option } from '../../base/advice'
import { invalid } from '../../base/errors'
import { loadAlertSettings, type AlertSetting } from '../../core/account/profile'
import { changeAndConfirm, findUnappliedChanges, writeAndConfirm } from '../../core/confirm-write'
import type { Context } from '../../core/context'
import { fields, success, type Format } from '../../present/kit/document'
import { action, type ActionPlan } from '../action'
import { listFailedRows, inSteps, oneChange, type Failed } from '../plans'

function reloadUser({ api }: Context): Promise<User> {
  api.users.forgetMe()
  return api.users.me()
}

export const updateAccount = action({
  command: 'account update',
  writes: 'users.update',
  async plan(ctx, input: UserChanges): Promise<ActionPlan<User>> {
    if (Object.values(input).every((value) => value === undefined))
      throw invalid(
        'There is nothing to change.',
        advice`Pass ${option('firstName')}, ${option('lastName')} or ${option('timezone')}.`,
      )
    const user = await ctx.api.users.me()
    const changes = findUnappliedChanges(user, input)
    if (Object.keys(changes).length === 0) return { data: user, text: ['The account needs no change.'] }
    const { firstName, lastName, timezone } = changes
    const listed = fields(['First name', firstName], ['Last name', lastName], ['Time zone', timezone])
    const summary = 'Updated the account.'
    return oneChange({
      title: 'Update the account',
      planned: { ...user, ...changes },
      would: ['The account would have:', listed],
      repeatable: true,
      make: () => changeAndConfirm('the account', user.id, changes, ctx.api.users.update, () => reloadUser(ctx)),
      done: (data) => ({ data, text: [success(summary), listed], summary }),
    })
  },
})

export const verifyAccount = action({
  command: 'account verify',
  writes: 'users.verify',
  async plan(ctx): Promise<ActionPlan<User>> {
    const user = await ctx.api.users.me()
    if (user.isVerified) return { data: user, text: ['The account is already verified.'] }
    return oneChange({
      title: 'Verify the account',
      planned: user,
      would: 'This would ask the service to verify the account.',
      repeatable: false,
      make: () =>
        writeAndConfirm({
          write: () => ctx.api.users.verify(user.id),
          read: () => reloadUser(ctx),
          shows: (now) => now.isVerified === true,
          describe: () => 'the account is not verified yet. Look for an email with a link in it',
        }),
      done: () => 'The account is verified.',
    })
  },
})

type AlertChange = AlertSetting & { enabled: boolean }

interface AlertChanges {
  changed: AlertChange[]
  failed: Failed<{ type: string }>[]
}

function alertName({ type, description }: AlertChange): string {
  return `alert "${description ?? type}"`
}

function describeAlertState(change: AlertChange, verb: string, format?: Format): string {
  return `${format?.showsNames ? `The ${alertName(change)}` : change.type} ${verb} ${change.enabled ? 'on' : 'off'}`
}

export const setAlerts = action({
  command: 'account alerts',
  writes: 'alerts.update',
  async plan(
    ctx,
    { on = [], off = [] }: Partial<Record<'on' | 'off', readonly string[]>>,
  ): Promise<ActionPlan<AlertChanges>> {
    const { alerts, users } = ctx.api
    const both = on.find((type) => off.includes(type))
    if (both) throw invalid(`${both} cannot be turned both on and off.`, 'Leave it out of one list.')
    const steps = (await loadAlertSettings(ctx)).flatMap((row) => {
      const enabled = on.includes(row.type)
      return (enabled || off.includes(row.type)) && row.enabled !== enabled ? [{ ...row, enabled }] : []
    })
    if (steps.length === 0) return { data: { changed: [], failed: [] }, text: ['The alerts need no change.'] }
    const each = (change: AlertChange): Promise<unknown> => {
      const { id, type, enabled } = change
      return writeAndConfirm({
        write: async () => (id === null ? alerts.create(await users.me(), type, enabled) : alerts.update(id, enabled)),
        read: () => loadAlertSettings(ctx),
        shows: (rows) => rows.some((row) => row.type === type && row.enabled === enabled),
        describe: () => `the ${alertName(change)} is not ${enabled ? 'on' : 'off'}`,
      })
    }
    return inSteps({
      title: 'Set alerts',
      preview: {
        data: { changed: steps, failed: [] },
        text: steps.map((row) => `${describeAlertState(row, 'would be')}.`),
      },
      steps,
      name: alertName,
      make: { each },
      repeatable: true,
      report(outcome, changed) {
        return {
          data: { changed, failed: listFailedRows(outcome, ({ type }) => ({ type })) },
          text: (format) => changed.map((row) => success(`${describeAlertState(row, 'is now', format)}.`)),
        }
      },
    })
  },
})
