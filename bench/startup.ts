import { judge, median } from './measure'
import { BIN, repeated, timeNode, withSandbox, type Served } from './served'

const TARGETS: [line: string, most: number][] = [
  ['--help', 2.2],
  ['issues list --help', 2.2],
  ['sites list --json', 6],
]
const LATENCY_MS = 500

export async function benchStartup(): Promise<void> {
  console.log('Starting, as the median of 31 runs that alternate with node -e 0')
  await withSandbox([], async (env) => {
    for (const [line, most] of TARGETS) {
      const runs = await repeated(31, async () => ({
        bare: await timeNode(['-e', '0'], env),
        ours: await timeNode([BIN, ...line.split(' ')], env),
      }))
      const [bare, ours] = [median(runs.map((run) => run.bare.ms)), median(runs.map((run) => run.ours.ms))]
      judge(
        `astra ${line}: ${ours.toFixed(0)} ms, ${(ours / bare).toFixed(1)}x ${bare.toFixed(0)} ms`,
        `at most ${most}x`,
        ours / bare <= most,
      )
    }
  })
}

export async function benchGate(): Promise<void> {
  console.log(`gate on the sample project, with ${LATENCY_MS} ms latency and with none`)
  const time = async (env: Served): Promise<number> =>
    median(await repeated(5, async () => (await timeNode([BIN, 'gate', '--project', '1'], env, { exit: 1 })).ms))
  const trips =
    ((await withSandbox(['--latency', `${LATENCY_MS}ms`], time)) - (await withSandbox([], time))) / LATENCY_MS
  judge(`${trips.toFixed(1)} round trips in sequence`, 'at most 3', Math.round(trips) <= 3)
}
