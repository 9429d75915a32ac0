import { useState, type ReactElement } from 'react'
import { bold, heading, muted, type Block } from '../../present/kit/document'
import { pad } from '../../present/kit/width'
import { keyLabel, KeyMapContext, type Binding } from '../keys'
import { useProvided } from '../ui'
import { Reader } from '../widgets/reader'

const KEY_WIDTH = 16

function helpBlocks(all: Binding[], search: string): Block[] {
  const bindings = all.filter((binding) => {
    const text = `${keyLabel(binding)} ${binding.does} ${binding.command ?? ''} ${binding.group}`.toLowerCase()
    return search.split(/\s+/).every((word) => text.includes(word))
  })
  if (bindings.length === 0) return ['No key here matches.']
  const groups = [...new Set(bindings.map((binding) => binding.group))]
  const row = (binding: Binding): Block => ({
    kind: 'text',
    hanging: KEY_WIDTH,
    spans: [
      bold(pad(keyLabel(binding), KEY_WIDTH)),
      typeof binding.handler === 'string' ? muted(`${binding.does}. ${binding.handler}`) : binding.does,
    ],
  })
  return groups.flatMap((group, index) => [
    ...(index > 0 ? [''] : []),
    heading(group),
    ...bindings.filter((binding) => binding.group === group).map(row),
  ])
}

/** The keys of the screen below, with the reason for each one that is unavailable. */
export function Help(): ReactElement {
  const map = useProvided(KeyMapContext)
  const [bindings] = useState(() => map.bindings(0))
  return <Reader title="Keys" blocks={(search) => helpBlocks(bindings, search)} width={84} />
}
