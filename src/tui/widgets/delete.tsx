import { useState, type ReactElement } from 'react'
import { plural } from '../../base/text'
import { firstOf, warning } from '../../present/kit/document'
import { Confirm } from './confirm'
import { batch } from './task'

interface RowsProps<T> {
  noun: string
  rows: T[]
  unmark?: ((rows: T[]) => void) | undefined
  name: (row: T) => string
  /** What else goes with them. */
  effect?: string
  work: (row: T) => Promise<unknown>
}

export function DeleteRows<T>({ noun, rows, unmark, name, effect, work }: RowsProps<T>): ReactElement {
  const [forEach] = useState(() => batch(rows, name, unmark))
  const what = plural(rows.length, noun)
  return (
    <Confirm
      title="Delete"
      body={[...(effect ? [warning(effect), ''] : []), ...firstOf(rows, name, 200)]}
      question={`Delete ${what}?`}
      onYes={(relabel) => forEach(work, relabel).then(() => `Deleted ${what}.`)}
    />
  )
}
