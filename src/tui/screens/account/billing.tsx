import type { ReactElement } from 'react'
import { checkOut, setSubscriptionState, subscribe } from '../../../actions/account/billing'
import type { BillingPlan, Subscription } from '../../../api/account/billing'
import { collectAll } from '../../../api/listing'
import {
  planName,
  STATE_CHANGES,
  subscriptionName,
  listSubscriptions,
  checkCanUpgrade,
} from '../../../core/account/billing'
import { requireWebUrl } from '../../../core/account/profile'
import {
  namedPlanColumns,
  planDetail,
  receiptColumns,
  subscriptionColumns,
  subscriptionDetail,
} from '../../../present/account/billing'
import { words } from '../../../present/kit/format'
import { actionKey, defineKeys } from '../../keys'
import { useUi, type Ui } from '../../ui'
import { ListScreen } from '../../widgets/list-screen'
import { createActionHandler } from '../../widgets/perform'
import { Picker, type PickerChoice } from '../../widgets/picker'

export const SUBSCRIPTIONS_PATH = '/my-account/subscriptions'
export const RECEIPTS_PATH = `${SUBSCRIPTIONS_PATH}/receipts`

const SUBSCRIPTION_KEYS = defineKeys('Account', 'Subscriptions', {
  upgrade: actionKey(checkOut, 'u', 'Upgrade it, if you are its owner', 'upgrade'),
  change: actionKey(setSubscriptionState, 'c', 'Pause, resume or cancel it', 'change', 'change-subscription'),
  receipts: { keys: ['r'], does: 'List the receipts', hint: 'receipts', command: 'receipts' },
})

const PLAN_KEYS = defineKeys('Account', 'Plans', {
  buy: actionKey(checkOut, 'b', 'Buy the plan, and pay in the browser', 'buy', 'checkout'),
  subscribe: actionKey(subscribe, 'c', 'Subscribe without paying now', 'subscribe'),
})

function createCheckoutHandler(ui: Ui, plan: BillingPlan, subscription: Subscription | null): PickerChoice['choose'] {
  return createActionHandler(
    ui,
    checkOut,
    { plan, subscription },
    { ask: true, onDone: ({ url }) => void ui.browse(url) },
  )
}

export function SubscriptionsScreen(): ReactElement {
  const ui = useUi()
  const { ctx, user, open, go } = ui
  const upgradeMenu = async (row: Subscription): Promise<ReactElement> => {
    const plans = await collectAll(ctx.api.billing.listPlans(), 'plans')
    const choices = plans
      .filter(({ id }) => id !== row.plan?.id)
      .map((plan) => ({
        label: planName(plan),
        about: plan.slug ?? undefined,
        choose: createCheckoutHandler(ui, plan, row),
      }))
    return <Picker title="Upgrade to" choices={choices} />
  }
  const change = (row: Subscription): void => {
    const states = Object.entries(STATE_CHANGES).filter(([, status]) => status !== row.status)
    open(
      <Picker
        title={words(subscriptionName(row))}
        choices={states.map(([state]) => ({
          label: words(state),
          choose: createActionHandler(ui, setSubscriptionState, { subscription: row, state }, { ask: true }),
        }))}
      />,
    )
  }
  return (
    <ListScreen
      title="Subscriptions"
      query={{ key: ['subscriptions'], load: (context) => listSubscriptions(context) }}
      columns={subscriptionColumns}
      empty="There is no subscription yet. :plans lists what is on offer."
      preview={subscriptionDetail}
      command={['subscriptions', 'list']}
      keys={SUBSCRIPTION_KEYS}
      actions={({ row }) => ({
        upgrade: row && (checkCanUpgrade(row, user)?.message ?? (() => open(() => upgradeMenu(row)))),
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
      query={{ key: ['receipts'], load: ({ api }) => api.billing.listReceipts() }}
      columns={receiptColumns}
      empty="There are no receipts yet."
      command={['subscriptions', 'receipts']}
      onOpen={({ url }) => browse(url ? requireWebUrl(url, 'the receipt') : SUBSCRIPTIONS_PATH)}
      web={() => SUBSCRIPTIONS_PATH}
    />
  )
}

export function PlansScreen(): ReactElement {
  const ui = useUi()
  return (
    <ListScreen
      title="Plans"
      query={{ key: ['plans'], load: ({ api }) => api.billing.listPlans() }}
      columns={namedPlanColumns}
      empty="The server lists no plans. Press o to look in the browser."
      preview={(plan) => [planDetail(plan)]}
      command={['plans', 'list']}
      keys={PLAN_KEYS}
      actions={({ row }) => ({
        buy: row && createCheckoutHandler(ui, row, null),
        subscribe: row && createActionHandler(ui, subscribe, { plan: row, team: null }, { ask: true }),
      })}
    />
  )
}
