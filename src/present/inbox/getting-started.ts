import type { Post } from '../../api/inbox/news'
import type { Step } from '../../core/inbox/checklist'
import { fields, heading, line, muted, toned, warning, type Block, type Column, type Format } from '../kit/document'

export const stepColumns: Column<Step>[] = [
  { header: 'Step', value: (row) => row.id, show: (row) => muted(row.id) },
  { header: 'Tour', value: (row) => row.title, shrinkTo: 29 },
  {
    header: 'State',
    value: (row) => (row.available ? 'available' : 'blocked'),
    show: (row) => (row.available ? toned('Ready', 'good') : muted('Not yet')),
  },
]

export function stepDetail({ title, about, reason, command }: Step, { spell }: Format): Block[] {
  return [heading(title), about, '', reason ? warning(reason) : fields(['Try', spell(command)])]
}

export async function postBlocks({ title, content, postUrl }: Post): Promise<Block[]> {
  const { richText } = await import('../kit/rich-text')
  return [
    heading(title),
    ...richText(`<div>${content}</div>`),
    ...(postUrl ? [line(muted(`Read more: ${postUrl}`))] : []),
  ]
}
