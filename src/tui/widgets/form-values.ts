// Reading what was typed into a form.
import { homedir } from 'node:os'
import { words } from '../../present/kit/format'

/** No shell has seen it: a dropped file comes quoted, and `~` is still `~`. */
export function pathFrom(typed: string): string {
  return typed
    .trim()
    .replace(/^(['"])(.*)\1$/, '$2')
    .replace(/^~(?=[/\\])/, homedir)
}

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
