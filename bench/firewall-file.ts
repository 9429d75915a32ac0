import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import pLimit from 'p-limit'
import { startSandbox } from '../src/sandbox'
import { addressAt, judge } from './measure'
import { BIN, timeNode } from './served'

const RULES = 200
const LATENCY_MS = 50
const ADDRESSES = Array.from({ length: RULES }, (_, at) => addressAt(at))
const FILE = `version: 1
sites:
  - match: '*'
    protection: blocking
    boosters: []
    block: [${ADDRESSES.join(', ')}]
`

/** The seconds that a plan takes for each of `inFlight`, which is how many requests the server takes at a time. */
async function timePlans(sites: number, inFlight: number[]): Promise<number[]> {
  const [sandbox, dir] = [await startSandbox(), mkdtempSync(join(tmpdir(), 'astra-bench-'))]
  const { state } = sandbox
  const [model] = state.sites
  if (!model) throw new Error('the sandbox has no site')
  state.sites = Array.from({ length: sites }, (_, at) => ({
    ...model,
    id: String(at + 1),
    domain: `site${at}.example.com`,
  }))
  state.boosters = []

  // The sandbox sorts its whole table for each page. Replaying its pages keeps that out of the client's figure.
  const pages = new Map<string, string>()
  const record = pLimit(1)
  let admit = pLimit(Infinity)
  sandbox.intercept = async ({ url }, next) => {
    if (pages.has(url)) await admit(() => sleep(LATENCY_MS))
    else
      await record(async () => {
        const site = /site=\D*?(?:%2F)?(\d+)(?:&|$)/.exec(decodeURIComponent(url))?.[1] ?? '0'
        const createdAt = '2024-01-01T00:00:00+00:00'
        state.ipRules = ADDRESSES.map((ipAddress, at) => ({
          id: String(Number(site) * RULES + at),
          site,
          type: 'block',
          ipAddress,
          createdAt,
        }))
        pages.set(url, await (await next()).text())
      })
    return new Response(pages.get(url))
  }
  try {
    writeFileSync(join(dir, 'firewall.yml'), FILE)
    const env = { ASTRA_CONFIG_DIR: dir, ASTRA_API_URL: sandbox.url, ASTRA_TOKEN: sandbox.tokenFor('demo') }
    // With --check it exits 0 only if it read every site and found every rule.
    const plan = (): ReturnType<typeof timeNode> =>
      timeNode([BIN, 'firewall', 'plan', 'firewall.yml', '--check'], env, { memory: true })
    await plan()
    const seconds = []
    for (const most of inFlight) {
      admit = pLimit(most)
      const { ms, peakMb } = await plan()
      console.log(
        `  ${sites} sites${most === 1 ? ', one request at a time' : ''}: ${(ms / 1000).toFixed(2)} s, ${peakMb.toFixed(0)} MB`,
      )
      seconds.push(ms / 1000)
    }
    return seconds
  } finally {
    await sandbox.close()
    rmSync(dir, { recursive: true, force: true })
  }
}

export async function benchFirewallFile(): Promise<void> {
  console.log(`Planning a firewall file: ${RULES} rules a site, ${LATENCY_MS} ms of latency, one run each`)
  const [hundred = NaN, inTurn = NaN] = await timePlans(100, [Infinity, 1])
  judge(`${(inTurn / hundred).toFixed(1)}x faster than one request at a time`, 'at least 8x', inTurn / hundred >= 8)
  const [thousand = NaN] = await timePlans(1000, [Infinity])
  judge(`${(thousand / hundred).toFixed(1)}x the time for 10x the sites`, 'at most 12x', thousand / hundred <= 12)
}
