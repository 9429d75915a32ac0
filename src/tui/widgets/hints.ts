import { useContext, useSyncExternalStore } from 'react'
import { bold, muted } from '../../present/kit/document'
import { lineWidth, type Line } from '../../present/kit/layout'
import { keyLabel, KeyMapContext, LayerContext, type Binding } from '../keys'
import { useProvided } from '../ui'

/** The way out and the way to the rest are never the ones to be dropped. */
const ALWAYS = ['?', 'esc']

function hintsOf(bindings: Binding[]): string {
  const live = bindings.filter(
    (binding) =>
      binding.hint &&
      typeof binding.handler !== 'string' &&
      bindings.find((other) => other.keys.includes(binding.keys[0] ?? '')) === binding,
  )
  const weight = ({ keys, minor, group }: Binding): number =>
    keys[0] === 'enter' ? 0 : group === 'Everywhere' ? 3 : minor ? 2 : 1
  return live
    .sort((a, b) => weight(a) - weight(b))
    .map((binding) => `${keyLabel(binding, 1)}\t${binding.hint}`)
    .join('\n')
}

/** The keys that work on this layer now, as many as fit. */
export function useHints(width: number): Line {
  const map = useProvided(KeyMapContext)
  const layer = useContext(LayerContext)
  // As one string, so that a render which binds the same keys again does not cause another.
  const text = useSyncExternalStore(map.subscribe, () =>
    hintsOf(map.bindings(Math.floor(map.topLayer) === layer ? map.topLayer : layer)),
  )
  const all = text ? text.split('\n').map((hint) => hint.split('\t')) : []
  const [last, first] = [true, false].map((kept) => all.filter(([key = '']) => ALWAYS.includes(key) === kept))
  for (let count = first?.length ?? 0; ; count--) {
    const shown = [...(first ?? []).slice(0, count), ...(last ?? [])]
    const line = shown.flatMap(([key = '', hint], index) => [bold(index > 0 ? `  ${key}` : key), muted(` ${hint}`)])
    if (count === 0 || lineWidth(line) <= width) return line
  }
}
