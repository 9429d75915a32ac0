import { SUBSCRIPTION_STATUSES } from '../../api/vocabulary'
import { listCommand, viewCommand, writeCommand } from '../../cli/command'
import { choices, parsed, required, text } from '../../cli/input'
import {
  findPlan,
  findSubscription,
  parseStateChange,
  planName,
  setSubscriptionState,
  statusAfter,
  subscribe,
  subscriptionName,
  subscriptions,
  upgradeRefusal,
} from '../../core/account/billing'
import { findTeam } from '../../core/account/teams'
import { planDetail, receiptColumns, subscriptionColumns, subscriptionDetail } from '../../present/account/billing'
import { line, muted, success } from '../../present/kit/document'

const web = (): string => '/my-account/subscriptions'
const subscription = required(text('<subscription>', 'Its id or name'))

const list = listCommand({
  name: 'list',
  summary: 'List subscriptions',
  examples: ['astra subscriptions list --status active,trialing'],
  inputs: {
    status: choices('--status <statuses>', 'Only these', SUBSCRIPTION_STATUSES),
    product: text('--product <product>', 'Only those whose plan is for this product'),
  },
  noun: 'subscriptions',
  columns: subscriptionColumns,
  web,
  load: (ctx, filter) => subscriptions(ctx, filter),
})

const view = viewCommand({
  name: 'view',
  summary: 'Show a subscription',
  examples: ['astra subscriptions view 2'],
  inputs: { subscription },
  web,
  async load(ctx, input) {
    const [found, user] = await Promise.all([
      findSubscription(ctx, await ctx.io.idOf(input.subscription)),
      ctx.api.users.me(),
    ])
    const upgrade = upgradeRefusal(found, user)
      ? []
      : ['', line(muted(`To upgrade: astra checkout --upgrade ${found.id} --plan PLAN`))]
    return { data: found, text: (format) => [...subscriptionDetail(found, format), ...upgrade] }
  },
})

const create = writeCommand({
  name: 'create',
  summary: 'Subscribe to a plan',
  details: 'It takes no payment details. To pay for a plan, use astra checkout.',
  examples: ['astra subscriptions create --plan scanner-monthly --yes'],
  inputs: {
    plan: required(text('--plan <plan>', 'Id, slug or name of the plan')),
    team: text('--team <team>', 'Id or name of the team that it is for'),
  },
  async plan(ctx, input) {
    const plan = await findPlan(ctx, input.plan)
    const team = input.team === undefined ? undefined : await findTeam(ctx, input.team)
    return {
      route: 'subscriptions.create',
      question: `Subscribe to ${planName(plan)}? This can lead to charges.`,
      preview: { data: { plan, team: team ?? null }, text: [planDetail(plan)] },
      async apply() {
        const made = await subscribe(ctx, plan, team)
        return {
          data: made,
          text: (format) => [success('Subscribed.'), ...(made ? subscriptionDetail(made, format) : [])],
        }
      },
    }
  },
})

const setState = writeCommand({
  name: 'set-state',
  summary: 'Pause, resume or cancel a subscription',
  examples: ['astra subscriptions set-state 2 pause --yes'],
  inputs: {
    subscription,
    state: required(parsed('<state>', 'pause, resume or cancel. Any other word is sent as it is', parseStateChange)),
  },
  async plan(ctx, { state, ...input }) {
    const found = await findSubscription(ctx, await ctx.io.idOf(input.subscription))
    const [name, after] = [subscriptionName(found), statusAfter(state)]
    if (found.status === after) return { data: found, text: [`The status of ${name} is ${after} already.`] }
    return {
      route: 'subscriptions.set-state',
      question: `Apply "${state}" to ${name}? This changes what is billed and protected.`,
      preview: {
        data: { ...found, to: state },
        text: [`The status of ${name} goes from ${found.status ?? 'unknown'} to ${after ?? state}.`],
      },
      async apply() {
        const changed = await setSubscriptionState(ctx, found, state)
        return { data: changed, text: [success(`The status of ${name} is now ${changed.status}.`)] }
      },
    }
  },
})

const receipts = listCommand({
  name: 'receipts',
  summary: 'List receipts',
  examples: ['astra subscriptions receipts', 'astra subscriptions receipts 1 --format csv'],
  inputs: { subscription: text('[subscription]', 'Only those of this one') },
  noun: 'receipts',
  columns: receiptColumns,
  web,
  async load(ctx, input) {
    const typed = await ctx.io.idOf(input.subscription)
    return ctx.api.billing.receipts(typed === undefined ? undefined : (await findSubscription(ctx, typed)).id)
  },
})

export const commands = [list, view, create, setState, receipts]
