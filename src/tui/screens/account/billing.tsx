import type { ReactElement } from 'react'
import type { Plan, Subscription } from '../../../api/account/billing'
import { collectAll } from '../../../api/listing'
import {
  checkoutUrl,
  planName,
  setSubscriptionState,
  STATE_CHANGES,
  subscribe,
  subscriptionName,
  subscriptions,
  upgradeRefusal,
} from '../../../core/account/billing'
import { webAddress } from '../../../core/account/profile'
import {
  planColumns,
  planDetail,
  receiptColumns,
  subscriptionColumns,
  subscriptionDetail,
} from '../../../present/account/billing'
import { words } from '../../../present/kit/format'
import { defineKeys } from '../../keys'
import { useUi } from '../../ui'
import { Confirm } from '../../widgets/confirm'
import { ListScreen } from '../../widgets/list-screen'
import { Picker } from '../../widgets/picker'

export const SUBSCRIPTIONS_PATH = '/my-account/subscriptions'
export const RECEIPTS_PATH = `${SUBSCRIPTIONS_PATH}/receipts`

const SUBSCRIPTION_KEYS = defineKeys('Account', 'Subscriptions', {
  upgrade: {
    keys: ['u'],
    does: 'Upgrade it, if you are its owner',
    hint: 'upgrade',
    command: 'upgrade',
    writes: 'checkout.create',
  },
  change: {
    keys: ['c'],
    does: 'Pause, resume or cancel it',
    hint: 'change',
    command: 'change-subscription',
    writes: 'subscriptions.set-state',
  },
  receipts: { keys: ['r'], does: 'List the receipts', hint: 'receipts', command: 'receipts' },
})

const PLAN_KEYS = defineKeys('Account', 'Plans', {
  buy: {
    keys: ['b'],
    does: 'Buy the plan, and pay in the browser',
    hint: 'buy',
    command: 'checkout',
    writes: 'checkout.create',
  },
  subscribe: {
    keys: ['c'],
    does: 'Subscribe without paying now',
    hint: 'subscribe',
    command: 'subscribe',
    writes: 'subscriptions.create',
  },
})

function Checkout({ plan, upgrading }: { plan: Plan; upgrading?: Subscription }): ReactElement {
  const { ctx, browse } = useUi()
  return (
    <Confirm
      title={upgrading ? `Upgrade ${subscriptionName(upgrading)}` : 'Checkout'}
      body={[planDetail(plan)]}
      question="Go on to the payment page, in the browser?"
      onYes={async () => browse(await checkoutUrl(ctx, plan, upgrading))}
    />
  )
}

export function SubscriptionsScreen(): ReactElement {
  const { ctx, user, open, go } = useUi()
  const upgradeMenu = async (row: Subscription): Promise<ReactElement> => {
    const plans = await collectAll(ctx.api.billing.plans(), 'plans')
    const choices = plans
      .filter(({ id }) => id !== row.plan?.id)
      .map((plan) => ({
        label: planName(plan),
        about: plan.slug ?? undefined,
        choose: () => open(<Checkout plan={plan} upgrading={row} />),
      }))
    return <Picker title="Upgrade to" choices={choices} />
  }
  const ask = (row: Subscription, state: string): void =>
    open(
      <Confirm
        title="Subscription"
        body={['This changes what is billed and protected.']}
        question={`${words(state)} ${subscriptionName(row)}?`}
        onYes={async () => `Its status is now: ${words((await setSubscriptionState(ctx, row, state)).status)}.`}
      />,
    )
  const change = (row: Subscription): void => {
    const states = Object.entries(STATE_CHANGES).filter(([, status]) => status !== row.status)
    open(
      <Picker
        title={words(subscriptionName(row))}
        choices={states.map(([state]) => ({ label: words(state), choose: () => ask(row, state) }))}
      />,
    )
  }
  return (
    <ListScreen
      title="Subscriptions"
      query={{ key: ['subscriptions'], load: (context) => subscriptions(context) }}
      columns={subscriptionColumns}
      empty="There is no subscription yet. :plans lists what is on offer."
      preview={subscriptionDetail}
      command={['subscriptions', 'list']}
      keys={SUBSCRIPTION_KEYS}
      actions={({ row }) => ({
        upgrade: row && (upgradeRefusal(row, user)?.message ?? (() => open(() => upgradeMenu(row)))),
        change: row && (() => change(row)),
        receipts: () => go(RECEIPTS_PATH),
      })}
    />
  )
}

export function ReceiptsScreen(): ReactElement {
  const { browse } = useUi()
  return (
    <ListScreen
      title="Receipts"
      query={{ key: ['receipts'], load: ({ api }) => api.billing.receipts() }}
      columns={receiptColumns}
      empty="There are no receipts yet."
      command={['subscriptions', 'receipts']}
      onOpen={({ url }) => browse(url ? webAddress(url, 'the receipt') : SUBSCRIPTIONS_PATH)}
      web={() => SUBSCRIPTIONS_PATH}
    />
  )
}

export function PlansScreen(): ReactElement {
  const { ctx, open } = useUi()
  const ask = (plan: Plan): void =>
    open(
      <Confirm
        title="Subscribe"
        body={[planDetail(plan)]}
        question={`Subscribe to ${planName(plan)}? This can lead to charges.`}
        onYes={() => subscribe(ctx, plan, undefined).then(() => `Subscribed to ${planName(plan)}.`)}
      />,
    )
  return (
    <ListScreen
      title="Plans"
      query={{ key: ['plans'], load: ({ api }) => api.billing.plans() }}
      columns={planColumns}
      empty="The server lists no plans. Press o to look in the browser."
      preview={(plan) => [planDetail(plan)]}
      command={['plans', 'list']}
      keys={PLAN_KEYS}
      actions={({ row }) => ({ buy: row && (() => open(<Checkout plan={row} />)), subscribe: row && (() => ask(row)) })}
    />
  )
}
