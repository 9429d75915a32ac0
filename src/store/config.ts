import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { systemCode } from '../base/errors'
import type { Config } from './config-file'
import { createStorageError } from './failure'
import { profileIn } from './profiles'

export type { Config, ListView, OriginState, Profile, StoredSelection, StoreKind } from './config-file'

/** `config.json`: settings and selections, never a secret. Keys that this version does not know are kept. */
export class ConfigStore {
  private lastUpdate: Promise<unknown> = Promise.resolve()

  private constructor(
    readonly dir: string,
    private latest: Config,
  ) {}

  static async open(dir: string): Promise<ConfigStore> {
    return new ConfigStore(dir, await read(dir))
  }

  get path(): string {
    return pathIn(this.dir)
  }

  get current(): Readonly<Config> {
    return this.latest
  }

  async reload(): Promise<void> {
    this.latest = await read(this.dir)
  }

  /** Queues a change. Changes are written in the order of the calls, even if a caller does not wait. */
  update(change: (config: Config) => void): Promise<void> {
    const update = this.lastUpdate.then(() => this.write(change))
    this.lastUpdate = update.catch(() => undefined)
    return update
  }

  async settled(): Promise<void> {
    await this.lastUpdate
  }

  /** Applies `change` to the file as it is now, so that two processes never undo each other's change. */
  private async write(change: (config: Config) => void): Promise<void> {
    // conf takes 20 ms to load, so it is used only to write.
    const { default: Conf } = await import('conf')
    const { withLock } = await import('./lock')
    await withLock(this.path, async () => {
      const next = await read(this.dir)
      change(next)
      if (next.currentProfile && next.currentProfile !== 'default') profileIn(next, next.currentProfile)
      try {
        // conf reads the file before it writes. The file was just read, and may have a byte order mark that conf refuses.
        const options = { cwd: this.dir, configFileMode: 0o600, deserialize: (): Config => next }
        new Conf<Config>(options).store = next
      } catch (error) {
        throw createStorageError('write', this.path, error)
      }
      this.latest = next
    })
  }
}

function pathIn(dir: string): string {
  return join(dir, 'config.json')
}

async function read(dir: string): Promise<Config> {
  try {
    const text = readFileSync(pathIn(dir), 'utf8')
    return (await import('./config-file')).parseConfig(text, pathIn(dir))
  } catch (error) {
    if (systemCode(error) === 'ENOENT') return { version: 1, profiles: {} }
    throw createStorageError('read', pathIn(dir), error)
  }
}
