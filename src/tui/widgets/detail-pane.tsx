import { useMemo, type ReactElement } from 'react'
import type { Block } from '../../present/kit/document'
import { layout } from '../../present/kit/layout'
import { errorBlock, RETRY } from '../status'
import { useSize, useUi } from '../ui'
import { Lines } from './lines'
import { useScroll } from './movement'
import { inside, panel, placeholders, type Panel } from './panel'

/** Prose is hard to read in longer lines than this. */
const MEASURE = 110

interface Props extends Pick<Panel, 'title' | 'facts'> {
  /** Undefined while it loads. Keep the array between renders, so that a long text is laid out once. */
  blocks: Block[] | undefined
  /** The block to start at. */
  anchor?: number | undefined
  error?: unknown
}

/** One record, filling the page. It scrolls. */
export function DetailPane({ title, facts, blocks, anchor, error }: Props): ReactElement {
  const { place, spell } = useUi()
  const size = useSize()
  const room = inside(size)
  const width = Math.min(room.width, MEASURE)
  const [above, below] = useMemo(
    () => [layout(blocks?.slice(0, anchor ?? 0) ?? [], width), layout(blocks?.slice(anchor ?? 0) ?? [], width)],
    [blocks, anchor, width],
  )
  const failure = error ? [...layout([errorBlock(error, spell, RETRY)], room.width), []] : []
  const all = blocks || error ? [...above, ...below] : placeholders(room.height, width)
  const { lines, where } = useScroll(all, room.height - failure.length, `scroll ${place.path}`, above.length)
  return <Lines lines={panel({ title, facts, lines: [...failure, ...lines], foot: where ? [where] : [] }, size)} />
}
