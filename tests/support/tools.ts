import { spawnSync } from 'node:child_process'

/** Keeps PowerShell from calling home. */
export const OFFLINE = { POWERSHELL_TELEMETRY_OPTOUT: '1', POWERSHELL_UPDATECHECK: 'Off' }

/** Whether an outside program is here. CI requires each, so that no check is skipped there unnoticed. */
export function hasTool(name: string) {
  if (!spawnSync(name, ['--version'], { env: { ...process.env, ...OFFLINE } }).error) return true
  if (process.env.ASTRA_TEST_TOOLS === 'required') throw new Error(`${name} is required, but missing.`)
  process.stderr.write(`Skipping the tests that need ${name}: it is not installed.\n`)
  return false
}
