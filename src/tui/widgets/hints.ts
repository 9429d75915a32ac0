import { useContext, useSyncExternalStore } from 'react'
import { bold, muted } from '../../present/kit/document'
import { lineWidth, type Line } from '../../present/kit/layout'
import { formatKeyLabel, KeyMapContext, LayerContext, type Binding } from '../keys'
import { useProvided } from '../ui'

/** The hints for help and for closing are shown however narrow the footer is. */
function isPinned({ defaultKeys }: Binding): boolean {
  return defaultKeys[0] === '?' || defaultKeys[0] === 'esc'
}

function serializeHints(bindings: Binding[]): string {
  const live = bindings.filter(
    (binding) =>
      binding.hint &&
      typeof binding.handler !== 'string' &&
      bindings.find((other) => other.keys.includes(binding.keys[0] ?? '')) === binding,
  )
  const weight = ({ defaultKeys, minor, table }: Binding): number =>
    defaultKeys[0] === 'enter' ? 0 : table.name === 'global' ? 3 : minor ? 2 : 1
  return live
    .sort((a, b) => weight(a) - weight(b))
    .map((binding) => `${formatKeyLabel(binding, 1)}\t${binding.hint}\t${isPinned(binding) ? 'pinned' : ''}`)
    .join('\n')
}

/** Returns hints for the keys that currently work on this layer, as many as fit in `width`. */
export function useHints(width: number): Line {
  const map = useProvided(KeyMapContext)
  const layer = useContext(LayerContext)
  // The snapshot is a string, so that binding the same keys again does not trigger another render.
  const text = useSyncExternalStore(map.subscribe, () =>
    serializeHints(map.bindings(Math.floor(map.topLayer) === layer ? map.topLayer : layer)),
  )
  const all = text ? text.split('\n').map((hint) => hint.split('\t')) : []
  const first = all.filter(([, , pinned]) => !pinned)
  const last = all.filter(([, , pinned]) => pinned)
  for (let count = first.length; ; count--) {
    const shown = [...first.slice(0, count), ...last]
    const line = shown.flatMap(([key = '', hint], index) => [bold(index > 0 ? `  ${key}` : key), muted(` ${hint}`)])
    if (count === 0 || lineWidth(line) <= width) return line
  }
}
