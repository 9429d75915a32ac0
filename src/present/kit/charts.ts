// Charts as laid-out lines. Each carries its figures, so that none depends on colour.
import { AUDIT_PROGRESS } from '../../api/vocabulary'
import { bold, muted, toned, type Span, type Tone } from './document'
import { compact, scoreTone } from './format'
import { clip, lineWidth, safe, type Line } from './layout'
import { pad, truncate, widthOf } from './width'

const EIGHTHS_WIDE = ['', '▏', '▎', '▍', '▌', '▋', '▊', '▉']
const EIGHTHS_HIGH = ' ▁▂▃▄▅▆▇█'

/** In eighths of a cell. Anything above zero shows. */
function eighths(value: number, most: number, cells: number): number {
  return value > 0 && cells > 0 ? Math.max(1, Math.round((Math.min(value, most) / most) * cells * 8)) : 0
}

export interface Bar {
  label: Span
  value: number
  tone?: Tone | undefined
}

/** A line for each bar: its label, its figure and its length. */
export function barChart(bars: readonly Bar[], width: number): Line[] {
  const most = Math.max(0, ...bars.map((bar) => bar.value))
  const figureWidth = Math.max(0, ...bars.map((bar) => compact(bar.value).length))
  const longest = Math.max(0, ...bars.map((bar) => widthOf(safe(bar.label).text)))
  const labelWidth = Math.max(0, Math.min(longest, width - figureWidth - 7))
  return bars.map(({ label, value, tone = 'accent' }) => {
    const name = safe(label)
    const length = eighths(value, most, width - labelWidth - figureWidth - 3)
    return [
      { ...name, text: pad(truncate(name.text, labelWidth), labelWidth) },
      { text: `  ${pad(compact(value), figureWidth, 'right')} ` },
      toned('█'.repeat(length >> 3) + (EIGHTHS_WIDE[length % 8] ?? ''), tone),
    ]
  })
}

/** The value that each cell shows. Where cells are few, one shows the highest of its values, so that no peak is lost. */
function resampled(values: readonly number[], cells: number): (number | undefined)[] {
  const step = Math.floor(cells / values.length)
  if (step >= 2) return values.flatMap((value) => [...new Array<number>(step - 1).fill(value), undefined]).slice(0, -1)
  const start = (cell: number): number => Math.floor((cell * values.length) / cells)
  return Array.from({ length: cells }, (_, cell) =>
    Math.max(0, ...values.slice(start(cell), Math.max(start(cell + 1), start(cell) + 1))),
  )
}

/** Columns from old to new over an axis with the two given labels. It is `height` lines with the axis. */
export function columnChart(values: readonly number[], ends: [string, string], width: number, height: number): Line[] {
  const most = Math.max(0, ...values)
  const scaleWidth = compact(most).length + 1
  const shown = values.length > 0 ? resampled(values, Math.max(1, width - scaleWidth)) : []
  const rows = Math.max(1, height - 1)
  const lines = Array.from({ length: rows }, (_, row): Line => {
    const isFloor = row === rows - 1
    const cells = shown.map((value) => {
      if (value === 0 && isFloor) return '·'
      return EIGHTHS_HIGH[Math.max(0, Math.min(8, eighths(value ?? 0, most, rows) - (rows - 1 - row) * 8))]
    })
    const scale = row === 0 ? compact(most) : isFloor ? '0' : ''
    return [muted(`${pad(scale, scaleWidth - 1, 'right')} `), toned(cells.join(''), 'accent')]
  })
  const axis = pad(ends[0], Math.max(shown.length - ends[1].length, ends[0].length + 1)) + ends[1]
  return [...lines, clip([muted(' '.repeat(scaleWidth) + axis)], width)]
}

/** A security score, from 0 to 100. */
export function gauge(score: number, width: number): Line {
  const figure = [bold(String(Math.round(score)), scoreTone(score)), muted(' / 100  ')]
  const cells = Math.max(0, width - lineWidth(figure))
  const filled = Math.floor((Math.max(0, Math.min(score, 100)) / 100) * cells)
  return [...figure, toned('█'.repeat(filled), scoreTone(score)), muted('░'.repeat(cells - filled))]
}

type Stage = [name: string, from: (typeof AUDIT_PROGRESS)[number]]

const SCAN_STAGES: Stage[] = [
  ['Pending', 'pending'],
  ['Scanning', 'started'],
  ['Completed', 'reported'],
]
const PENTEST_STAGES: Stage[] = [
  ['Pending', 'pending'],
  ['Scanning', 'started'],
  ['Testing', 'manual'],
  ['Review', 'review'],
  ['Reported', 'reported'],
  ['Re-audit', 'reaudit'],
  ['Completed', 'completed'],
]

/** The stages of an audit: passed, reached and to come. None for a progress that we do not know. */
export function stages(audit: { mode: string | null; progress: string | null }, cancelled: boolean): Span[] {
  const reached = AUDIT_PROGRESS.findIndex((progress) => progress === audit.progress)
  if (reached === -1) return []
  // Not every audit has a re-audit, so it is listed only while there is one.
  const all = (audit.mode === 'automated' ? SCAN_STAGES : PENTEST_STAGES).filter(
    ([, from]) => from !== 'reaudit' || audit.progress === 'reaudit',
  )
  const at = all.findLastIndex(([, from]) => AUDIT_PROGRESS.indexOf(from) <= reached)
  return all.map(([name], index) => {
    if (index === at && cancelled) return bold(`✗ ${name}`, 'warn')
    if (index < at || at === all.length - 1) return toned(`✓ ${name}`, 'good')
    return index === at ? bold(`● ${name}`, 'accent') : muted(`○ ${name}`)
  })
}
