import type { User } from '../../api/account/users'
import type { Project } from '../../api/pentest/projects'
import { DAY, timeOf } from '../../base/time'

export interface Trial {
  /** Until billing starts by itself. Null when the server does not say. */
  daysLeft: number | null
  /** Only whoever made the subscription is offered the upgrade. */
  canUpgrade: boolean
}

export function trialOf({ subscription }: Project, user: User, now: number): Trial | undefined {
  if (subscription?.status !== 'trialing' || (subscription.plan?.trialDays ?? 0) <= 0) return undefined
  const end = timeOf(subscription.trialEndsAt)
  const days = subscription.trialDaysRemaining ?? (end === null ? null : Math.ceil((end - now) / DAY))
  return { daysLeft: days === null ? null : Math.max(0, days), canUpgrade: subscription.createdBy?.id === user.id }
}
