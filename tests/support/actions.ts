import type { Action } from '../../src/actions/action'

function actionsIn(name: string, value: any): [name: string, action: Action][] {
  if (typeof value !== 'object' || value === null) return []
  if (value.command && value.plan) return [[name, value]]
  return Object.entries(value).flatMap(([key, inner]) => actionsIn(name ? `${name}.${key}` : key, inner))
}

/** Every action that is exported, so that a new one cannot be missed. */
export const allActions = Object.entries(import.meta.glob<object>('../../src/actions/*/*.ts', { eager: true })).flatMap(
  ([path, exported]) =>
    actionsIn('', { ...exported }).map(([name, action]) => ({ name, action, area: path.split('/').at(-2)! })),
)
