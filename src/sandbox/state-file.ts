import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { lock } from 'proper-lockfile'
import stubborn from 'stubborn-fs'
import { emptyState } from './schema'
import { isObject, type State } from './state'

const FORMAT = 1
/** A process holds the lock until it has been idle for IDLE_MS, or has held the lock for the longest time allowed. */
const IDLE_MS = 20
const TURN_MS = 500
const POLL_MS = 15

/** Windows refuses a rename while a virus scanner has the file open. */
function renameSync(from: string, to: string): void {
  stubborn.retry.renameSync({ timeout: 1000 })(from, to)
}

export function statePath(dir: string): string {
  return join(dir, 'sandbox.json')
}

function createStateError(message: string, cause?: unknown): Error {
  return Object.assign(new Error(message, { cause }), { code: 'SANDBOX_STATE' })
}

function reason(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

/** Removes the lock at once if the process that held it was killed. Otherwise it would take five seconds to go stale. */
function removeLockOfDeadHolder(dir: string, holderPath: string): void {
  try {
    process.kill(Number(readFileSync(holderPath, 'utf8')), 0)
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') return
    try {
      // Only one of several waiting processes can remove this file, so only that one removes the lock.
      rmSync(holderPath)
      rmSync(`${statePath(dir)}.lock`, { recursive: true, force: true })
    } catch {
      // Another process has taken the lock over.
    }
  }
}

export async function lockState(dir: string): Promise<() => Promise<void>> {
  try {
    mkdirSync(dir, { recursive: true, mode: 0o700 })
    const holderPath = `${statePath(dir)}.holder`
    removeLockOfDeadHolder(dir, holderPath)
    const release = await lock(statePath(dir), {
      realpath: false,
      stale: 5000,
      retries: { retries: 2000, factor: 1, minTimeout: POLL_MS },
      // A process loses its lock only if it is suspended while holding it. Sample data is not worth a crash, so the
      // loss is ignored.
      onCompromised: () => undefined,
    })
    writeFileSync(holderPath, String(process.pid))
    return () => {
      rmSync(holderPath, { force: true })
      return release().catch(() => undefined)
    }
  } catch (error) {
    throw createStateError(`The demo's data in ${dir} cannot be locked: ${reason(error)}`, error)
  }
}

interface Turn {
  began: number
  release: () => Promise<void>
}

/**
 * Synchronises the sandbox's state with a file that other processes also use. Each process locks the file, loads it,
 * serves a burst of requests, saves once and unlocks.
 */
export class StateFile {
  private readonly path: string
  /** The file's text when it was last read or written. */
  private text: string | undefined
  private turn: Turn | undefined
  private queue: Promise<unknown> = Promise.resolve()
  private idle: NodeJS.Timeout | undefined
  private failure: Error | undefined

  constructor(
    private readonly dir: string,
    private readonly state: State,
    private readonly notify: (text: string) => void,
  ) {
    this.path = statePath(dir)
  }

  /** Runs `work` on the latest state. */
  use<T>(work: () => Promise<T>): Promise<T> {
    return this.enqueue(async () => {
      clearTimeout(this.idle)
      if (this.failure) throw this.failure
      if (this.turn && Date.now() - this.turn.began > TURN_MS) {
        await this.endTurn()
        await sleep(2 * POLL_MS)
      }
      this.turn ??= await this.beginTurn()
      try {
        return await work()
      } finally {
        // A failure to save is remembered, and reported by the next call.
        this.idle = setTimeout(() => void this.flush().catch(() => undefined), IDLE_MS)
      }
    })
  }

  flush(): Promise<void> {
    return this.enqueue(async () => {
      clearTimeout(this.idle)
      await this.endTurn()
      if (this.failure) throw this.failure
    })
  }

  private enqueue<T>(work: () => Promise<T>): Promise<T> {
    const result = this.queue.then(work)
    this.queue = result.catch(() => undefined)
    return result
  }

  private async beginTurn(): Promise<Turn> {
    const release = await lockState(this.dir)
    try {
      this.load()
    } catch (error) {
      await release()
      throw error
    }
    process.prependListener('exit', this.save)
    return { began: Date.now(), release }
  }

  private async endTurn(): Promise<void> {
    const { turn } = this
    if (!turn) return
    this.turn = undefined
    process.off('exit', this.save)
    this.save()
    await turn.release()
  }

  private load(): void {
    try {
      const text = readFileSync(this.path, 'utf8')
      if (text !== this.text) Object.assign(this.state, parseState(text))
      this.text = text
    } catch (error) {
      if (isObject(error) && error.code === 'ENOENT') return
      this.moveAside(reason(error))
    }
  }

  /**
   * Moves an unreadable state file aside and continues with this process's state, because sample data is not worth an
   * error.
   */
  private moveAside(why: string): void {
    const aside = `${this.path}.unreadable-${Date.now()}`
    try {
      renameSync(this.path, aside)
    } catch (error) {
      throw createStateError(`The demo's data in ${this.path} cannot be opened (${why}) or moved aside.`, error)
    }
    const next = this.text === undefined ? 'starts from the sample data' : 'goes on with the data that it last read'
    this.text = undefined
    this.notify(`The demo's data could not be opened: ${why}. It was moved to ${aside}, and the demo ${next}.`)
  }

  private readonly save = (): void => {
    const text = JSON.stringify({ version: FORMAT, state: this.state })
    if (text === this.text) return
    try {
      writeFileSync(`${this.path}.tmp`, text, { mode: 0o600 })
      renameSync(`${this.path}.tmp`, this.path)
      this.text = text
    } catch (error) {
      this.failure = createStateError(`The demo's data could not be saved to ${this.path}: ${reason(error)}`, error)
    }
  }
}

/** Parses the state file. A table that was added after the file was written keeps its sample rows. */
function parseState(text: string): Record<string, unknown> {
  let file: unknown
  try {
    file = JSON.parse(text.replace(/^\uFEFF/, ''))
  } catch {
    throw new Error('it is not valid JSON')
  }
  if (!isObject(file) || !isObject(file.state)) throw new Error('it holds something else')
  if (file.version !== FORMAT) throw new Error('another version of astra wrote it')
  const known = emptyState()
  const entries = Object.entries(file.state).filter(([name]) => Object.hasOwn(known, name))
  for (const [name, rows] of entries) {
    const isSound =
      name === 'lastIds'
        ? isObject(rows)
        : Array.isArray(rows) && rows.every((row) => isObject(row) && typeof row.id === 'string')
    if (!isSound) throw new Error(`its "${name}" table is damaged`)
  }
  return Object.fromEntries(entries)
}
