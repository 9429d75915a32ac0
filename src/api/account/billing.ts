import type { Listing } from '../listing'
import { Resource } from '../records/resource'
import type { Read, Ref } from '../wire'

export type BillingPlan = Read<'plans'>
export type Subscription = Read<'subscriptions'>
export type Receipt = Read<'receipts'>

export interface SubscriptionFilter {
  status?: readonly string[]
  /** This filter is only sent to the server. The caller must check the rows. */
  'plan.product'?: string
}

export class Billing extends Resource {
  readonly subscription = this.byId('subscriptions.view')

  listPlans(product?: string): Listing<BillingPlan> {
    return this.readMany('plans.list', { filter: { product } })
  }

  listSubscriptions(filter: SubscriptionFilter = {}): Listing<Subscription> {
    return this.readMany('subscriptions.list', { filter })
  }

  async subscribe(plan: Ref, team?: Ref): Promise<void> {
    await this.send('subscriptions.create', { body: { plan, team } })
  }

  setState(id: string, transition: string): Promise<Subscription> {
    return this.readOne('subscriptions.set-state', { id, body: { transition } })
  }

  listReceipts(subscription?: string): Listing<Receipt> {
    return this.readMany('receipts.list', { filter: { subscription } })
  }

  /** Starts a checkout and returns the URL of the payment page. */
  async startCheckout(plan: Ref, upgrading?: Ref): Promise<string | null> {
    return (await this.readOne('checkout.create', { body: { plan, subscription: upgrading } })).url
  }
}
