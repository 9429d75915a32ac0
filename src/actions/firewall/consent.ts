// Checks that the user's consent to a plan still covers the plan after it has been made again.
import { AstraError } from '../../base/errors'
import { isRuleStep, type FirewallStep } from '../../core/firewall/engine/steps'
import type { LockOut } from '../../core/firewall/impact'
import { siteName } from '../../core/names'

interface ReviewedPlan {
  steps: readonly FirewallStep[]
  lockedOut?: readonly LockOut[]
  name(step: FirewallStep): string
}

/** Returns a key for comparing steps. A new expiry depends on the time of planning, so the key omits it. */
function identifyStep(step: FirewallStep): string {
  if (!isRuleStep(step)) return JSON.stringify([step.site.id, step.kind, step.from, step.to])
  const { type, ipAddress, note } = step.action === 'remove' ? step.rule : step.fields
  const before = step.action === 'add' ? [] : [step.rule.type, step.rule.ipAddress, step.rule.note, step.rule.expiresAt]
  return JSON.stringify([step.site.id, step.action, type, ipAddress, note, before])
}

/** Throws if the new proposal has a step or a lock-out that the user was not shown when giving consent. */
export function refuseUnseen(shown: ReviewedPlan, fresh: ReviewedPlan): void {
  const lockOut = fresh.lockedOut?.find(
    ({ site, ipAddress }) => !shown.lockedOut?.some((seen) => seen.site.id === site.id && seen.ipAddress === ipAddress),
  )
  if (lockOut)
    throw new AstraError(
      'incomplete',
      `This plan would now lock out ${lockOut.ipAddress}, which was not in the preview.`,
      {
        hint: 'Nothing was changed. Start again to see the new plan.',
      },
    )
  const agreed = new Set(shown.steps.map(identifyStep))
  const unseen = fresh.steps.find((step) => !agreed.has(identifyStep(step)))
  if (unseen)
    throw new AstraError('incomplete', `Another run has changed ${siteName(unseen.site)} since this plan was shown.`, {
      hint: `Nothing was changed. Start again to see the new plan, which would also ${fresh.name(unseen)}.`,
    })
}
