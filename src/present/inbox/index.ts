import type { Notification, Post } from '../../api/inbox'
import { entryOf } from '../../base/json'
import type { ChecklistStep } from '../../core/inbox/checklist'
import { findIssueId } from '../../core/inbox/notification-routing'
import {
  bold,
  fields,
  heading,
  line,
  muted,
  textOf,
  toned,
  warning,
  type Block,
  type Column,
  type Format,
  type Span,
} from '../kit/document'
import { createdColumn, idColumn, labelColumn } from '../kit/format'

const ENTITIES = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: ' ' }

function decodeEntities(html: string): string {
  return html.replace(
    /&(?:#(\d{1,6})|#x([0-9a-f]{1,5})|(\w+));/gi,
    (whole, decimal?: string, hex?: string, name?: string) =>
      name
        ? (entryOf(ENTITIES, name) ?? whole)
        : String.fromCodePoint(decimal ? Number(decimal) : parseInt(hex ?? '', 16)),
  )
}

/**
 * Parses a notification's note. Bold is its only markup: any other tag comes from an issue's title, and stays as text.
 */
export function noteSpans({ note, event }: Notification): Span[] {
  const parts = (note ?? event ?? '').split(/<\/?(?:b|strong)>/i).map(decodeEntities)
  return parts.map((text, index) => (index % 2 === 1 ? bold(text) : text))
}

export function noteText(notification: Notification): string {
  return noteSpans(notification).map(textOf).join('')
}

const STATES = { open: bold('Unread'), closed: muted('Read'), pinned: 'Pinned' }

export const notificationColumns: Column<Notification>[] = [
  idColumn,
  { header: 'State', value: (row) => row.state, show: (row) => entryOf(STATES, row.state) ?? row.state ?? '' },
  { header: 'Note', value: noteText, shrinkTo: 44 },
  createdColumn('When'),
  { header: 'Project', value: (row) => row.project?.name ?? row.project?.id, optional: true },
  { header: 'Issue', value: findIssueId },
]

export const stepColumns: Column<ChecklistStep>[] = [
  labelColumn('Step', (row) => row.id, muted),
  { header: 'Tour', value: (row) => row.title, shrinkTo: 29 },
  {
    header: 'State',
    value: (row) => (row.available ? 'available' : 'blocked'),
    show: (row) => (row.available ? toned('Ready', 'good') : muted('Not yet')),
  },
]

export function stepDetail({ title, about, reason, command }: ChecklistStep, { formatAdvice }: Format): Block[] {
  return [heading(title), about, '', reason ? warning(reason) : fields(['Try', formatAdvice(command)])]
}

export async function postBlocks({ title, content, postUrl }: Post): Promise<Block[]> {
  const { renderRichText } = await import('../kit/rich-text')
  return [
    heading(title),
    ...renderRichText(`<div>${content}</div>`),
    ...(postUrl ? [line(muted(`Read more: ${postUrl}`))] : []),
  ]
}
