import type { BillingPlan, Subscription } from '../../api/account/billing'
import type { User } from '../../api/account/users'
import { collectAll, type Listing } from '../../api/listing'
import type { Project } from '../../api/pentest/projects'
import { SUBSCRIPTION_STATUSES } from '../../api/vocabulary'
import { once } from '../../base/async'
import { AstraError, ifReadable, invalid } from '../../base/errors'
import { entryOf, isOneOf } from '../../base/json'
import { DAY, parseTimestamp } from '../../base/time'
import type { Context } from '../context'
import { find } from '../find'

/**
 * The expected status after each state change. The service's full list of changes is unknown, so other words are sent
 * too.
 */
export const STATE_CHANGES = { pause: 'paused_billing', resume: 'active', cancel: 'deleted' }

export function planName(plan: Pick<BillingPlan, 'id' | 'internalName' | 'slug'>): string {
  return plan.internalName || plan.slug || `plan ${plan.id}`
}

export function subscriptionName({ id, name }: Pick<Subscription, 'id' | 'name'>): string {
  return name ? `subscription ${id} (${name})` : `subscription ${id}`
}

export function findPlan({ api }: Context, typed: string): Promise<BillingPlan> {
  const label = (plan: BillingPlan): string => plan.slug ?? planName(plan)
  const names = (plan: BillingPlan): (string | null)[] => [plan.slug, plan.internalName]
  return find({ noun: 'plan', list: () => api.billing.listPlans(), names, label }, typed)
}

/** Returns a function that fills in a subscription's plan when the server sent only a link to the plan. */
function createPlanFiller({ api }: Context): (row: Subscription) => Promise<Subscription> {
  const plans = once(() => ifReadable(collectAll(api.billing.listPlans(), 'plans')))
  return async (row) =>
    row.plan?.slug === null ? { ...row, plan: (await plans())?.find(({ id }) => id === row.plan?.id) ?? row.plan } : row
}

export async function* listSubscriptions(
  ctx: Context,
  { status, product }: { status?: readonly string[]; product?: string } = {},
): Listing<Subscription> {
  const fill = createPlanFiller(ctx)
  // A subscription's plan may come without its product, so the product is looked up in the list of plans.
  const plans = product === undefined ? undefined : await collectAll(ctx.api.billing.listPlans(product), 'plans')
  const all = ctx.api.billing.listSubscriptions({ status, 'plan.product': product })
  const wanted = plans ? ctx.api.where(all, ['plan'], ({ plan }) => plans.some(({ id }) => id === plan?.id)) : all
  for await (const page of wanted) yield { ...page, rows: await Promise.all(page.rows.map(fill)) }
}

export async function findSubscription(ctx: Context, typed: string): Promise<Subscription> {
  const { billing } = ctx.api
  const found = await find<Subscription>(
    {
      noun: 'subscription',
      view: billing.subscription,
      list: () => billing.listSubscriptions(),
      names: (row) => [row.name],
      label: (row) => [row.name, row.status].filter(Boolean).join(', '),
    },
    typed,
  )
  return createPlanFiller(ctx)(found)
}

export function parseStateChange(text: string): string {
  const state = text.trim().toLowerCase().replaceAll('-', '_')
  if (/^[a-z][a-z_]*$/.test(state)) return state
  throw invalid(`"${text}" cannot be a state.`, `Use ${Object.keys(STATE_CHANGES).join(', ')}, or a status.`)
}

export function statusAfter(state: string): string | undefined {
  return entryOf(STATE_CHANGES, state) ?? (isOneOf(SUBSCRIPTION_STATUSES, state) ? state : undefined)
}

export function checkCanUpgrade(subscription: Subscription, user: User): AstraError | undefined {
  if (subscription.createdBy?.id === user.id) return undefined
  return new AstraError('forbidden', `Only the owner of ${subscriptionName(subscription)} can upgrade it.`, {
    hint: 'Ask whoever made the subscription.',
  })
}

export interface Trial {
  /** The days until billing starts automatically. Null if the server does not say. */
  daysLeft: number | null
  /** Only the user who created the subscription can upgrade it. */
  canUpgrade: boolean
}

export function countTrialDaysLeft(
  trial: Pick<Subscription, 'trialDaysRemaining' | 'trialEndsAt'>,
  now: number,
): number | null {
  const end = parseTimestamp(trial.trialEndsAt)
  const days = trial.trialDaysRemaining ?? (end === null ? null : Math.ceil((end - now) / DAY))
  return days && Math.max(0, days)
}

export function findTrial({ subscription }: Project, user: User, now: number): Trial | undefined {
  if (subscription?.status !== 'trialing' || (subscription.plan?.trialDays ?? 0) <= 0) return undefined
  return { daysLeft: countTrialDaysLeft(subscription, now), canUpgrade: subscription.createdBy?.id === user.id }
}
