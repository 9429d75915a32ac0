import { useState, type ReactElement } from 'react'
import { invalid } from '../../base/errors'
import { plural } from '../../base/text'
import { firstOf, warning } from '../../present/kit/document'
import { Confirm } from './confirm'
import { Form } from './form'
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

interface NamedProps {
  noun: string
  name: string
  effect: string
  work: () => Promise<unknown>
}

/** One key is too little for a whole site or project, so its name has to be typed. */
export function DeleteByName({ noun, name, effect, work }: NamedProps): ReactElement {
  const check = (text: string): void => {
    if (text.trim().toLowerCase() !== name.trim().toLowerCase())
      throw invalid(`That is not ${name}.`, `Esc keeps the ${noun}.`)
  }
  return (
    <Form
      title={`Delete ${name}`}
      intro={[warning(effect), '', `To delete it, type ${name}`]}
      fields={{ name: { label: 'Name', required: true, check } }}
      onSubmit={() => work().then(() => `Deleted ${name}.`)}
    />
  )
}
