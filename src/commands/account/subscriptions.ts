import { setSubscriptionState, subscribe } from '../../actions/account/billing'
import { SUBSCRIPTION_STATUSES } from '../../api/vocabulary'
import { astra } from '../../base/advice'
import { actionCommand, listCommand, viewCommand } from '../../cli/command'
import { choices, parsed, required, text } from '../../cli/input'
import {
  findPlan,
  findSubscription,
  parseStateChange,
  listSubscriptions,
  checkCanUpgrade,
} from '../../core/account/billing'
import { findTeam } from '../../core/account/teams'
import { receiptColumns, subscriptionColumns, subscriptionDetail } from '../../present/account/billing'
import { line, muted } from '../../present/kit/document'

const web = (): string => '/my-account/subscriptions'
const subscription = required(text('<subscription>', 'Id or name of the subscription'))

const list = listCommand({
  name: 'list',
  summary: 'List subscriptions',
  examples: ['astra subscriptions list --status active,trialing'],
  inputs: {
    status: choices('--status <statuses>', 'Only these statuses', SUBSCRIPTION_STATUSES),
    product: text('--product <product>', 'Only subscriptions to this product'),
  },
  noun: 'subscriptions',
  columns: subscriptionColumns,
  web,
  load: (ctx, filter) => listSubscriptions(ctx, filter),
})

const view = viewCommand({
  name: 'view',
  summary: 'Show a subscription',
  examples: ['astra subscriptions view 2'],
  inputs: { subscription },
  web,
  async load(ctx, input) {
    const [found, user] = await Promise.all([
      findSubscription(ctx, await ctx.io.readId(input.subscription)),
      ctx.api.users.me(),
    ])
    const upgrade = checkCanUpgrade(found, user)
      ? []
      : ['', line(muted(`To upgrade: ${ctx.io.formatAdvice(astra('checkout', { upgrade: found.id, plan: 'PLAN' }))}`))]
    return { data: found, text: (format) => [...subscriptionDetail(found, format), ...upgrade] }
  },
})

const create = actionCommand({
  name: 'create',
  summary: 'Subscribe to a plan',
  details: 'It takes no payment details. To pay for a plan, use astra checkout.',
  examples: ['astra subscriptions create --plan scanner-monthly --yes'],
  inputs: {
    plan: required(text('--plan <plan>', 'Id, slug or name of the plan')),
    team: text('--team <team>', 'Id or name of the team to subscribe'),
  },
  run: async (ctx, { plan, team }, perform) =>
    perform(subscribe, {
      plan: await findPlan(ctx, plan),
      team: team === undefined ? null : await findTeam(ctx, team),
    }),
})

const setState = actionCommand({
  name: 'set-state',
  summary: 'Pause, resume or cancel a subscription',
  examples: ['astra subscriptions set-state 2 pause --yes'],
  inputs: {
    subscription,
    state: required(parsed('<state>', 'pause, resume or cancel. Any other word is sent as it is', parseStateChange)),
  },
  run: async (ctx, { state, subscription: typed }, perform) =>
    perform(setSubscriptionState, { state, subscription: await findSubscription(ctx, await ctx.io.readId(typed)) }),
})

const receipts = listCommand({
  name: 'receipts',
  summary: 'List receipts',
  examples: ['astra subscriptions receipts', 'astra subscriptions receipts 1 --format csv'],
  inputs: { subscription: text('[subscription]', 'Only the receipts of this subscription') },
  noun: 'receipts',
  columns: receiptColumns,
  web,
  async load(ctx, input) {
    const typed = await ctx.io.readId(input.subscription)
    return ctx.api.billing.listReceipts(typed === undefined ? undefined : (await findSubscription(ctx, typed)).id)
  },
})

export const commands = [list, view, create, setState, receipts]
