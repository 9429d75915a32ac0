import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'

/** The folder of public samples, when there is one: `describe.skipIf(!samples)`. */
export const samples = process.env.ASTRA_TEST_SAMPLES ?? ''

/** An empty folder that is removed after the test. */
export function tempDir() {
  const dir = mkdtempSync(join(tmpdir(), 'astra-test-'))
  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 3 }))
  return dir
}
