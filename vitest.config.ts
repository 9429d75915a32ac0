import { availableParallelism } from 'node:os'
import { defineConfig } from 'vitest/config'
import { BaseSequencer, type TestSpecification } from 'vitest/node'

const isLong = (file: TestSpecification): boolean =>
  /every-|propert|browser|hostile|parity|doctor|keychain|first-contact|no-lost|dialects|guesses|examples/.test(
    file.moduleId,
  )

/**
 * Starts the long test files first. Without timings from an earlier run, vitest orders by file size and leaves them to
 * the end.
 */
class LongFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    return (await super.sort(files)).sort((a, b) => Number(isLong(b)) - Number(isLong(a)))
  }
}

export default defineConfig({
  test: {
    include: ['tests/**/*.test.{ts,tsx}'],
    setupFiles: ['tests/support/setup.ts'],
    globalSetup: ['tests/support/notices.ts'],
    // Limits for a hung test on a busy machine. No test asserts on speed.
    testTimeout: 90_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 20_000, interval: 20 } },
    // Many tests spend their time waiting for a pacer, a lock or a child process.
    maxWorkers: 2 * availableParallelism(),
    sequence: { sequencer: LongFirst },
    // Each test has a sandbox and a config folder of its own, so files can share loaded modules.
    isolate: false,
  },
})
