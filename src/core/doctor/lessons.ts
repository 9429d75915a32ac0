// Collects the corrections that are being learnt, and the questions that remain open.
import {
  checkCorrections,
  NO_SUCH_FIELD,
  listDefaultCorrections,
  type Corrections,
  type PlacedField,
} from '../../api/wire/corrections'
import type { Diagnostic } from '../../base/diagnostic'
import { findRefusal } from '../../base/errors'
import { entryOf } from '../../base/json'

/** A question that only the user can answer. Each choice is the set of corrections for that answer. */
export interface OpenQuestion {
  about: string
  choices: Corrections[]
  /** The titles of records that have the value in question. They are shown to the user, and are never published. */
  examples?: string[]
}

export function fieldKey({ owner, name }: PlacedField): string {
  return `fields.${owner}.${name}`
}

export class Lessons {
  corrections: Corrections
  readonly questions: OpenQuestion[] = []
  /** Warnings about what could not be learnt. They are safe to publish. */
  readonly diagnostics: Diagnostic[] = []
  private readonly defaults = listDefaultCorrections()

  constructor(start: Corrections) {
    this.corrections = start
  }

  /**
   * Sets a correction, or restores the default if `value` is undefined. Values that `config set` would refuse are
   * skipped.
   */
  set(key: string, value: string | undefined): void {
    // A route moves with its collection, so its default path may need to be stored explicitly.
    const isDefault = value === undefined || (!key.startsWith('routes.') && value === this.defaults.get(key))
    if (isDefault)
      this.corrections = Object.fromEntries(Object.entries(this.corrections).filter(([one]) => one !== key))
    else if (value === entryOf(this.corrections, key)) return
    else if (this.allows({ [key]: value })) this.corrections = { ...this.corrections, [key]: value }
    else
      this.diagnostics.push({
        level: 'warning',
        message: `What was found for ${key} clashes with another name or path, so it was left alone.`,
      })
  }

  /** Whether a correction other than `none` is in force for the key. The docs alone never replace such a correction. */
  has(key: string): boolean {
    return (entryOf(this.corrections, key) ?? NO_SUCH_FIELD) !== NO_SUCH_FIELD
  }

  /** Stores a default that traffic has confirmed against the docs, so that a later run does not follow the docs. */
  confirmDefault(key: string): void {
    const value = this.defaults.get(key)
    if (value !== undefined && !this.has(key)) this.corrections = { ...this.corrections, [key]: value }
  }

  ask(about: string, choices: Corrections[], examples?: string[]): void {
    const allowed = choices.filter((choice) => this.allows(choice))
    if (allowed.length > 0) this.questions.push({ about, choices: allowed, ...(examples && { examples }) })
  }

  /** Asks the user which of these values a key should have. */
  askFor(key: string, about: string, values: string[]): void {
    const choices = values.map((value) => ({ [key]: value }))
    this.ask(about, choices)
  }

  private allows(choice: Corrections): boolean {
    return !findRefusal(() => checkCorrections({ ...this.corrections, ...choice }, Object.keys(choice)))
  }
}
