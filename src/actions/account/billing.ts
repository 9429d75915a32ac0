import type { BillingPlan, Subscription } from '../../api/account/billing'
import type { Team } from '../../api/account/teams'
import { collectAll } from '../../api/listing'
import { asInfo } from '../../base/diagnostic'
import { humaniseCode } from '../../base/text'
import { planName, statusAfter, subscriptionName, listSubscriptions, checkCanUpgrade } from '../../core/account/billing'
import { requireWebUrl } from '../../core/account/profile'
import { writeAndConfirm } from '../../core/confirm-write'
import type { Context } from '../../core/context'
import { planDetail, subscriptionDetail } from '../../present/account/billing'
import { success } from '../../present/kit/document'
import { formatServiceCode } from '../../present/kit/format'
import { action, type ActionPlan, type Report } from '../action'
import { oneChange } from '../plans'

interface Order {
  plan: BillingPlan
  team: Team | null
}

/**
 * Creates a subscription. The request is never resent. If its reply is lost, the subscription list shows whether it
 * worked.
 */
async function placeOrder(ctx: Context, { plan, team }: Order): Promise<Subscription | undefined> {
  const all = (): Promise<Subscription[]> => collectAll(listSubscriptions(ctx), 'subscriptions')
  const before = new Set((await all()).map(({ id }) => id))
  const me = await ctx.api.users.me()
  const isOurs = (row: Subscription): boolean => row.plan?.id === plan.id && (row.createdBy?.id ?? me.id) === me.id
  return writeAndConfirm({
    write: () => ctx.api.billing.subscribe(plan, team ?? undefined),
    read: async () => (await all()).find((row) => !before.has(row.id) && isOurs(row)),
    shows: (row) => row !== undefined,
    describe: () => 'it lists no new subscription',
  })
}

export const subscribe = action({
  command: 'subscriptions create',
  writes: 'subscriptions.create',
  plan: (ctx, order: Order): ActionPlan<Subscription | undefined, Order> =>
    oneChange({
      title: 'Subscribe',
      question: `Subscribe to ${planName(order.plan)}? This can lead to charges.`,
      planned: order,
      would: [planDetail(order.plan)],
      repeatable: false,
      make: () => placeOrder(ctx, order),
      done: (data: Subscription | undefined): Report<Subscription | undefined> => ({
        data,
        text: (format) => [success('Subscribed.'), ...(data ? subscriptionDetail(data, format) : [])],
        summary: `Subscribed to ${planName(order.plan)}.`,
      }),
    }),
})

interface StateInput {
  subscription: Subscription
  state: string
}

export const setSubscriptionState = action({
  command: 'subscriptions set-state',
  writes: 'subscriptions.set-state',
  plan({ api }, { subscription: before, state }: StateInput): ActionPlan<Subscription, Subscription & { to: string }> {
    const name = subscriptionName(before)
    const wanted = statusAfter(state)
    if (before.status === wanted)
      return {
        data: before,
        text: (format) => [`The status of ${name} is ${formatServiceCode(before.status, format)} already.`],
      }
    return oneChange({
      title: 'Change a subscription',
      question: `Apply "${state}" to ${name}? This changes what is billed and protected.`,
      planned: { ...before, to: state },
      would: (format) => [
        `The status of ${name} goes from ${formatServiceCode(before.status ?? 'unknown', format)} to ${formatServiceCode(wanted ?? state, format)}.`,
      ],
      repeatable: true,
      make: () =>
        writeAndConfirm({
          write: () => api.billing.setState(before.id, state),
          read: () => api.billing.subscription(before.id),
          shows: ({ status }) => (wanted ? status === wanted : status !== null && status !== before.status),
          wanted: { status: wanted },
          describe: ({ status }) => `${name} is ${humaniseCode(status ?? 'without a status')}`,
        }),
      done: (data) => ({
        data,
        text: (format) => [success(`The status of ${name} is now ${formatServiceCode(data.status, format)}.`)],
      }),
    })
  },
})

interface Purchase {
  plan: BillingPlan
  /** The subscription that the purchase replaces. */
  subscription: Subscription | null
}

export const checkOut = action({
  command: 'checkout',
  writes: 'checkout.create',
  async plan({ api }, purchase: Purchase): Promise<ActionPlan<Purchase & { url: string }, Purchase & { url: null }>> {
    const { plan, subscription } = purchase
    const refusal = subscription && checkCanUpgrade(subscription, await api.users.me())
    if (refusal) throw refusal
    return oneChange({
      title: 'Checkout',
      question: `Start the checkout for ${planName(plan)}${subscription ? `, in place of ${subscriptionName(subscription)}` : ''}?`,
      planned: { ...purchase, url: null },
      would: [planDetail(plan)],
      repeatable: true,
      make: async () =>
        requireWebUrl(await api.billing.startCheckout(plan, subscription ?? undefined), 'the payment page'),
      done: (url) => ({
        data: { ...purchase, url },
        raw: url,
        summary: 'The payment page is ready.',
        diagnostics: asInfo(['Nothing has been paid yet.']),
      }),
    })
  },
})
