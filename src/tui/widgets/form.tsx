import { useState, type ReactElement } from 'react'
import { invalid } from '../../base/errors'
import { bold, muted, toned, type Block } from '../../present/kit/document'
import { layout, type Line } from '../../present/kit/layout'
import { pad } from '../../present/kit/width'
import { defineKeys, useKeys } from '../keys'
import { useKeyName } from '../keys/mentions'
import { errorBlock } from '../shell/message-line'
import type { Key } from '../terminal/keyboard'
import { useApp, useRemembered, type Running, type Size } from '../ui'
import { boxLines, choiceLine, nextBox, toggleBox } from './choice-fields'
import { explainIgnoredKey, STILL_WORKING } from './confirm'
import { Dialog, useClose, useDialogRoom } from './dialog'
import { makeClickable } from './lines'
import { clamp } from './movement'
import { padLine } from './panel'
import { SIGNING_IN, useTask, type Task, type Work } from './task'
import { renderTextAreaLines, applyEditKey, renderFieldLine, createFieldState, type TextFieldState } from './text-field'
import { keysOf } from '../../base/json'

export interface FormField {
  label: string
  /** The field takes several lines of text. By default, a field without `choices` or `boxes` takes one line. */
  multiline?: boolean
  /** The multiline field fills all the available height. */
  tall?: boolean
  /** Maps each choice to its label. The first choice is the default. */
  choices?: Readonly<Record<string, string>>
  /** Maps each checkbox to its label. The field's value is a comma-separated list of the ticked boxes. */
  boxes?: Readonly<Record<string, string>>
  initial?: string | undefined
  /** The initial caret position. The default is the end of the text. */
  caret?: number
  placeholder?: string
  required?: boolean
  secret?: boolean
  /** The field holds a one-time code. It is cleared after sending, so that a rejected code is not sent again. */
  once?: boolean
  lowerCase?: boolean
  /** Validates a non-empty value, and throws if the value is invalid. */
  check?: (value: string) => unknown
}

export type FormValues<Name extends string> = Record<Name, string>

export interface FormSpec<Name extends string> {
  fields: Record<Name, FormField>
  /** The typed values are remembered under this name until the form is sent. */
  draft?: string
  /**
   * Sends the form. A returned string is shown as a toast. If the function throws, the form stays open and shows the
   * error. To ask for confirmation first, return false and call `finish` later.
   */
  onSubmit: (values: FormValues<Name>, running: Running & { finish: () => void }) => ReturnType<Work>
}

export const FORM_KEYS = defineKeys(
  'Dialogs',
  'Forms',
  {
    enter: { keys: ['enter'], does: 'Send the form, or go to the next field that is needed', hint: 'send' },
    send: { keys: ['ctrl-s'], does: 'Send it from a long text, where Enter starts a new line', hint: 'send' },
    next: { keys: ['tab'], does: 'Go to the next field', hint: 'next' },
    previous: { keys: ['shift-tab'], does: 'Go to the field before' },
    tick: { keys: ['space'], does: 'Tick a box or clear it, or change a choice', hint: 'tick', outsideText: true },
    nextChoice: { keys: ['right'], does: 'Go to the next choice or box', hint: 'choose', outsideText: true },
    previousChoice: { keys: ['left'], does: 'Go to the previous choice or box', outsideText: true },
    editor: { keys: ['ctrl-e'], does: 'Write a long text in $VISUAL or $EDITOR', hint: 'editor' },
    clear: { keys: ['ctrl-l'], does: 'Clear the form' },
    cancel: { keys: ['esc'], does: 'Close it. What you typed is there when you open it again', hint: 'close' },
  },
  { field: 'lines' },
)

interface FormOptions {
  onDone?: () => void
  onCancel?: () => void
  /** Lets a burst of keys send the form, because a password manager types a whole line and Enter at once. */
  signsIn?: boolean
}

export interface FormState<Name extends string> {
  values: FormValues<Name>
  lines: Line[]
  task: Task
  submit: () => Promise<void>
  clear: () => void
}

function initialText({ initial, choices = {} }: FormField): string {
  return initial ?? Object.keys(choices)[0] ?? ''
}

/** Returns the values that differ from their fields' initial values. */
export function findChangedValues<Name extends string>(
  fields: Record<Name, FormField>,
  values: FormValues<Name>,
): Partial<FormValues<Name>> {
  const changed = keysOf(values).filter((name) => values[name].trim() !== initialText(fields[name]).trim())
  return Object.fromEntries(changed.map((name) => [name, values[name].trim()])) as Partial<FormValues<Name>>
}

type Entered = Partial<Record<string, TextFieldState>>

/** Returns the unsent contents of the fields that the user has edited. */
export function useDraft(draft: string | undefined): ReturnType<typeof useRemembered<Entered>> {
  return useRemembered<Entered>(draft && `draft ${draft}`, {})
}

export function countDrafts(remembered: ReadonlyMap<string, unknown>): number {
  const drafts = [...remembered].flatMap(([name, entered]) => (name.startsWith('draft ') ? [entered as Entered] : []))
  return drafts.filter((entered) => Object.values(entered).some((field) => field?.text.trim())).length
}

/** Binds a form's keys, and returns its state and lines for a dialog or a screen to display. */
export function useForm<Name extends string>(
  { fields, draft, onSubmit }: FormSpec<Name>,
  room: Size,
  { onDone, onCancel, signsIn }: FormOptions,
): FormState<Name> {
  const { controls, warn, formatAdvice, stop } = useApp()
  const task = useTask(signsIn ? SIGNING_IN : undefined)
  const tickKey = useKeyName(FORM_KEYS, 'tick')
  const [entered, setEntered] = useDraft(draft)
  const [focus, setFocus] = useState(() => (signsIn && Object.values<FormField>(fields)[0]?.initial ? 1 : 0))
  const rows = Object.entries<FormField>(fields).map(([name, field]) => {
    const text = initialText(field)
    const state = entered[name] ?? { text, caret: field.caret ?? (field.boxes ? 0 : text.length) }
    return { ...field, name, state }
  })
  const values = Object.fromEntries(rows.map((row) => [row.name, row.state.text])) as FormValues<Name>
  const at = Math.min(focus, rows.length - 1)
  const current = rows[at]
  if (!current) throw new Error('a form has no fields')

  const set = (state: TextFieldState): void => {
    task.setError(undefined)
    const text = current.lowerCase ? state.text.toLowerCase() : state.text
    setEntered((all) => ({ ...all, [current.name]: { ...state, text } }))
  }
  const clear = (): void => {
    setEntered(() => ({}))
    setFocus(0)
    task.setError(undefined)
  }
  const step = (by: number): void => setFocus((at + by + rows.length) % rows.length)

  async function submit(): Promise<void> {
    for (const [index, { name, label, required, tall, boxes, check, state }] of rows.entries()) {
      // A template that the user has not edited counts as empty.
      if (tall && required && !entered[name] && index > at) return setFocus(index)
      try {
        if (state.text.trim()) check?.(state.text)
        else if (required && index > at) return setFocus(index)
        else if (required)
          throw invalid(boxes ? `${label}: tick at least one, with ${tickKey}.` : `${label} is needed.`)
      } catch (error) {
        setFocus(index)
        return task.setError(error)
      }
    }
    const finish = (): void => {
      clear()
      onDone?.()
    }
    if (await task.run((running) => onSubmit(values, { ...running, finish }))) return finish()
    for (const [index, { name, once }] of rows.entries()) {
      if (!once) continue
      setEntered((all) => ({ ...all, [name]: undefined }))
      setFocus(index)
    }
  }

  const send = (key: Key): unknown => (key.burst && !signsIn ? warn(explainIgnoredKey(key)) : submit())
  const onText = (key: Key): void => {
    if (task.running) return
    if (key.name === 'pasted-enter' && !current.multiline) return void send(key)
    const isEnter = key.name.endsWith('enter') && current.multiline
    const state =
      current.choices || current.boxes
        ? current.state
        : applyEditKey(current.state, isEnter ? { ...key, text: '\n' } : key, current.multiline)
    if (state !== current.state) set(state)
    else if (key.name === 'up' || key.name === 'down') step(key.name === 'up' ? -1 : 1)
  }
  const change = (by: number): void => {
    if (current.boxes) return set(nextBox(current.boxes, current.state, by))
    const all = Object.keys(current.choices ?? {})
    set(createFieldState(all.at((all.indexOf(current.state.text) + by) % all.length) ?? ''))
  }
  const hasChoices = current.choices ?? current.boxes
  const tick = (): void => (current.boxes ? set(toggleBox(current.boxes, current.state)) : change(1))
  const writing = current.multiline && (current.required || current.state.text !== '')
  const idle = <T,>(handler: T): T | string => (task.running && handler ? STILL_WORKING : handler)
  useKeys(
    FORM_KEYS,
    {
      enter: idle(writing ? undefined : send),
      send: idle(send),
      next: rows.length > 1 ? () => step(1) : undefined,
      previous: () => step(-1),
      tick: idle(hasChoices && tick),
      nextChoice: idle(hasChoices && (() => change(1))),
      previousChoice: idle(hasChoices && (() => change(-1))),
      editor: idle(current.multiline ? () => set(createFieldState(controls.edit(current.state.text))) : undefined),
      clear: idle(clear),
      cancel: task.running && onCancel ? stop : onCancel,
    },
    { onText, hints: { send: writing ? undefined : '', tick: current.boxes ? undefined : '' } },
  )

  const failure = task.error ? layout(['', errorBlock(task.error, formatAdvice)], room.width) : []
  const labelWidth = Math.max(...rows.map((row) => row.label.length)) + 2
  const areaHeight = clamp(
    Math.floor((room.height - rows.length - failure.length) / Math.max(1, rows.filter((row) => row.multiline).length)) +
      1,
    1,
    rows.some((row) => row.tall) ? Infinity : 6,
  )
  const lines = rows.flatMap((row, index) => {
    const focused = index === at
    const look = { ...row, focused, width: room.width - labelWidth - 2 }
    const label = pad(row.label, labelWidth)
    const start = focused ? [toned('▸ ', 'accent'), bold(label)] : [muted(`  ${label}`)]
    const body = row.choices
      ? [choiceLine(row.choices, row.state.text, look.width)]
      : row.boxes
        ? boxLines(row.boxes, row.state, look)
        : row.multiline
          ? renderTextAreaLines(row.state, look, areaHeight)
          : [renderFieldLine(row.state, look)]
    const margin = [{ text: ' '.repeat(labelWidth + 2) }]
    return body.map((cells, line) =>
      makeClickable(padLine([...(line === 0 ? start : margin), ...cells], room.width), () => setFocus(index)),
    )
  })
  return { values, lines: [...lines, ...failure], task, submit, clear }
}

export interface FormProps<Name extends string> extends FormSpec<Name> {
  title: string
  /** Text above the fields that explains what sending the form will do. */
  intro?: Block[]
}

export function Form<Name extends string>({ title, intro = [], ...spec }: FormProps<Name>): ReactElement {
  const close = useClose()
  const room = useDialogRoom(Object.values<FormField>(spec.fields).some((field) => field.tall) ? 100 : 72)
  const above = intro.length > 0 ? [...layout(intro, room.width).slice(0, Math.floor(room.height / 2)), []] : []
  const { lines } = useForm(spec, { ...room, height: room.height - above.length }, { onDone: close, onCancel: close })
  return <Dialog title={title} room={room} lines={[...above, ...lines].slice(-room.height)} />
}
