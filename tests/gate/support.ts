import { spawnSync } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Sandbox } from '../../src/sandbox'
import { setUp } from '../support/cli'

export const DAY = 86_400_000
export const PROJECT = '90'

export const daysAgo = (days: number) => new Date(Date.now() - days * DAY).toISOString()
export const dayIn = (days: number) => daysAgo(-days).slice(0, 10)
export const ids = (rows: { id: string }[]) => rows.map((row) => row.id).sort()
export const excusedIds = (json: any) => ids(json.excused.map((entry: any) => entry.issue))

export const outage = () => new Response('', { status: 503, headers: { 'retry-after': '0' } })

type Fields = Record<string, unknown>

const lightning = { mode: 'automated', automatedScanType: 'lightning' }
export const full = { mode: 'automated', automatedScanType: 'full' }
export const pentest = { mode: 'manual', automatedScanType: undefined }

/** A sandbox with an empty project that is the default, and ways to fill it. */
export async function emptyProject(options: Parameters<typeof setUp>[0] = {}) {
  const world = await setUp(options)
  const { state } = world.sandbox
  const record = {
    id: PROJECT,
    name: 'Checkout',
    state: 'active',
    team: '1',
    ciToken: 'ci-secret-90',
    createdAt: daysAgo(900),
  }
  state.projects.push(record as any)
  world.env.ASTRA_PROJECT_ID = PROJECT

  /** Adds a finished lightning scan of yesterday, unless the fields say otherwise. Its issues are unsolved criticals. */
  function audit(id: number, fields: Fields = {}, issues: Fields[] = []) {
    const row: any = {
      id: String(id),
      project: PROJECT,
      name: `Audit ${id}`,
      ...lightning,
      progress: 'completed',
      createdAt: daysAgo(1),
      ...fields,
    }
    state.audits.push(row)
    issues.forEach((issue, index) => addIssue(row.id, { id: `${id}${index + 1}`, createdAt: row.createdAt, ...issue }))
    return row
  }

  function addIssue(auditId: string, fields: Fields) {
    const defaults = {
      title: `Issue ${fields.id}`,
      severity: 'critical',
      status: 'unsolved',
      labels: [],
      createdAt: daysAgo(0),
    }
    state.issues.push({ audit: auditId, ...defaults, ...fields } as any)
  }

  return {
    ...world,
    audit,
    addIssue,
    gate: (flags = '', runOptions?: Parameters<typeof world.astra>[1]) =>
      world.astra(`gate --json ${flags}`, runOptions),
    writeConfig: (text: string | Buffer) => writeFileSync(join(world.dir, '.astra.yml'), text),
    read: (file: string) => readFileSync(join(world.dir, file), 'utf8'),
  }
}

/** Changes the JSON of each GET reply whose path and query match. */
export function rewrite(sandbox: Sandbox, pattern: RegExp, change: (body: any) => void) {
  sandbox.intercept = async (request, next) => {
    const response = await next()
    if (request.method !== 'GET' || !pattern.test(request.url)) return response
    const body = await response.json()
    change(body)
    return Response.json(body)
  }
}

/** Calls `step` before each request to this path is answered, with how many came before it. */
export function beforeEachRequest(
  sandbox: Sandbox,
  path: string,
  step: (count: number, request: Request) => Response | void,
) {
  let count = 0
  sandbox.intercept = async (request, next) =>
    (new URL(request.url).pathname === path && step(count++, request)) || next()
}

/** Whether an outside program is here. CI requires each, so that no check is skipped there unnoticed. */
export function hasTool(name: string) {
  if (!spawnSync(name, ['--version']).error) return true
  if (process.env.ASTRA_TEST_TOOLS === 'required') throw new Error(`${name} is required, but missing.`)
  process.stderr.write(`Skipping the tests that need ${name}: it is not installed.\n`)
  return false
}

/** The lines that GitHub's runner would obey. */
export function workflowCommands(log: string) {
  return log.split(/\r\n|\r|\n/).filter((line) => /^\s*::|##(vso)?\[/.test(line))
}
