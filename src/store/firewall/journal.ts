// The journal has one file for each run that changed a firewall, with one JSON value per line. A step is recorded
// before its request is sent and again when the reply arrives, so even a killed run can be reconstructed.
import { appendFileSync, closeSync, existsSync, fsyncSync, mkdirSync, openSync } from 'node:fs'
import { rm, stat, truncate } from 'node:fs/promises'
import { join } from 'node:path'
import * as z from 'zod'
import { catchRefusal, systemCode, AstraError } from '../../base/errors'
import { parseJson } from '../../base/json'
import { createStorageError } from '../failure'
import { decodeStored, folderFor, listFolderNames, readIfPresent } from '../files'
import { boosterState, siteChange } from './site-changes'

/**
 * Version 2 adds changes to protection, settings and boosters. Version 3 adds the protection mode, the booster that the
 * server really stored, and undos that are limited to some sites. A run that needs none of these is written as version 1.
 */
const VERSION = 3

const header = z.object({
  version: z.literal([1, 2, VERSION]),
  command: z.string(),
  startedAt: z.string(),
  sites: z.array(z.object({ id: z.string(), name: z.string() })),
  sources: z.array(z.string()),
  tag: z.string().nullable(),
  undoes: z.string().nullable(),
  planned: z.number(),
  /** Identifies the job. Two applies of the same file with the same options have the same value. */
  job: z.string().optional(),
  /** The id of the stopped run of the same job that this run finishes. */
  finishes: z.string().optional(),
  /** The ids of the sites that an undo was limited to. */
  only: z.array(z.string()).optional(),
})
export type RunHeader = Omit<z.infer<typeof header>, 'version'>

const ruleState = z.object({
  type: z.string().nullable(),
  ipAddress: z.string().nullable(),
  note: z.string().nullable(),
  expiresAt: z.string().nullable(),
})
export type RuleState = z.infer<typeof ruleState>

const intent = z.object({
  step: z.number(),
  at: z.string(),
  site: z.string(),
  /** The rule's id, or null for a rule that has not been created yet. */
  id: z.string().nullable(),
  before: ruleState.nullable(),
  after: ruleState.nullable(),
  /** The id that the rule had before it was removed, when an undo brings it back. */
  restores: z.string().optional(),
})
export type Intent = Omit<z.infer<typeof intent>, 'step'>

const siteIntent = z.object({ step: z.number(), at: z.string(), site: z.string(), change: siteChange })
export type SiteIntent = Omit<z.infer<typeof siteIntent>, 'step'>

const answer = z.object({
  step: z.number(),
  outcome: z.enum(['done', 'failed']),
  id: z.string().optional(),
  /** The rule or booster as the server stored it, where that differs from what was sent. */
  after: ruleState.optional(),
  booster: boosterState.optional(),
})
export type JournalStepResult = Omit<z.infer<typeof answer>, 'step'>
const ending = z.object({ finishedAt: z.string(), status: z.enum(['done', 'partial', 'failed', 'interrupted']) })
type Ending = z.infer<typeof ending>
const entry = z.union([answer, intent, siteIntent, ending])

export interface JournalStep extends Intent {
  /** `unknown` means that the request may have been sent, but no reply was recorded. */
  outcome: 'done' | 'failed' | 'unknown'
}

export type JournalSiteStep = SiteIntent & Pick<JournalStep, 'outcome'>

export interface JournalRun extends RunHeader {
  id: string
  /** Null while the run is in progress, and permanently if it was killed. */
  ending: Ending | null
  steps: JournalStep[]
  siteSteps: JournalSiteStep[]
  /** The numbers of the lines that could not be read. */
  badLines: number[]
  /** The ids of the rules whose changes were recorded on the unreadable lines. */
  lost: string[]
  /** Set if the file's first line cannot be read. The steps are then known, but the kind of run is not. */
  damage: AstraError | undefined
}

/** Parses the last entry on a line. If a full disk truncated a line, the next entry may be joined to it. */
function parseLastEntry(line: string): z.infer<typeof entry> | undefined {
  const start = Math.max(line.lastIndexOf('{"step":'), line.lastIndexOf('{"finishedAt":'))
  return entry.safeParse(parseJson(line.slice(start))).data
}

/** Rebuilds as much of a lost header as the steps reveal. */
function rebuildHeader(steps: readonly { site: string; at: string }[]): RunHeader {
  const sites = [...new Set(steps.map(({ site }) => site))].map((id) => ({ id, name: `site ${id}` }))
  const startedAt = steps[0]?.at ?? ''
  return { command: 'unknown', startedAt, sites, sources: [], tag: null, undoes: null, planned: steps.length }
}

/**
 * A run's file, open for writing. Writes are synchronous, because a line must be written before its request is sent.
 */
export class RunLog {
  private steps = 0
  private isTorn = false
  /** For each site, how many steps have not failed. */
  private readonly writes = new Map<string, number>()

  constructor(
    readonly id: string,
    private readonly path: string,
    private readonly file: number,
  ) {}

  append(value: z.infer<typeof entry | typeof header>): void {
    try {
      appendFileSync(this.file, `${this.isTorn ? '\n' : ''}${JSON.stringify(value)}\n`)
      this.isTorn = false
    } catch (error) {
      this.isTorn = true
      throw createStorageError('write', this.path, error)
    }
  }

  /** Records a step before it is sent, and returns the function that records its outcome. */
  intend(step: Intent | SiteIntent): (answer: JournalStepResult) => void {
    const number = ++this.steps
    this.append({ step: number, ...step })
    const count = (more: number): unknown => this.writes.set(step.site, (this.writes.get(step.site) ?? 0) + more)
    count(1)
    return (answer) => {
      if (answer.outcome === 'failed') count(-1)
      this.writeIgnoringErrors(() => this.append({ step: number, ...answer }))
    }
  }

  mayHaveChanged(site: string): boolean {
    return (this.writes.get(site) ?? 0) > 0
  }

  finish(end: Ending): void {
    this.writeIgnoringErrors(() => (this.append(end), fsyncSync(this.file)))
    closeSync(this.file)
  }

  /**
   * Ignores write errors, so that a full disk does not turn a completed change into a failure. The step then reads as
   * `unknown`.
   */
  private writeIgnoringErrors(write: () => void): void {
    try {
      write()
    } catch {
      // If the error persists, recording the next step fails too and stops the run.
    }
  }
}

export class Journal {
  readonly dir: string

  /** Each profile has its own journal, because profiles may be different accounts. */
  constructor(stateDir: string, profile: string, origin: string) {
    this.dir = join(stateDir, 'journal', profile, folderFor(origin))
  }

  static async listForEveryProfile(stateDir: string, origin: string): Promise<Journal[]> {
    const journals = (await listFolderNames(join(stateDir, 'journal'))).map(
      (name) => new Journal(stateDir, name, origin),
    )
    return journals.filter(({ dir }) => existsSync(dir))
  }

  /** Lists the run ids, newest first. */
  async listIds(): Promise<string[]> {
    const names = await listFolderNames(this.dir)
    return names.flatMap((name) => /^(\d+)\.ndjson$/.exec(name)?.[1] ?? []).sort((a, b) => Number(b) - Number(a))
  }

  async begin(run: RunHeader, hasSiteSteps: boolean = false): Promise<RunLog> {
    const [last = '0'] = await this.listIds()
    for (let id = Number(last) + 1; ; id++) {
      const path = this.pathOf(String(id))
      try {
        mkdirSync(this.dir, { recursive: true, mode: 0o700 })
        const log = new RunLog(String(id), path, openSync(path, 'ax', 0o600))
        log.append({ version: hasSiteSteps || run.only ? VERSION : 1, ...run })
        return log
      } catch (error) {
        // Another process has just taken this number.
        if (systemCode(error) !== 'EEXIST' || !(await this.listIds()).includes(String(id)))
          throw createStorageError('write', path, error)
      }
    }
  }

  /**
   * Reads a run. Returns undefined if there is no such run, or if it was stopped before its first line was complete.
   */
  async read(id: string): Promise<JournalRun | undefined> {
    const path = this.pathOf(id)
    const text = /^\d+$/.test(id) ? await readIfPresent(path) : undefined
    if (!text?.includes('\n')) return undefined
    const lines = text.split('\n')
    const [first = ''] = lines
    const decoded = catchRefusal(() => decodeStored(first, { version: VERSION, schema: header }, path))
    const damage = decoded instanceof AstraError ? decoded : undefined
    // The steps of a newer format may mean something else.
    if (damage && Number(/"version":(\d+)/.exec(first)?.[1]) > VERSION) throw damage
    const steps = new Map<number, JournalStep>()
    const siteSteps = new Map<number, JournalSiteStep>()
    let end: Ending | null = null
    const badLines: number[] = []
    const lost: string[] = []
    for (const [index, line] of lines.entries()) {
      if (line.trim() === '' || (index === 0 && !damage)) continue
      const whole = entry.safeParse(parseJson(line)).data
      // A truncated last line is normal after a kill, and does not count as damage.
      if (!whole && index < lines.length - 1) badLines.push(index + 1)
      const data = whole ?? parseLastEntry(line)
      if (!data) continue
      if ('finishedAt' in data) end = data
      else if ('change' in data) siteSteps.set(data.step, { ...data, outcome: 'unknown' })
      else if ('site' in data) steps.set(data.step, { ...data, outcome: 'unknown' })
      else {
        const step = steps.get(data.step)
        const siteStep = siteSteps.get(data.step)
        if (siteStep) {
          siteStep.outcome = data.outcome
          if (siteStep.change.kind !== 'booster') continue
          siteStep.change.id ??= data.id ?? null
          siteStep.change.to = data.booster ?? siteStep.change.to
        } else if (step)
          steps.set(data.step, {
            ...step,
            outcome: data.outcome,
            id: data.id ?? step.id,
            after: data.after ?? step.after,
          })
        else if (data.id !== undefined) lost.push(data.id)
      }
    }
    const all = [...steps.values(), ...siteSteps.values()]
    if (damage && all.length === 0) throw damage
    const run = decoded instanceof AstraError ? rebuildHeader(all) : decoded
    const found = { steps: [...steps.values()], siteSteps: [...siteSteps.values()], badLines, lost, damage }
    return { ...run, id, ending: end, ...found }
  }

  /** When the run's last line was written. */
  async readWriteTime(id: string): Promise<number> {
    return (await stat(this.pathOf(id)).catch(() => undefined))?.mtimeMs ?? 0
  }

  /** Removes a run. The newest run leaves an empty file, so that its number is never reused. */
  async remove(id: string): Promise<void> {
    const path = this.pathOf(id)
    const isNewest = !existsSync(this.pathOf(String(Number(id) + 1))) && (await this.listIds())[0] === id
    await (isNewest ? truncate(path) : rm(path, { force: true })).catch((error: unknown) => {
      throw createStorageError('write', path, error)
    })
  }

  private pathOf(id: string): string {
    return join(this.dir, `${id}.ndjson`)
  }
}
