// Shared by the `watch` commands: their flags, and printing a line or a JSON record for each new row.
import { invalid } from '../base/errors'
import type { Result } from '../cli/command'
import type { CliContext } from '../cli/host'
import { count, duration, type Input } from '../cli/input'
import type { Run } from '../cli/run'
import { follow, type ArrivalPoller, type FollowerEvent } from '../core/poll'
import { indented, line, muted } from '../present/kit/document'

export function followInputs(interval: string): Record<'interval' | 'limit', Input<number | undefined>> {
  return {
    interval: duration('--interval <duration>', `How often to poll (default: ${interval})`),
    limit: count('-L, --limit <n>', 'Stop after this many'),
  }
}

export function streamContext(run: Run): Promise<CliContext> {
  if (run.flags.format === 'csv') throw invalid('A stream cannot be CSV.', 'Use --format ndjson.')
  return run.createContext()
}

interface Stream<T> {
  /** The plural name of the rows, such as "attacks". */
  noun: string
  interval: number
  limit: number | undefined
  once?: boolean
  show: (row: T) => Result
}

export async function printFeed<T>(run: Run, feed: ArrivalPoller<T>, stream: Stream<T>): Promise<void> {
  const { io, flags } = run
  const ctx = await run.createContext()
  const printer = io.isTerminal || flags.format || ctx.isJson ? run : run.withFormat('ndjson')
  function tell(news: FollowerEvent): void {
    if (news.kind === 'trouble') {
      io.warn(`${news.error.message} Still watching.`)
      io.notice(...news.error.hint.map((text) => indented(io.formatAdvice(text))))
    } else io.notice(line(muted(news.kind === 'ready' ? `Watching for new ${stream.noun}.` : 'The server is back.')))
  }
  // A watch may never end, so its warnings are printed after each poll.
  const look: ArrivalPoller<T> = () => feed().finally(() => stream.once || io.printQueuedWarnings())
  const closed = new AbortController()
  const stopWatching =
    stream.once || io.isTerminal
      ? undefined
      : (await import('./closed-output')).watchForClosedOutput(io.host.stdout, () => closed.abort())
  await follow(ctx, look, {
    closed: closed.signal,
    intervalMs: stream.interval,
    limit: stream.limit ?? Infinity,
    once: stream.once ?? false,
    tell,
    async deliver(row) {
      await printer.finish(stream.show(row))
      return !printer.io.isClosed
    },
  }).finally(stopWatching)
}
