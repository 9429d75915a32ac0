// Many sites share their lists. The results must equal those of separate lists, whatever the server does.
import { describe, expect, it } from 'vitest'
import { fillExtras } from '../../commands/status/large-account'
import { setUp } from '../../support/cli'

async function setUpFleet() {
  const world = await setUp({ extraSites: 80 })
  const { state } = world.sandbox
  fillExtras(state)
  const scan = state.malwareScans.at(-1)!
  const shell = { ...state.malwareIssues[0], severity: 'critical' }
  state.malwareScans.push(
    { ...scan, id: '9001', createdAt: '2020-01-01T00:00:00Z' },
    { ...scan, id: '9002', state: 'stopped', createdAt: new Date().toISOString() },
  )
  state.malwareIssues.push(
    { ...shell, id: '9001', scan: '9001', path: 'cleaned.php' },
    { ...shell, id: '9002', scan: '9002', path: 'shell.php' },
  )
  state.ipRules.push({ ...state.ipRules[0], id: '9001', site: scan.site, type: 'block', ipAddress: '45.1.2.3' })

  /** Runs a command, and counts its requests. `spoil` may change the reply to a shared list. */
  async function run(line: string, spoil?: (body: any) => Response) {
    let requests = 0
    world.sandbox.intercept = async (request, next) => {
      requests++
      const isShared = /(site|scan)\[]=/.test(decodeURIComponent(request.url))
      return isShared && spoil ? spoil(await (await next()).json()) : next()
    }
    const { code, stdout } = await world.astra(`${line} --json`)
    return { result: { code, stdout }, requests }
  }
  return run
}

const SPOILERS = {
  'is refused': () => Response.json({}, { status: 400 }),
  'is short': (body: any) => Response.json({ ...body, 'hydra:member': [], 'hydra:view': undefined }),
  'names no owner': (body: any) =>
    Response.json({
      ...body,
      'hydra:member': body['hydra:member'].map((row: any) => ({ ...row, site: null, scan: null })),
    }),
}

describe.each([
  ['malware status --all-sites --fail-on critical', 'shell.php', 15],
  ['status', 'Malware scan 9002 has not finished', 50],
  ['ip-rules check 45.1.2.3', '"9001"', 120],
])('%s', (line, evidence, mostRequests) => {
  it('shares its lists, and reads each site alone when a shared list cannot be trusted', async () => {
    const run = await setUpFleet()
    const shared = await run(line)
    expect(shared.result.stdout).toContain(evidence)
    expect(shared.result.stdout).not.toContain('cleaned.php')
    expect(shared.requests).toBeLessThan(mostRequests)
    for (const [name, spoil] of Object.entries(SPOILERS)) {
      const separate = await run(line, spoil)
      expect(separate.result, name).toEqual(shared.result)
      expect(separate.requests, name).toBeGreaterThan(shared.requests + 80)
    }
  })
})
