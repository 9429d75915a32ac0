import { writeCommand } from '../../cli/command'
import { required, text } from '../../cli/input'
import {
  checkoutUrl,
  findPlan,
  findSubscription,
  planName,
  subscriptionName,
  upgradeRefusal,
} from '../../core/account/billing'
import { planDetail } from '../../present/account/billing'
import { handToBrowser } from '../hand-over'

export const commands = writeCommand({
  name: 'checkout',
  summary: 'Buy or upgrade a plan, and pay in the browser',
  details: 'astra never sees payment details. astra plans list shows the plans.',
  examples: ['astra checkout --plan expert-yearly', 'astra checkout --plan expert-yearly --upgrade 2 --yes'],
  inputs: {
    plan: required(text('--plan <plan>', 'Id, slug or name of the plan')),
    upgrade: text('--upgrade <subscription>', 'The subscription that it replaces. Only its owner may'),
  },
  async plan(ctx, input) {
    const plan = await findPlan(ctx, input.plan)
    const subscription = input.upgrade === undefined ? undefined : await findSubscription(ctx, input.upgrade)
    const refusal = subscription && upgradeRefusal(subscription, await ctx.api.users.me())
    if (refusal) throw refusal
    const data = { plan, subscription: subscription ?? null }
    return {
      route: 'checkout.create',
      question: `Start the checkout for ${planName(plan)}${subscription ? `, in place of ${subscriptionName(subscription)}` : ''}?`,
      preview: { data: { ...data, url: null }, text: [planDetail(plan)] },
      async apply() {
        const url = await checkoutUrl(ctx, plan, subscription)
        return { ...(await handToBrowser(ctx, url, 'Nothing has been paid yet.')), data: { ...data, url } }
      },
    }
  },
})
