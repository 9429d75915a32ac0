// Charts as laid-out lines. Each carries its figures, so that none depends on colour.
import { AUDIT_PROGRESS, FINISHED_PROGRESS } from '../../api/vocabulary'
import { isOneOf } from '../../base/json'
import { bold, muted, toned, type Span, type Tone } from './document'
import { compact, scoreTone } from './format'
import { clip, lineWidth, safe, type Line } from './layout'
import { pad, truncate, widthOf } from './width'

const EIGHTHS_HIGH = ' ▁▂▃▄▅▆▇█'
/** For columns with no space between them, where blocks would merge. */
const EIGHTHS_THIN = ' ╻╻╻╻╻┃┃┃'

/** The round figure at which a scale ends. It is at least 10, so that a few look like a few. */
function scaleEnd(values: readonly number[]): number {
  const most = Math.max(10, ...values)
  const unit = 10 ** Math.floor(Math.log10(most))
  return unit * ([1, 2, 3, 4, 5, 6, 8].find((times) => times * unit >= most) ?? 10)
}

/** How many of `steps` a value fills. Anything above zero shows. */
function filled(value: number, end: number, steps: number): number {
  return value > 0 && steps > 0 ? Math.max(1, Math.round((value / end) * steps)) : 0
}

export interface Bar {
  label: Span
  value: number
  tone?: Tone | undefined
}

/** A line for each bar, with its label and its figure, and a last line for the scale. `height` bars are drawn, from `top`. */
export function barChart(
  bars: readonly Bar[],
  width: number,
  { top = 0, height = Infinity }: { top?: number; height?: number } = {},
): Line[] {
  const end = scaleEnd(bars.map((bar) => bar.value))
  const figureWidth = Math.max(0, ...bars.map((bar) => compact(bar.value).length))
  const longest = Math.max(0, ...bars.map((bar) => widthOf(safe(bar.label).text)))
  const labelWidth = Math.max(0, Math.min(longest, width - figureWidth - 9))
  const start = labelWidth + figureWidth + 3
  const cells = width - start
  const lines = bars.slice(top, top + height).map(({ label, value, tone }): Line => {
    const name = safe(label)
    const halves = filled(value, end, cells * 2)
    return [
      { ...name, text: pad(truncate(name.text, labelWidth), labelWidth) },
      { text: `  ${pad(compact(value), figureWidth, 'right')} ` },
      toned('━'.repeat(halves >> 1) + '╸'.repeat(halves % 2), tone),
    ]
  })
  const scale = `${' '.repeat(start)}0${compact(end).padStart(cells - 1, '┈')}`
  return [...lines, clip([muted(scale)], width)]
}

export interface Period {
  label: string
  value: number
}

/** Where there are more periods than cells, the highest stands for its neighbours, so that no peak is lost. */
function thinned(periods: readonly Period[], cells: number): Period[] {
  const count = Math.min(cells, periods.length)
  const start = (cell: number): number => Math.floor((cell * periods.length) / count)
  return Array.from({ length: count }, (_, cell) => {
    const group = periods.slice(start(cell), start(cell + 1))
    return { label: group.at(-1)?.label ?? '', value: Math.max(...group.map((period) => period.value)) }
  })
}

/** The axis and its labels. The newest column always has one, and so do as many others as fit, evenly spaced. */
function axis(columns: readonly Period[], step: number): [ticks: string, labels: string] {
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

/** Thin columns from old to new, beside a scale and over a labelled axis. It is `height` lines with the axis. */
export function columnChart(periods: readonly Period[], width: number, height: number): Line[] {
  const end = scaleEnd(periods.map((period) => period.value))
  const scaleWidth = Math.max(compact(end).length, compact(end / 2).length)
  const room = Math.max(1, width - scaleWidth - 1)
  // The last label is centred under its column, and needs room on the right.
  const cells = Math.max(1, room - Math.floor((periods.at(-1)?.label.length ?? 0) / 2))
  const columns = thinned(periods, cells)
  const step = Math.floor(cells / Math.max(1, columns.length))
  const rows = Math.max(1, height - 2)
  const scale = (figure: string, edge: string): Span => muted(figure.padStart(scaleWidth) + edge)
  const lines = Array.from({ length: rows }, (_, row): Span[] => {
    const bars = columns.map(({ value }) => {
      const eighths = filled(value, end, rows * 8) - (rows - 1 - row) * 8
      const cell = (step > 1 ? EIGHTHS_HIGH : EIGHTHS_THIN).charAt(Math.max(0, Math.min(8, eighths)))
      return step > 1 ? ` ${cell.repeat(step > 4 ? 2 : 1)}`.padEnd(step) : cell
    })
    const figure = row === 0 ? compact(end) : row === rows / 2 ? compact(end / 2) : ''
    return [scale(figure, figure ? '┤' : '│'), bars.join('')]
  })
  const [ticks, labels] = axis(columns, step)
  return [...lines, [scale('0', `└${ticks}`)], [scale('', ` ${labels}`)]].map((line) => clip(line, width))
}

/** A thin bar on its track, for a share from 0 to 1. */
export function meter(share: number, width: number, tone: Tone): Line {
  const cells = Math.floor(Math.max(0, Math.min(share, 1)) * width)
  return [toned('━'.repeat(cells), tone), muted('┈'.repeat(width - cells))]
}

/** A security score, from 0 to 100. */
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

/** The stages of an audit: passed, reached and to come. None for a progress that we do not know. */
export function stages(audit: { mode: string | null; progress: string | null }, cancelled: boolean): Span[] {
  const reached = AUDIT_PROGRESS.findIndex((progress) => progress === audit.progress)
  if (reached === -1) return []
  // Not every audit has a re-audit, so it is listed only while there is one.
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
