import { Box, Transform, type DOMElement } from 'ink'
import { createContext, useContext, useLayoutEffect, useRef, type ReactElement } from 'react'
import { paint } from '../../present/kit/layout'
import { LayerContext } from '../keys'
import { SurfacesContext, type Cell } from '../terminal/surfaces'
import type { TerminalControls } from '../terminal/terminal'
import { useApp, useProvided, useSize } from '../ui'

export type { Cell }

/** Makes every cell of a line respond to a mouse click. */
export function makeClickable(line: readonly Cell[], onClick: Cell['onClick']): Cell[] {
  return [{ text: '', covers: line.length, onClick }, ...line]
}

/** True for components that are behind a dialog. */
export const CoveredContext = createContext(false)

function dim(line: readonly Cell[]): Cell[] {
  return [{ text: line.map((cell) => cell.text).join(''), tone: 'muted' }]
}

function reverse(text: string): string {
  return `\x1b[7m${text}\x1b[27m`
}

function drawCell(cell: Cell, { colour, theme }: TerminalControls): string {
  if (cell.text === '') return ''
  if (cell.match) return reverse(paint([cell], colour, theme.tones))
  if (!cell.bar || !colour) return paint([cell], colour, theme.tones)
  if (theme.selection) return `\x1b[${theme.selection}m${paint([{ ...cell, bold: true }], true, theme.tones)}\x1b[49m`
  // In reverse video each tone would become a different background, so the whole row takes one tone.
  // A sparkline is not reversed, because its bars would then look like gaps.
  const parts = cell.text.split(/([▁-█]+)/).map((text, index) => {
    if (index % 2 === 1) return paint([{ ...cell, text }], true, theme.tones)
    return text && reverse(paint([{ text, tone: 'accent', bold: true }], true, theme.tones))
  })
  return parts.join('')
}

/**
 * Draws lines that `present/kit/layout` has already escaped and fitted. The lines pass through a Transform, because Ink
 * would otherwise measure and wrap each line again, which is a third of the cost of a frame.
 */
export function Lines({ lines }: { lines: readonly (readonly Cell[])[] }): ReactElement | null {
  const { controls } = useApp()
  const covered = useContext(CoveredContext)
  const layer = useContext(LayerContext)
  const surfaces = useProvided(SurfacesContext)
  const box = useRef<DOMElement>(null)
  // The lines are cut to the available height, so that a screen cannot push the rest of the frame off the terminal.
  const visible = lines.slice(0, useSize().height)
  useLayoutEffect(() => (box.current ? surfaces.add({ node: box.current, layer, lines: visible }) : undefined))
  const drawn = visible.map((line) => (covered ? dim(line) : line).map((cell) => drawCell(cell, controls)).join(''))
  if (drawn.length === 0) return null
  return (
    <Box ref={box} height={drawn.length} flexShrink={0}>
      <Transform transform={(_, row) => drawn[row] ?? ''}>{drawn.map(() => '.').join('\n')}</Transform>
    </Box>
  )
}
