// `npm run bench` runs both benchmarks; `npm run bench -- plan` runs one.
import { cpus, loadavg } from 'node:os'
import { benchImport } from './import'
import { benchPlan } from './plan'

const benchmarks = Object.entries({ import: benchImport, plan: benchPlan })
const chosen = benchmarks.filter(([name]) => name === (process.argv[2] ?? name))
if (chosen.length === 0) throw new Error(`Choose from: ${benchmarks.map(([name]) => name).join(', ')}`)

console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}`)
for (const [, run] of chosen) {
  await run()
  console.log(`  load average: ${loadavg()[0]?.toFixed(1)}`)
}
