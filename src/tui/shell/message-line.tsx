import {
  Badge,
  defaultTheme,
  extendTheme,
  ProgressBar,
  Spinner,
  StatusMessage,
  ThemeProvider,
  type Theme,
} from '@inkjs/ui'
import { Box } from 'ink'
import { createContext, useContext, useEffect, useLayoutEffect, useMemo, useState, type ReactElement } from 'react'
import type { HttpClient } from '../../api/http/client'
import type { Pacer } from '../../api/http/pacer'
import { runWithdrawable } from '../../api/http/withdrawal'
import { listSteps, type Message, type FormatAdvice } from '../../base/advice'
import { toAstraError, hasCode } from '../../base/errors'
import { keysOf } from '../../base/json'
import { SECOND } from '../../base/time'
import { muted, success, toned, warning, type Block } from '../../present/kit/document'
import { clip, layout, paint, type Line } from '../../present/kit/layout'
import { useAfter, useApp, useSize, type App } from '../ui'
import { Lines } from '../widgets/lines'
import { padLine } from '../widgets/panel'

export const RETRY = 'Ctrl-R tries again.'

const TOAST_MS = 5 * SECOND
const MOST_LINES = 3
const BAR_CELLS = 24

/**
 * Formats an error with its next steps. Hints about command-line flags are dropped, because the interface has no flags.
 */
export function errorBlock(error: unknown, formatAdvice: FormatAdvice, next?: string): Block {
  const { message, hint, code } = toAstraError(error)
  const steps = hint
    .filter((step) => code === 'bug' || listSteps(step).every(({ command }) => command))
    .map(formatAdvice)
  const rest = [...steps, ...(next ? [formatAdvice(next)] : [])].map((step, at, all) => {
    // A step that ends in a command needs a separator before the next step.
    const runsOn = at < all.length - 1 && !/[.:?]$/.test(step)
    return muted(` ${step.trim()}${step.startsWith(' ') ? ';' : runsOn ? ' ·' : ''}`)
  })
  return { kind: 'text', spans: [toned('✗ ', 'danger'), message, ...rest], hanging: 2 }
}

export interface MessageLineState {
  toast: Block[] | undefined
  /** The label of the running work. */
  working: string | undefined
  /** The progress of the running work, from 0 to 100. */
  percent?: number | undefined
  /** Describes how a rate limit is delaying requests. */
  limited?: string | undefined
}

export const MessageLineContext = createContext<MessageLineState>({ toast: undefined, working: undefined })

type StatusCalls = Pick<App, 'say' | 'warn' | 'toast' | 'fail' | 'busy' | 'stop'>

export function useMessageLineState(
  app: Pick<App, 'notice' | 'formatAdvice'> & { client: HttpClient; signal: AbortSignal; width: () => number },
): [MessageLineState, StatusCalls] {
  const { notice, formatAdvice, client, signal, width } = app
  const [own, setToast] = useState<Block[]>()
  // A warning about a response can arrive at any time, so it is shown under the toast and never replaces it.
  const [clientWarning, setClientWarning] = useState<Message>()
  useLayoutEffect(() => client.onNotice(setClientWarning), [client])
  const [jobs, setJobs] = useState<{ job: object; label: string; percent: number | undefined }[]>([])
  const [running] = useState(() => new Set<AbortController>())
  useAfter(TOAST_MS, own, () => setToast(undefined))
  useAfter(TOAST_MS, clientWarning, () => setClientWarning(undefined))
  const toast = useMemo(
    () => (clientWarning ? [...(own ?? []), warning(formatAdvice(clientWarning))] : own),
    [own, clientWarning, formatAdvice],
  )

  const calls = useMemo(
    (): StatusCalls => ({
      say: (text) => setToast([success(text)]),
      warn: (text) => setToast([warning(formatAdvice(text))]),
      toast(blocks) {
        const fits = layout(blocks, width() - 4).length <= MOST_LINES
        if (fits) setToast(blocks)
        return fits
      },
      stop: () => running.forEach((job) => job.abort()),
      fail(error) {
        notice(error)
        setToast([hasCode(error, 'interrupted') ? warning(error.message) : errorBlock(error, formatAdvice)])
      },
      async busy(first, work) {
        const job = new AbortController()
        running.add(job)
        const others = (all: typeof jobs): typeof jobs => all.filter((entry) => entry.job !== job)
        const relabel = (label: string, percent?: number): void =>
          setJobs((all) => [...others(all), { job, label, percent }])
        setToast(undefined)
        relabel(first)
        try {
          return await runWithdrawable(job.signal, () =>
            work({ relabel, signal: AbortSignal.any([signal, job.signal]) }),
          )
        } finally {
          running.delete(job)
          setJobs(others)
        }
      },
    }),
    [notice, formatAdvice, signal, width, running],
  )
  const { label: working, percent } = jobs.at(-1) ?? {}
  const limited = useRateLimit(client.pacer)
  return [useMemo(() => ({ toast, working, percent, limited }), [toast, working, percent, limited]), calls]
}

/** Returns the pacer's latest message about a rate limit, until the wait is over. */
function useRateLimit(pacer: Pacer): string | undefined {
  const [text, setText] = useState<string>()
  useEffect(() => {
    let timer: NodeJS.Timeout | undefined
    pacer.onWait = (wait) => {
      setText(wait.text)
      clearTimeout(timer)
      timer = setTimeout(() => setText(undefined), wait.ms + 2 * SECOND)
    }
    return () => {
      pacer.onWait = undefined
      clearTimeout(timer)
    }
  }, [pacer])
  return text
}

/** The symbols that start a success, a warning and an error. */
const MARKS = { success: toned('✓', 'good'), warning: toned('!', 'warn'), error: toned('✗', 'danger') }

interface Row {
  variant?: keyof typeof MARKS
  lines: Line[]
}

function layoutRow(block: Block, width: number): Row {
  const [mark, ...spans] = typeof block === 'object' && block.kind === 'text' ? block.spans : []
  const variant = keysOf(MARKS).find((name) => typeof mark === 'object' && mark.text === `${MARKS[name].text} `)
  return variant
    ? { variant, lines: layout([{ kind: 'text', spans }], width - 4) }
    : { lines: layout([block], width - 4).map((line) => [{ text: '  ' }, ...line]) }
}

/** Returns the message rows that are shown under the spinner, or alone when no work is running. */
function useRows(): Row[] {
  const { toast = [], working, limited } = useContext(MessageLineContext)
  const { width } = useSize()
  let room = MOST_LINES - (working ? 1 : 0)
  return [...(working ? [] : toast), ...(limited ? [warning(limited)] : [])].flatMap((block) => {
    const row = layoutRow(block, width)
    const lines = row.lines.slice(0, room)
    room -= lines.length
    return lines.length > 0 ? { ...row, lines } : []
  })
}

/** Returns the number of lines that the messages need. The page gives up that many lines. */
export function useMessageLineHeight(): number {
  const { working } = useContext(MessageLineContext)
  return useRows().flatMap(({ lines }) => lines).length + (working ? 1 : 0)
}

const plain = (): Record<string, never> => ({})

function createInkTheme({ colour, theme }: App['controls']): Theme {
  const config = ({ variant }: { variant: keyof typeof MARKS }): { icon: string } => ({
    icon: paint([MARKS[variant]], colour, theme.tones),
  })
  return extendTheme(defaultTheme, {
    components: {
      Badge: { styles: colour ? {} : { container: plain, label: plain } },
      Spinner: { styles: { frame: plain } },
      ProgressBar: { styles: { completed: plain, remaining: plain } },
      StatusMessage: { config, styles: { icon: plain } },
    },
  })
}

/** Draws badges over the screen's first line, starting at column `at`. */
export function Badges({ labels, at }: { labels: string[]; at: number }): ReactElement {
  const { controls } = useApp()
  return (
    <ThemeProvider theme={useMemo(() => createInkTheme(controls), [controls])}>
      <Box position="absolute" marginLeft={at} gap={1}>
        {labels.map((label) => (
          // Badge would convert a plain string to upper case.
          <Badge key={label} color="yellow">
            <>{label}</>
          </Badge>
        ))}
      </Box>
    </ThemeProvider>
  )
}

/** Shows the spinner and the messages. */
export function MessageLine(): ReactElement {
  const { working, percent } = useContext(MessageLineContext)
  const { width } = useSize()
  const { controls } = useApp()
  const theme = useMemo(() => createInkTheme(controls), [controls])
  const rows = useRows()
  const height = useMessageLineHeight()
  const hasBar = percent !== undefined
  return (
    <ThemeProvider theme={theme}>
      {/* These blank lines cover any part of a dialog that reaches this far down. */}
      <Lines lines={Array.from({ length: height }, () => padLine([], width))} />
      <Box position="absolute" flexDirection="column" width={width} paddingLeft={1}>
        {working && (
          <Box gap={1}>
            <Spinner />
            {hasBar && (
              <Box width={BAR_CELLS} flexShrink={0}>
                <ProgressBar value={percent} />
              </Box>
            )}
            <Lines lines={[clip([`${working}…`], width - 4 - (hasBar ? BAR_CELLS + 1 : 0))]} />
          </Box>
        )}
        {rows.map(({ variant, lines }, at) =>
          variant ? (
            <StatusMessage key={at} variant={variant}>
              {lines.map((line) => paint(line, controls.colour, controls.theme.tones)).join('\n')}
            </StatusMessage>
          ) : (
            <Lines key={at} lines={lines} />
          ),
        )}
      </Box>
    </ThemeProvider>
  )
}
