// Removes each guard, question and push of each action in turn, and requires that a test then fails.
// Usage: `npm run test:guards -- [PATTERN [TEST_FILE...]]`, where PATTERN is a regular expression for the guards' names.
import { spawnSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

type Entry = { guard?: string; test: string; failed: boolean; met: string[] }

const [pattern = '', ...chosenFiles] = process.argv.slice(2)

function runTests(plan?: Record<string, string>) {
  const dir = mkdtempSync(join(tmpdir(), 'astra-guards-'))
  const planFile = join(dir, 'plan.json')
  const log = join(dir, 'log')
  writeFileSync(planFile, JSON.stringify(plan ?? {}))
  const files = plan ? new Set(Object.keys(plan).map((test) => test.split(' > ')[0])) : chosenFiles
  spawnSync(
    process.execPath,
    ['node_modules/vitest/vitest.mjs', 'run', '-c', 'tests/support/guards/vitest.config.ts', ...files],
    {
      env: { ...process.env, ASTRA_GUARDS_LOG: log, ...(plan && { ASTRA_GUARDS_PLAN: planFile }) },
      stdio: 'ignore',
    },
  )
  const entries: Entry[] = readFileSync(log, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
  rmSync(dir, { recursive: true })
  return entries
}

const whole = runTests()
// Tests that reach few guards go first, because they are likely to be about those guards.
const tests = whole.filter(({ test }) => test).sort((a, b) => a.met.length - b.met.length)
const broken = tests.filter(({ failed }) => failed).map(({ test }) => test)
if (broken.length > 0) throw new Error(`These fail with every guard in place:\n${broken.join('\n')}`)

/** The guards whose removal has not failed a test yet, each with the untried tests that reach it. */
const unnoticed = new Map(
  whole
    .flatMap(({ guard, met }) => guard ?? met)
    .filter((guard) => new RegExp(pattern).test(guard))
    .map((guard) => [guard, tests.filter(({ met }) => met.includes(guard)).map(({ test }) => test)]),
)
const total = unnoticed.size

// In each round, a test runs with at most one guard removed, so that its failure has one cause.
for (const each of [1, 2, 4, 8, 16, 64]) {
  const plan: Record<string, string> = {}
  for (const [guard, left] of [...unnoticed].sort(([, a], [, b]) => a.length - b.length))
    for (const test of left.filter((test) => !plan[test]).slice(0, each)) {
      plan[test] = guard
      left.splice(left.indexOf(test), 1)
    }
  if (Object.keys(plan).length === 0) break
  for (const { test, failed } of runTests(plan)) if (failed) unnoticed.delete(plan[test])
  console.log(`${total - unnoticed.size} of ${total} removals fail a test.`)
}

for (const guard of unnoticed.keys()) console.log(`No test fails without: ${guard}`)
process.exitCode = unnoticed.size > 0 || total === 0 ? 1 : 0
