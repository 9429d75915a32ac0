// Reading what was typed into a form.
import { words } from '../../present/kit/format'

/** A list with commas. */
export function items(text: string): string[] {
  return text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean)
}

/** A field's choices, from values that read well as words. */
export function worded(values: readonly string[]): Record<string, string> {
  return Object.fromEntries(values.map((value) => [value, words(value)]))
}
