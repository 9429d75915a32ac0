import { useState, type ReactElement } from 'react'
import { bold, heading, muted, type Block } from '../../present/kit/document'
import { pad } from '../../present/kit/width'
import { formatKeyLabel, KeyMapContext, SECTIONS, type Binding, type KeyTable } from '../keys'
import { useProvided } from '../ui'
import { Reader } from '../widgets/reader'

/** A screen can borrow a table from another area, so all the areas' sections have the same rank. */
function rankSection({ section }: KeyTable): number {
  return Math.min(SECTIONS.indexOf(section), SECTIONS.indexOf('Home'))
}

/** The screen's own tables come first. Among them, the table with the most keys is the main one. */
function compareTables(a: KeyTable, b: KeyTable): number {
  return rankSection(b) - rankSection(a) || Object.keys(b.keys).length - Object.keys(a.keys).length
}

function buildRow(binding: Binding, keyWidth: number): Block {
  const description = typeof binding.handler === 'string' ? muted(`${binding.does}. ${binding.handler}`) : binding.does
  return { kind: 'text', hanging: keyWidth, spans: [bold(pad(formatKeyLabel(binding), keyWidth)), description] }
}

function buildHelp(all: Binding[], search: string): Block[] {
  const bindings = all.filter((binding) => {
    const text =
      `${formatKeyLabel(binding)} ${binding.does} ${binding.command ?? ''} ${binding.table.title}`.toLowerCase()
    return search.split(/\s+/).every((word) => text.includes(word))
  })
  if (bindings.length === 0) return ['No key here matches.']
  const keyWidth = Math.max(...all.map((binding) => formatKeyLabel(binding).length)) + 2
  const tables = [...new Set(bindings.map(({ table }) => table))].sort(compareTables)
  return tables.flatMap((table, index) => [
    ...(index > 0 ? [''] : []),
    heading(table.title),
    ...bindings.filter((binding) => binding.table === table).map((binding) => buildRow(binding, keyWidth)),
  ])
}

/** Lists the keys of the current screen, with the reason why any key is unavailable. */
export function Help(): ReactElement {
  const map = useProvided(KeyMapContext)
  const [bindings] = useState(() => map.bindings(0))
  return <Reader title="Keys" blocks={(search) => buildHelp(bindings, search)} width={84} />
}
