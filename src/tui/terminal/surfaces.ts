// Tracks where lines are drawn, to find the cell under the mouse and the position of the caret.
import type { DOMElement } from 'ink'
import { createContext } from 'react'
import type { Styled } from '../../present/kit/document'
import { lineWidth } from '../../present/kit/layout'
import { measureWidth } from '../../present/kit/width'

/** A zero-based position on the screen. */
export interface ScreenPoint {
  column: number
  row: number
}

/** A span of a laid-out line, with the properties that only the interface uses. */
export interface Cell extends Styled {
  /** The terminal's cursor is placed at the start of this cell. */
  caret?: boolean
  /** The cell is a search match, and is drawn in reverse video. */
  match?: boolean
  /** The cell is part of the selected row. */
  bar?: boolean
  /** The cell's mouse handlers also apply to this many cells after it, which saves copying them to each cell. */
  covers?: number
  onClick?: () => unknown
  /** Handles the mouse wheel over this cell. `direction` is 1 for down and -1 for up. */
  onWheel?: (direction: number) => void
}

interface Surface {
  node: DOMElement
  /** The key layer that the lines belong to. */
  layer: number
  lines: readonly (readonly Cell[])[]
}

function findOrigin(node: DOMElement): ScreenPoint {
  const origin = { column: 0, row: 0 }
  for (let box: DOMElement | undefined = node; box; box = box.parentNode) {
    origin.column += box.yogaNode?.getComputedLeft() ?? 0
    origin.row += box.yogaNode?.getComputedTop() ?? 0
  }
  return origin
}

export class Surfaces {
  private readonly all = new Set<Surface>()

  /** Registers drawn lines, and returns a function that removes them. */
  add(surface: Surface): () => void {
    this.all.add(surface)
    return () => void this.all.delete(surface)
  }

  /** Returns the cell that holds the mouse handlers for a position. */
  findCell(point: ScreenPoint, layer: number): Cell | undefined {
    for (const { node, lines } of this.listOn(layer)) {
      const origin = findOrigin(node)
      let end = origin.column
      if (point.column < end) continue
      const line = lines[point.row - origin.row] ?? []
      const hit = line.findIndex(({ text }) => (end += measureWidth(text)) > point.column)
      if (hit !== -1) return line.find(({ covers = 0 }, index) => index + covers >= hit)
    }
    return undefined
  }

  findCaret(layer: number): ScreenPoint | undefined {
    for (const { node, lines } of this.listOn(layer)) {
      for (const [row, line] of lines.entries()) {
        const index = line.findIndex((cell) => cell.caret)
        if (index === -1) continue
        const origin = findOrigin(node)
        return { column: origin.column + lineWidth(line.slice(0, index)), row: origin.row + row }
      }
    }
    return undefined
  }

  private listOn(layer: number): Surface[] {
    return [...this.all].filter((surface) => surface.layer === layer)
  }
}

export const SurfacesContext = createContext<Surfaces | undefined>(undefined)
