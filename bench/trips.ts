// Counts round trips in sequence. A relay holds every request until the program can do nothing more without a reply,
// and then releases them all as one trip. No clock is involved, so the count is the same on a busy machine.
import { spawn, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { createServer, request, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { PassThrough, type Readable, type Writable } from 'node:stream'
import { text } from 'node:stream/consumers'
import { startSandbox, type Role, type TestSandbox, type TestSandboxOptions } from '../src/sandbox'
import { fillExtras } from '../tests/commands/status/large-account'
import { judge } from './measure'
import { BIN } from './served'

/**
 * This script is loaded into the program. It reports how many requests await a reply, whenever three turns of the event
 * loop in a row have had no file, socket or immediate work pending. It answers only when the relay asks.
 */
const IDLE_PROBE = `import { subscribe } from 'node:diagnostics_channel'
const open = new Set()
subscribe('undici:request:create', ({ request }) => open.add(request))
subscribe('undici:request:trailers', ({ request }) => open.delete(request))
subscribe('undici:request:error', ({ request }) => open.delete(request))
const isBusy = () => process.getActiveResourcesInfo().some((name) => /Req|Connect|Write|Immediate/.test(name))
const report = (quiet) =>
  quiet === 3 ? process.send(open.size) : setTimeout(() => report(isBusy() ? 0 : quiet + 1), 1).unref()
process.on('message', () => report(0))
process.channel.unref()`

export interface TripCount {
  /** The requests of each trip, as a method and a path. */
  trips: string[][]
  exitCode: number | null
  stdout: string
  stderr: string
}

export interface CountOptions {
  stdin?: string
  /** Talks with the program in place of sending `stdin`. The program's input is closed when this function returns. */
  converse?: (input: Writable, output: Readable) => Promise<void>
  env?: NodeJS.ProcessEnv
  nodeFlags?: readonly string[]
  /** A script to run in place of the built program. */
  program?: string
}

/** A user with a config folder and a working folder, whose requests go through the relay to one server. */
export interface TripCounter {
  dir: string
  /** Runs the built program. Only one run may be in progress at a time. */
  count(args: readonly string[], options?: CountOptions): Promise<TripCount>
  close(): void
}

export async function startTripCounter(serverUrl: string, token: string): Promise<TripCounter> {
  const dir = mkdtempSync(join(tmpdir(), 'astra-bench-'))
  const held = new Map<IncomingMessage, ServerResponse>()
  let onRequest = (): void => undefined
  const relay = createServer({ keepAliveTimeout: 0 }, (incoming, outgoing) => {
    held.set(incoming, outgoing)
    outgoing.on('close', () => held.delete(incoming))
    onRequest()
  })
  await once(relay.listen(0, '127.0.0.1'), 'listening')
  const url = `http://127.0.0.1:${(relay.address() as AddressInfo).port}`

  function releaseAll(): string[] {
    const trip = [...held]
    held.clear()
    for (const [incoming, outgoing] of trip) {
      const { method, headers } = incoming
      const onward = request(serverUrl + (incoming.url ?? ''), { method, headers, agent: false }, (reply) =>
        reply.pipe(outgoing.writeHead(reply.statusCode ?? 502, { ...reply.headers, connection: 'keep-alive' })),
      )
      incoming.pipe(onward.on('error', () => outgoing.destroy()))
    }
    return trip.map(([{ method, url: path = '' }]) => `${method} ${decodeURIComponent(path)}`)
  }

  function watch(child: ChildProcess): string[][] {
    const trips: string[][] = []
    let isAsking = false
    onRequest = (): void => {
      if (isAsking || held.size === 0 || !child.connected) return
      isAsking = true
      // The program may exit at any moment, so a failure to reach it is ignored.
      child.send('idle?', () => undefined)
    }
    child.on('message', (open) => {
      isAsking = false
      if (held.size > 0 && open === held.size) trips.push(releaseAll())
      onRequest()
    })
    return trips
  }

  return {
    dir,
    async count(args, { stdin = '', converse, env, nodeFlags = [], program = BIN } = {}): Promise<TripCount> {
      const probe = `data:text/javascript,${encodeURIComponent(IDLE_PROBE)}`
      const child = spawn(process.execPath, ['--import', probe, ...nodeFlags, program, ...args], {
        cwd: dir,
        env: { ASTRA_CONFIG_DIR: dir, ASTRA_API_URL: url, ASTRA_TOKEN: token, ...env },
        stdio: ['pipe', 'pipe', 'pipe', 'ipc'],
      })
      const { stdin: input, stdout: output, stderr: errors } = child
      if (!input || !output || !errors) throw new Error('the program has no pipes')
      const trips = watch(child)
      input.on('error', () => undefined).write(stdin)
      const [stdout, stderr] = await Promise.all([
        text(output.pipe(new PassThrough())),
        text(errors),
        once(child, 'close'),
        Promise.resolve(converse?.(input, output)).finally(() => input.end()),
      ])
      return { trips, exitCode: child.exitCode, stdout, stderr }
    },
    close(): void {
      relay.close().closeAllConnections()
      rmSync(dir, { recursive: true, force: true })
    },
  }
}

/** Runs a command line and returns its trips. It throws on any other exit code, so a failure cannot pass for speed. */
type CountTrips = (line: string, options?: { exit?: number; stdin?: string }) => Promise<number>

async function withCounter(
  options: TestSandboxOptions & { role?: Role },
  work: (countTrips: CountTrips, sandbox: TestSandbox, dir: string) => Promise<void>,
): Promise<void> {
  const sandbox = await startSandbox(options)
  const counter = await startTripCounter(sandbox.url, sandbox.tokenFor(options.role ?? 'demo'))
  const countTrips: CountTrips = async (line, { exit = 0, stdin = '' } = {}) => {
    const { trips, exitCode, stderr } = await counter.count(line.split(' '), { stdin })
    if (process.env.ASTRA_BENCH_VERBOSE) printTrips(line, trips)
    if (exitCode !== exit) throw new Error(`${line} exited ${exitCode}: ${stderr}`)
    return trips.length
  }
  try {
    await work(countTrips, sandbox, counter.dir)
  } finally {
    counter.close()
    await sandbox.close()
  }
}

export function printTrips(line: string, trips: readonly string[][]): void {
  console.log(`    astra ${line}`)
  for (const [index, trip] of trips.entries()) {
    const byRoute = new Map(trip.map((request) => [request.replace(/\d+/g, 'N'), request]))
    console.log(`      ${index + 1} (${trip.length}): ${[...byRoute.values()].join('  ')}`)
  }
}

const EVERYDAY: [line: string, exit?: number][] = [
  ['whoami'],
  ['sites list'],
  ['projects list'],
  ['projects view'],
  ['issues list'],
  ['issues list --assignee me'],
  ['issues view 41'],
  ['issues view 41 --findings --comments'],
  ['gate', 1],
  ['status'],
  ['audits list'],
  ['ip-rules list'],
  ['ip-rules check 198.51.100.23'],
  ['threats list'],
  ['gc list'],
  ['ip-rules add 45.1.2.3 --yes'],
  ['protection set monitoring --yes'],
  ['comments add 41 -m Fixed'],
  ['issues resolve 41 --as ready -m Fixed'],
  ['issues assign 42 --to me'],
]

export async function benchEveryday(): Promise<void> {
  console.log('Round trips of twenty everyday commands, with a default site and project')
  await withCounter({}, async (countTrips) => {
    await countTrips('sites use 1')
    await countTrips('projects use 1')
    let total = 0
    for (const [line, exit = 0] of EVERYDAY) {
      const trips = await countTrips(line, { exit })
      if (line === 'gate') judgeTrips(line, trips, 3)
      else console.log(`  ${line}: ${trips}`)
      total += trips
    }
    judge(`${total} trips in all`, 'at most 48', total <= 48)
  })
}

function judgeTrips(work: string, trips: number, most: number): void {
  judge(`${work}: ${trips} trips`, `at most ${most}`, trips <= most)
}

function assertCount(what: string, count: number, expected: number): void {
  if (count !== expected) throw new Error(`the sandbox has ${count} ${what}, not ${expected}`)
}

const BULK: Record<string, () => Promise<void>> = {
  assign: () =>
    withCounter({ role: 'admin', extraProjects: 50 }, async (countTrips, { state, accounts }, dir) => {
      fillExtras(state)
      const audits = state.audits.slice(-100)
      for (const audit of audits) Object.assign(audit, { mode: 'manual', automatedScanType: null })
      const rows = audits.map(({ id }) => `${id},${accounts.analyst.email}`)
      writeFileSync(join(dir, 'plan.csv'), ['audit,analyst', ...rows].join('\n'))
      const before = state.auditAuditors.length
      judgeTrips('auditors assign from 100 rows', await countTrips('auditors assign --file plan.csv --yes'), 25)
      assertCount('new assignments', state.auditAuditors.length - before, 100)
    }),
  resolve: () =>
    withCounter({ extraIssues: 1000 }, async (countTrips, { state }) => {
      const issues = state.issues.filter(({ status }) => status === 'unsolved').slice(-200)
      const stdin = issues.map(({ id }) => id).join('\n')
      const trips = await countTrips('issues resolve - --as ready -m Fixed --yes', { stdin })
      judgeTrips('issues resolve of 200, with a comment', trips, 65)
      assertCount('resolved issues', issues.filter(({ status }) => status !== 'unsolved').length, 200)
    }),
  sites: () =>
    withCounter({ extraSites: 254 }, async (countTrips, { state }) => {
      fillExtras(state)
      const rows: [string, number][] = [
        ['ip-rules add 45.1.2.3 --all-sites --yes', 80],
        ['ip-rules export --all-sites --format csv', 12],
        ['ip-rules check 45.1.2.3', 18],
        ['protection status --all-sites', 12],
        ['malware status --all-sites', 12],
        ['threats top --all-sites', 12],
      ]
      for (const [line, most] of rows) judgeTrips(`${line}, 260 sites`, await countTrips(line), most)
      assertCount('new rules', state.ipRules.filter(({ ipAddress }) => ipAddress === '45.1.2.3').length, 260)
    }),
  gate: () =>
    withCounter({ extraProjects: 145 }, async (countTrips, { state }) => {
      fillExtras(state)
      judgeTrips('gate --all-projects, 150 projects', await countTrips('gate --all-projects', { exit: 1 }), 20)
    }),
  doctor: () => withCounter({}, async (countTrips) => judgeTrips('doctor', await countTrips('doctor'), 10)),
}

/** `npm run bench -- bulk gate` runs one of the cases. */
export async function benchBulk(): Promise<void> {
  console.log('Round trips of bulk work')
  for (const [name, run] of Object.entries(BULK)) if (name === (process.argv[3] ?? name)) await run()
}
