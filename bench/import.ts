import { startSandbox } from '../src/sandbox'
import { judge, measure, median } from './measure'

const RULES = 2000
const LATENCY_MS = 20

async function secondsToImport(...flags: string[]): Promise<number> {
  const sandbox = await startSandbox({ latencyMs: LATENCY_MS })
  try {
    sandbox.state.ipRules.length = 0
    const { seconds } = await measure(sandbox, ['import', '--yes', ...flags], RULES, {
      add: RULES,
      remove: 0,
      unchanged: 0,
    })
    if (sandbox.state.ipRules.length !== RULES) throw new Error(`the sandbox has ${sandbox.state.ipRules.length} rules`)
    return seconds
  } finally {
    await sandbox.close()
  }
}

export async function benchImport(): Promise<void> {
  console.log(`Importing ${RULES} rules at ${LATENCY_MS} ms latency`)
  const serial = await secondsToImport('--concurrency', '1')
  const runs = [await secondsToImport(), await secondsToImport(), await secondsToImport()]
  const usual = median(runs)
  console.log(`  one at a time: ${serial.toFixed(1)} s`)
  console.log(`  by default: ${usual.toFixed(1)} s, the median of ${runs.map((run) => run.toFixed(1)).join(', ')}`)
  judge(`${(serial / usual).toFixed(1)}x faster`, 'at least 6x', serial / usual >= 6)
}
