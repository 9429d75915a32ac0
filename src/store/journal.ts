// One file for each run that changed IP rules, a JSON value a line. A step is written before its request leaves and
// again when its answer is in, so even a killed run can be accounted for.
import { createHash } from 'node:crypto'
import { appendFileSync, closeSync, fsyncSync, mkdirSync, openSync } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { join } from 'node:path'
import * as z from 'zod'
import { AstraError, systemCode } from '../base/errors'
import { parseJson } from '../base/json'
import { decodeStored, readIfPresent, storageFailure } from './files'

const VERSION = 1

const header = z.object({
  version: z.literal(VERSION),
  command: z.string(),
  startedAt: z.string(),
  sites: z.array(z.object({ id: z.string(), name: z.string() })),
  sources: z.array(z.string()),
  tag: z.string().nullable(),
  undoes: z.string().nullable(),
  planned: z.number(),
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
  /** Null for a rule that is yet to be made. */
  id: z.string().nullable(),
  before: ruleState.nullable(),
  after: ruleState.nullable(),
  /** The id that the rule had before it was removed, when an undo brings it back. */
  restores: z.string().optional(),
})
export type Intent = Omit<z.infer<typeof intent>, 'step'>

const answer = z.object({
  step: z.number(),
  outcome: z.enum(['done', 'failed']),
  id: z.string().optional(),
  after: ruleState.optional(),
})
const ending = z.object({ finishedAt: z.string(), status: z.enum(['done', 'partial', 'failed', 'interrupted']) })
type Ending = z.infer<typeof ending>
const entry = z.union([answer, intent, ending])

export interface JournalStep extends Intent {
  /** `unknown`: the request may have left, but no answer was recorded. */
  outcome: 'done' | 'failed' | 'unknown'
}

export interface JournalRun extends RunHeader {
  id: string
  /** Null while it runs, and for ever if it was killed. */
  ending: Ending | null
  steps: JournalStep[]
}

/** A run's file, open for writing. Writes are synchronous: a line must be with the system before its request leaves. */
export class RunLog {
  private steps = 0

  constructor(
    readonly id: string,
    private readonly path: string,
    private readonly file: number,
  ) {}

  append(value: z.infer<typeof entry | typeof header>): void {
    try {
      appendFileSync(this.file, `${JSON.stringify(value)}\n`)
    } catch (error) {
      throw storageFailure('write', this.path, error)
    }
  }

  /** Gives the function that records the step's outcome. */
  intend(step: Intent): (outcome: 'done' | 'failed', id?: string, after?: RuleState) => void {
    const number = ++this.steps
    this.append({ step: number, ...step })
    return (outcome, id, after) => this.afterTheFact(() => this.append({ step: number, outcome, id, after }))
  }

  finish(end: Ending): void {
    this.afterTheFact(() => (this.append(end), fsyncSync(this.file)))
    closeSync(this.file)
  }

  /** A change that was made is not called a failure because the disk is full. It reads back as `unknown`. */
  private afterTheFact(write: () => void): void {
    try {
      write()
    } catch {
      // The next intent meets the same fault, and stops the run.
    }
  }
}

export class Journal {
  readonly dir: string

  /** An id means nothing on another origin, and a profile may be another account. */
  constructor(stateDir: string, profile: string, origin: string) {
    const digest = createHash('sha256').update(origin).digest('hex').slice(0, 8)
    this.dir = join(
      stateDir,
      'journal',
      profile,
      `${origin.replace(/^\w+:\/\//, '').replace(/[^\w.-]/g, '_')}-${digest}`,
    )
  }

  /** Newest first. */
  async ids(): Promise<string[]> {
    const names = await readdir(this.dir).catch((error: unknown) => {
      if (systemCode(error) === 'ENOENT') return []
      throw storageFailure('read', this.dir, error)
    })
    return names.flatMap((name) => /^(\d+)\.ndjson$/.exec(name)?.[1] ?? []).sort((a, b) => Number(b) - Number(a))
  }

  async begin(run: RunHeader): Promise<RunLog> {
    const [last = '0'] = await this.ids()
    for (let id = Number(last) + 1; ; id++) {
      const path = this.pathOf(String(id))
      try {
        mkdirSync(this.dir, { recursive: true, mode: 0o700 })
        const log = new RunLog(String(id), path, openSync(path, 'ax', 0o600))
        log.append({ version: VERSION, ...run })
        return log
      } catch (error) {
        // Another process has just taken this number.
        if (systemCode(error) !== 'EEXIST' || !(await this.ids()).includes(String(id)))
          throw storageFailure('write', path, error)
      }
    }
  }

  /** Undefined when there is no such run, or it was killed before it had begun. */
  async read(id: string): Promise<JournalRun | undefined> {
    const path = this.pathOf(id)
    const text = /^\d+$/.test(id) ? await readIfPresent(path) : undefined
    if (!text) return undefined
    const [first = '', ...lines] = text.split('\n')
    const run = decodeStored(first, { version: VERSION, schema: header }, path)
    const steps = new Map<number, JournalStep>()
    let end: Ending | null = null
    for (const [index, line] of lines.entries()) {
      const { data } = entry.safeParse(parseJson(line))
      // Only the last line can have been cut short by a crash.
      if (!data && (index === lines.length - 1 || line.trim() === '')) continue
      if (!data || ('outcome' in data && !steps.has(data.step)))
        throw new AstraError('damaged_file', `${path} is damaged at line ${index + 2}.`, {
          hint: 'It was left untouched. Repair it, or move it away.',
        })
      if ('finishedAt' in data) end = data
      else if ('site' in data) steps.set(data.step, { ...data, outcome: 'unknown' })
      else {
        const step = steps.get(data.step)
        if (step)
          steps.set(data.step, {
            ...step,
            outcome: data.outcome,
            id: data.id ?? step.id,
            after: data.after ?? step.after,
          })
      }
    }
    return { ...run, id, ending: end, steps: [...steps.values()] }
  }

  private pathOf(id: string): string {
    return join(this.dir, `${id}.ndjson`)
  }
}
