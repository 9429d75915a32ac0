import type { Booster } from '../api/resources/boosters'
import { describeRule } from '../core/firewall/booster-logic'
import { boosterName } from '../core/firewall/boosters'
import { bold, fields, line, muted, toned, type Block, type Column, type Format, type Span } from './document'
import { calendar, idColumn } from './format'

function statusLabel({ status }: Booster): Span {
  return status ? toned('On', 'good') : muted(status === null ? 'Unknown' : 'Off')
}

function actionLabel({ action }: Booster): Span {
  return toned(action ?? '', action === 'trust' ? 'good' : 'danger')
}

export const boosterColumns: Column<Booster>[] = [
  idColumn,
  { header: 'Name', value: (booster) => booster.name, shrinkTo: 16 },
  { header: 'Status', value: (booster) => booster.status, show: statusLabel },
  { header: 'Action', value: (booster) => booster.action, show: actionLabel },
  { header: 'Priority', value: (booster) => booster.priority, align: 'right', optional: true },
  { header: 'Condition', value: (booster) => describeRule(booster.jsonLogicFormat.rule), shrinkTo: 24 },
]

export function boosterDetail(booster: Booster, format: Format): Block[] {
  return [
    line(bold(boosterName(booster)), muted(`  booster ${booster.id}`)),
    fields(
      ['Status', statusLabel(booster)],
      ['Action', actionLabel(booster)],
      ['Condition', describeRule(booster.jsonLogicFormat.rule)],
      ['Priority', booster.priority?.toString()],
      ['Added', calendar(booster.createdAt, format)],
    ),
  ]
}
