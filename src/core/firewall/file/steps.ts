// The steps of a plan, and the rows in which they are reported and reviewed.
import { createHash } from 'node:crypto'
import type { RuleType } from '../../../api/vocabulary'
import type { BoosterState, SiteChange } from '../../../store/firewall/site-changes'
import type { SiteStep } from '../engine/steps'
import { siteRef, type SiteRef } from '../fleet'
import { addressIn, stateAfter, type RuleStep } from '../ip/plan'
import { parseNoteTag } from '../ip/rules'
import type { Protection } from '../protection'
import { SETTINGS, type SettingValue } from '../settings'
import { isFaulty } from './boosters'
import { KEYS } from './settings'

export type FileRuleStep = RuleStep & { kind: 'rule' }
export type FileStep = SiteStep | FileRuleStep

export interface RuleValue {
  type: string | null
  note: string | null
  expiresAt: string | null
}

export interface BoosterValue {
  name: string
  action: RuleType
  enabled: boolean
  /** Null places the booster after the site's other boosters. */
  priority: number | null
  rule: unknown
}

interface Row<Kind, Value> {
  site: SiteRef
  kind: Kind
  action: 'add' | 'update' | 'remove'
  name: string
  from: Value | null
  to: Value | null
}

export type ChangeRow =
  | Row<'protection', Protection>
  | Row<'setting', SettingValue>
  | (Row<'booster', BoosterValue> & { repairs: boolean })
  | (Row<'rule', RuleValue> & { feed: string | null })

export function ruleRow(step: FileRuleStep): Extract<ChangeRow, { kind: 'rule' }> {
  const valueOf = ({ type, note, expiresAt }: RuleValue): RuleValue => ({ type, note: note || null, expiresAt })
  const from = step.action === 'add' ? null : valueOf(step.rule)
  const to = step.action === 'remove' ? null : valueOf(stateAfter(step))
  const feed = parseNoteTag((to ?? from)?.note) ?? null
  return { site: siteRef(step.site), kind: 'rule', action: step.action, name: addressIn(step), from, to, feed }
}

type PlacedChange = SiteChange & { site: SiteRef; isPlaced?: boolean | undefined }

function boosterRow({ site, from, to, isPlaced }: Extract<PlacedChange, { kind: 'booster' }>): ChangeRow {
  const valueOf = ({ name, action, status, priority, jsonLogicFormat: { rule } }: BoosterState): BoosterValue => ({
    name,
    action,
    enabled: status,
    priority: isPlaced ? null : priority,
    rule,
  })
  return {
    site: siteRef(site),
    kind: 'booster',
    action: !from ? 'add' : to ? 'update' : 'remove',
    name: (to ?? from)?.name ?? '',
    from: from && valueOf(from),
    to: to && valueOf(to),
    repairs: Boolean(from && to && isFaulty(from) && !isFaulty(to)),
  }
}

export function toChangeRows(step: FileStep): ChangeRow[] {
  return step.kind === 'rule' ? [ruleRow(step)] : buildSiteChangeRows(step)
}

export function buildSiteChangeRows(step: PlacedChange): ChangeRow[] {
  if (step.kind === 'booster') return [boosterRow(step)]
  const site = siteRef(step.site)
  const action = 'update' as const
  if (step.kind === 'protection' && step.from === step.to && step.fromMode !== step.toMode)
    return [
      { site, kind: 'setting', action, name: 'protectionMode', from: step.fromMode ?? null, to: step.toMode ?? null },
    ]
  if (step.kind === 'protection')
    return [{ site, kind: 'protection', action, name: 'protection', from: step.from, to: step.to }]
  return SETTINGS.filter((setting) => setting in step.to).map((setting) => ({
    site,
    kind: 'setting',
    action,
    name: KEYS[setting],
    from: step.from[setting] ?? null,
    to: step.to[setting] ?? null,
  }))
}

/**
 * Computes a plan's checksum. A relative expiry is hashed as its duration, so that the checksum does not change over
 * time.
 */
export function hashRows(rows: Iterable<{ row: ChangeRow; lifetimeMs?: number | undefined }>): string {
  const lines = Array.from(rows, ({ row, lifetimeMs }) => {
    const to = row.kind === 'rule' && lifetimeMs ? { ...row.to, expiresAt: lifetimeMs } : row.to
    return JSON.stringify([row.site.id, row.kind, row.action, row.name, row.from, to])
  })
  return createHash('sha256').update(lines.sort().join('\n')).digest('hex').slice(0, 32)
}

export function computePlanChecksum(steps: readonly FileStep[]): string {
  function* listRows(): Parameters<typeof hashRows>[0] {
    for (const step of steps)
      for (const row of toChangeRows(step))
        yield { row, lifetimeMs: 'lifetimeMs' in step ? step.lifetimeMs : undefined }
  }
  return hashRows(listRows())
}
