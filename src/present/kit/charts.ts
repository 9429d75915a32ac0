// Draws charts as laid-out lines. Every chart shows its numbers, so that it can be read without colour.
import { AUDIT_PROGRESS, FINISHED_PROGRESS } from '../../api/vocabulary'
import { isOneOf } from '../../base/json'
import { bold, muted, toned, type Span, type Tone } from './document'
import { formatCompactNumber, scoreTone } from './format'
import { clip, lineWidth, safe, type Line } from './layout'
import { pad, truncate, measureWidth } from './width'

const EIGHTHS_HIGH = ' ▁▂▃▄▅▆▇█'
/** These glyphs draw columns that have no gap between them, where full blocks would merge. */
const EIGHTHS_THIN = ' ╻╻╻╻╻┃┃┃'

/** Returns the round number at which a scale ends. The minimum is 10, so that small counts look small. */
function findScaleEnd(values: readonly number[]): number {
  const most = Math.max(10, ...values)
  const unit = 10 ** Math.floor(Math.log10(most))
  return unit * ([1, 2, 3, 4, 5, 6, 8].find((times) => times * unit >= most) ?? 10)
}

/** Returns how many of `steps` a value fills. Any value above zero fills at least one step. */
function countFilledSteps(value: number, end: number, steps: number): number {
  return value > 0 && steps > 0 ? Math.max(1, Math.round((value / end) * steps)) : 0
}

export interface Bar {
  label: Span
  value: number
  tone?: Tone | undefined
}

/**
 * Draws one line per bar, with its label and value, and a last line for the scale. Only `height` bars are drawn,
 * starting at index `top`.
 */
export function barChart(
  bars: readonly Bar[],
  width: number,
  { top = 0, height = Infinity }: { top?: number; height?: number } = {},
): Line[] {
  const end = findScaleEnd(bars.map((bar) => bar.value))
  const figureWidth = Math.max(0, ...bars.map((bar) => formatCompactNumber(bar.value).length))
  const longest = Math.max(0, ...bars.map((bar) => measureWidth(safe(bar.label).text)))
  const labelWidth = Math.max(0, Math.min(longest, width - figureWidth - 9))
  const start = labelWidth + figureWidth + 3
  const cells = width - start
  const lines = bars.slice(top, top + height).map(({ label, value, tone }): Line => {
    const name = safe(label)
    const halves = countFilledSteps(value, end, cells * 2)
    return [
      { ...name, text: pad(truncate(name.text, labelWidth), labelWidth) },
      { text: `  ${pad(formatCompactNumber(value), figureWidth, 'right')} ` },
      toned('━'.repeat(halves >> 1) + '╸'.repeat(halves % 2), tone),
    ]
  })
  const scale = `${' '.repeat(start)}0${formatCompactNumber(end).padStart(cells - 1, '┈')}`
  return [...lines, clip([muted(scale)], width)]
}

export interface Period {
  label: string
  value: number
}

/** Merges neighbouring periods until they fit in `cells`. Each group takes its highest value, so no peak is lost. */
function downsample(periods: readonly Period[], cells: number): Period[] {
  const count = Math.min(cells, periods.length)
  const start = (cell: number): number => Math.floor((cell * periods.length) / count)
  return Array.from({ length: count }, (_, cell) => {
    const group = periods.slice(start(cell), start(cell + 1))
    return { label: group.at(-1)?.label ?? '', value: Math.max(...group.map((period) => period.value)) }
  })
}

/** Builds the horizontal axis. The newest column always has a label, and other labels are evenly spaced. */
function buildAxis(columns: readonly Period[], step: number): [ticks: string, labels: string] {
  const every = Math.ceil((Math.max(0, ...columns.map(({ label }) => label.length)) + 2) / step)
  const ticks = new Array<string>(columns.length * step).fill('─')
  let labels = ''
  for (const [index, { label }] of columns.entries()) {
    const at = index * step + (step > 1 ? 1 : 0)
    const from = at - Math.floor((label.length - 1) / 2)
    if ((columns.length - 1 - index) % every !== 0 || from < 0) continue
    ticks[at] = '┬'
    labels = labels.padEnd(from) + label
  }
  return [ticks.join(''), labels]
}

/** Draws a column chart from oldest to newest, with a scale and a labelled axis. `height` includes the axis. */
export function columnChart(periods: readonly Period[], width: number, height: number): Line[] {
  const end = findScaleEnd(periods.map((period) => period.value))
  const scaleWidth = Math.max(formatCompactNumber(end).length, formatCompactNumber(end / 2).length)
  const room = Math.max(1, width - scaleWidth - 1)
  // The last label is centred under its column, and needs room on the right.
  const cells = Math.max(1, room - Math.floor((periods.at(-1)?.label.length ?? 0) / 2))
  const columns = downsample(periods, cells)
  const step = Math.floor(cells / Math.max(1, columns.length))
  const rows = Math.max(1, height - 2)
  const scale = (figure: string, edge: string): Span => muted(figure.padStart(scaleWidth) + edge)
  const lines = Array.from({ length: rows }, (_, row): Span[] => {
    const bars = columns.map(({ value }) => {
      const eighths = countFilledSteps(value, end, rows * 8) - (rows - 1 - row) * 8
      const cell = (step > 1 ? EIGHTHS_HIGH : EIGHTHS_THIN).charAt(Math.max(0, Math.min(8, eighths)))
      return step > 1 ? ` ${cell.repeat(step > 4 ? 2 : 1)}`.padEnd(step) : cell
    })
    const figure = row === 0 ? formatCompactNumber(end) : row === rows / 2 ? formatCompactNumber(end / 2) : ''
    return [scale(figure, figure ? '┤' : '│'), bars.join('')]
  })
  const [ticks, labels] = buildAxis(columns, step)
  return [...lines, [scale('0', `└${ticks}`)], [scale('', ` ${labels}`)]].map((line) => clip(line, width))
}

/** Draws a thin progress bar for a fraction from 0 to 1. */
export function meter(share: number, width: number, tone: Tone): Line {
  const cells = Math.floor(Math.max(0, Math.min(share, 1)) * width)
  return [toned('━'.repeat(cells), tone), muted('┈'.repeat(width - cells))]
}

/** Draws a security score from 0 to 100 as a number and a bar. */
export function gauge(score: number, width: number): Line {
  const figure = [bold(String(Math.round(score)), scoreTone(score)), muted(' / 100  ')]
  return [...figure, ...meter(score / 100, Math.max(0, width - lineWidth(figure)), scoreTone(score))]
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

/** Lists an audit's past, current and future stages. The list is empty if the audit's progress is an unknown value. */
export function stages(audit: { mode: string | null; progress: string | null }, cancelled: boolean): Span[] {
  const reached = AUDIT_PROGRESS.findIndex((progress) => progress === audit.progress)
  if (reached === -1) return []
  // Not every audit has a re-audit, so that stage is listed only while a re-audit is running.
  const all = (audit.mode === 'automated' ? SCAN_STAGES : PENTEST_STAGES).filter(
    ([, from]) => from !== 'reaudit' || audit.progress === 'reaudit',
  )
  const at = all.findLastIndex(([, from]) => AUDIT_PROGRESS.indexOf(from) <= reached)
  const isFinished = isOneOf(FINISHED_PROGRESS, audit.progress)
  return all.map(([name], index) => {
    if (index === at && cancelled) return bold(`✗ ${name}`, 'warn')
    if (index < at || at === all.length - 1) return toned(`✓ ${name}`, 'good')
    return index === at ? bold(`● ${name}`, isFinished ? 'good' : 'active') : muted(`○ ${name}`)
  })
}

/** Draws one cell for each value. Zero is a baseline, so that the length of a quiet period is visible. */
export function drawSparkline(values: readonly number[]): string {
  const end = Math.max(10, ...values)
  return values.map((value) => EIGHTHS_HIGH.charAt(1 + countFilledSteps(value, end, 7))).join('')
}
