// Formats an IP rule plan as a diff, and summarises its result. The commands and the interface show the same lines.
import { option } from '../../base/advice'
import { groupBy } from '../../base/json'
import { capitalise, plural, withCommas } from '../../base/text'
import { groupInOrder } from '../../core/firewall/fleet'
import type { Held } from '../../core/firewall/ip/held'
import { addressIn, stepsOf, type RulePlan, type RuleStep } from '../../core/firewall/ip/plan'
import { isExpired } from '../../core/firewall/ip/rules'
import type { UndoneRun, UndoPlan } from '../../core/firewall/undo/rules'
import { siteName } from '../../core/names'
import {
  showFirst,
  heading,
  indented,
  muted,
  toned,
  warning,
  type Block,
  type Format,
  type Tone,
} from '../kit/document'
import { formatRelativeDate } from '../kit/format'
import { sameFor } from './sites'

export const SIGNS: Record<RuleStep['action'], [sign: string, tone: Tone]> = {
  add: ['+', 'good'],
  update: ['~', 'warn'],
  remove: ['-', 'danger'],
}

function describeExpiry(expiresAt: string, format: Format): string {
  const when = formatRelativeDate(expiresAt, format)
  if (isExpired({ expiresAt }, format.now)) return `expired ${when}`
  return `expires ${when === 'just now' ? 'in under a minute' : when}`
}

function describeStep(step: RuleStep, format: Format): string {
  const { note, expiresAt } = step.action === 'remove' ? step.rule : step.fields
  if (step.action !== 'update') return [note, expiresAt && describeExpiry(expiresAt, format)].filter(Boolean).join(', ')
  const { rule, fields } = step
  return [
    fields.type && fields.type !== rule.type && `→ ${fields.type}`,
    note !== undefined && (note ?? '') !== (rule.note ?? '') && (note ? `note → ${note}` : 'no note'),
    expiresAt !== undefined && (expiresAt ? describeExpiry(expiresAt, format) : rule.expiresAt && 'never expires'),
  ]
    .filter(Boolean)
    .join(', ')
}

/** Formats each site's steps, up to `most` of each kind. Sites with identical steps are shown once. */
export function formatRuleDiff(steps: readonly RuleStep[], format: Format, most: number = 10): Block[] {
  const show = (step: RuleStep): Block => {
    const [sign, tone] = SIGNS[step.action]
    const type = step.action === 'add' ? step.fields.type : step.rule.type
    return indented(toned(`${sign} ${type ?? '?'} ${addressIn(step)}`, tone), muted(`  ${describeStep(step, format)}`))
  }
  const formatSteps = (own: readonly RuleStep[]): Block[] =>
    [...groupBy(own, (step) => step.action).values()].flatMap((ofKind) => showFirst(ofKind, show, most))
  // Sites are grouped only if all of their steps are equal, including the steps that are not shown.
  const buildGroupKey = (own: readonly RuleStep[]): string =>
    own.map((step) => step.action + addressIn(step)).join() + JSON.stringify(formatSteps(own))
  return groupInOrder(
    groupInOrder(steps, ({ site }) => site.id),
    buildGroupKey,
  ).flatMap(([own, ...others]) => [
    heading(siteName(own[0].site)),
    ...formatSteps(own),
    ...sameFor(others.map(([{ site }]) => siteName(site))),
  ])
}

export function formatHeld(held: readonly Held[], { formatAdvice }: Format, most: number = 20): Block[] {
  if (held.length === 0) return []
  return [
    warning(
      `${plural(held.length, 'network is', 'networks are')} held back. To include one, run the command with ${formatAdvice(option('allowHeld'))}.`,
    ),
    ...showFirst(held, ({ ipAddress, reason }) => indented(ipAddress, muted(`  ${reason}`)), most),
  ]
}

function formatCounts(counts: [count: number, words: string][]): string {
  return counts
    .filter(([count]) => count > 0)
    .map(([count, words]) => `${withCommas(count)} ${words}`)
    .join(', ')
}

export function summarizeRulePlan(
  { add, update, remove, unchanged, held }: RulePlan,
  updating: string = 'change',
): string {
  const changes = formatCounts([
    [add.length, 'to add'],
    [update.length, `to ${updating}`],
    [remove.length, 'to remove'],
  ])
  const rest = formatCounts([
    [unchanged, 'unchanged'],
    [held.length, 'held back'],
  ])
  return changes ? `${[changes, rest].filter(Boolean).join(', ')}.` : `Nothing to change${rest && `: ${rest}`}.`
}

/** Summarises a sync that had nothing to change in one line, because it usually runs unattended every night. */
export function formatUnchangedSync(plan: RulePlan, { formatAdvice }: Format): string {
  const summary = summarizeRulePlan(plan)
  return plan.held.length > 0 ? `${summary} ${formatAdvice(option('dryRun'))} lists the held-back networks.` : summary
}

export function formatRulePlan(plan: RulePlan, format: Format, most?: number): Block[] {
  return [...formatRuleDiff(stepsOf(plan), format, most), ...formatHeld(plan.held, format, most)]
}

export function sitesName(steps: readonly RuleStep[]): string {
  const sites = new Set(steps.map(({ site }) => site))
  return sites.size === 1 ? [...sites].map(siteName).join() : plural(sites.size, 'site')
}

/** Summarises completed steps, as in "Added 2 rules and removed 1 on shop.example.com." */
export function summarizeRuleChanges(steps: readonly RuleStep[], updated: string = 'changed'): string {
  const byAction = groupBy(steps, (step) => step.action)
  const verbs = { add: 'added', update: updated, remove: 'removed' }
  const parts = Object.entries(verbs)
    .map(([action, verb]) => ({ verb, count: byAction.get(action)?.length ?? 0 }))
    .filter(({ count }) => count > 0)
    .map(({ verb, count }, at) => `${verb} ${at === 0 ? plural(count, 'rule') : withCommas(count)}`)
  const sentence = `${new Intl.ListFormat('en-GB').format(parts)} on ${sitesName(steps)}.`
  return capitalise(sentence)
}

export function stepName(step: RuleStep): string {
  return `${step.action} ${addressIn(step)} on ${siteName(step.site)}`
}

export function describeRun(run: UndoneRun, format: Format): string {
  const what = [run.command, run.tag && `[${run.tag}]`, run.undoes, ...run.sources].filter(Boolean).join(' ')
  return `Run ${run.id}, ${formatRelativeDate(run.startedAt, format)}: ${what}`
}

/** Names the run that is about to be undone, and lists the rules that the undo will not change. */
export function formatUndoIntro(run: UndoneRun, plan: UndoPlan, format: Format): Block[] {
  const title = describeRun(run, format)
  const { skipped, held } = plan
  const isAlreadyUndone = stepsOf(plan).length + held.length + plan.diagnostics.length === 0
  if (skipped.length === 0)
    return isAlreadyUndone ? [title, 'It is already undone. To go further back, name an earlier run.'] : [title]
  return [
    title,
    warning(`${plural(skipped.length, 'rule is', 'rules are')} left alone:`),
    ...showFirst(
      skipped,
      ({ site, ipAddress, reason }) => indented(`${ipAddress} on ${site.name}`, muted(`  ${reason}`)),
      10,
    ),
  ]
}
