import type * as z from 'zod'
import { entity, number, plain, relation, text, type Ref } from '../fields'
import type { Listing } from '../listing'
import { fits, NEWEST_FIRST, Resource } from '../resource'

const planFields = { internalName: text, slug: text, billingFrequency: text, trialDays: number }
const plan = entity({ ...planFields, product: text, price: number, currency: text })
export type Plan = z.infer<typeof plan>

const subscription = entity({
  name: text,
  status: text,
  plan: relation(planFields),
  team: relation({}),
  createdBy: relation({}),
  trialDaysRemaining: number,
  trialEndsAt: text,
  createdAt: text,
})
export type Subscription = z.infer<typeof subscription>

const receipt = entity({
  subscription: relation({ name: text }),
  amount: number,
  currency: text,
  url: text,
  createdAt: text,
})
export type Receipt = z.infer<typeof receipt>

export class Billing extends Resource {
  plans(product?: string): Listing<Plan> {
    return this.many('plans.list', plan, { query: { product }, keep: (row) => fits(row.product, product) })
  }

  subscriptions(status?: readonly string[]): Listing<Subscription> {
    return this.many('subscriptions.list', subscription, {
      query: { status, ...NEWEST_FIRST },
      keep: (row) => fits(row.status, status),
    })
  }

  subscription(id: string): Promise<Subscription> {
    return this.one('subscriptions.view', subscription, { id })
  }

  async subscribe(to: Ref, team?: Ref): Promise<void> {
    const body = { plan: this.planIri(to), team: team && this.client.iri(team, 'teams.view') }
    await this.client.call('subscriptions.create', { body })
  }

  setState(id: string, state: string): Promise<Subscription> {
    return this.one('subscriptions.set-state', subscription, { id, body: { state } })
  }

  receipts(of?: string): Listing<Receipt> {
    return this.many('receipts.list', receipt, {
      query: { subscription: of, ...NEWEST_FIRST },
      keep: (row) => fits(row.subscription?.id, of),
    })
  }

  /** The address of the payment page. */
  async checkout(to: Ref, upgrading?: Ref): Promise<string | null> {
    const body = { plan: this.planIri(to), subscription: upgrading && this.client.iri(upgrading, 'subscriptions.view') }
    return (await this.one('checkout.create', plain({ url: text }), { body })).url
  }

  private planIri(record: Ref): string {
    return record['@id'] ?? `${this.client.target('plans.list').url.pathname}/${encodeURIComponent(record.id)}`
  }
}
