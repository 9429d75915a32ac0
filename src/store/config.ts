import { access } from 'node:fs/promises'
import { join } from 'node:path'
import Conf from 'conf'
import * as z from 'zod'
import { systemCode } from '../base/errors'
import { decodeStored, storageFailure } from './files'
import { withLock } from './lock'
import { profileIn, STORE_KINDS } from './profiles'

const storeKind = z.enum(STORE_KINDS)
export type StoreKind = z.infer<typeof storeKind>

const selection = z.looseObject({ id: z.string(), name: z.string().optional() })
export type Selection = z.infer<typeof selection>

const listView = z.object({
  filter: z.string(),
  sort: z.object({ by: z.string(), descending: z.boolean() }).optional(),
})
export type ListView = z.infer<typeof listView>

/** What a profile knows about one API origin. An id means nothing on another origin, so selections live here. */
const originState = z.looseObject({
  /** Where its credentials are. Set while there are any, which tells a locked keychain from "signed out". */
  store: storeKind.optional(),
  account: z.string().optional(),
  site: selection.optional(),
  project: selection.optional(),
  /** The audit last chosen in the interface, by project id. */
  audits: z.record(z.string(), z.string()).optional(),
  /** The filter and sort that each list of the interface was left with, by its path. */
  lists: z.record(z.string(), listView).optional(),
  views: z.array(listView.extend({ name: z.string(), path: z.string() })).optional(),
})
export type OriginState = z.infer<typeof originState>

const profile = z.looseObject({
  apiUrl: z.string().optional(),
  dashboardUrl: z.string().optional(),
  credentialStore: storeKind.optional(),
  /** It outlives a sign-out, so the email address is masked. */
  lastLogin: z.looseObject({ method: z.string(), email: z.string().optional() }).optional(),
  origins: z.record(z.string(), originState).default(() => ({})),
})
export type Profile = z.infer<typeof profile>

const config = z.looseObject({
  version: z.literal(1).default(1),
  currentProfile: z.string().optional(),
  profiles: z.record(z.string(), profile).default(() => ({})),
  routes: z.record(z.string(), z.string()).optional(),
  /** By API origin. Each key is one of `astra config`, such as `fields.comments.content`. */
  corrections: z.record(z.string(), z.record(z.string(), z.string())).optional(),
  neverBlock: z.array(z.string()).optional(),
})
export type Config = z.infer<typeof config>

/** `config.json`: settings and selections, never a secret. Keys that this version does not know are kept. */
export class ConfigStore {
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

  /** Applies `change` to the file as it is now, so that two processes never undo each other's change. */
  async update(change: (config: Config) => void): Promise<void> {
    await withLock(this.path, async () => {
      const next = await read(this.dir)
      change(next)
      if (next.currentProfile && next.currentProfile !== 'default') profileIn(next, next.currentProfile)
      try {
        confIn(this.dir).store = next
      } catch (error) {
        throw storageFailure('write', this.path, error)
      }
      this.latest = next
    })
  }
}

function pathIn(dir: string): string {
  return join(dir, 'config.json')
}

// A current profile that is not there would quietly mean the default origin.
const consistent = config.refine(
  ({ currentProfile: name = 'default', profiles }) => name === 'default' || Object.hasOwn(profiles, name),
  { path: ['currentProfile'] },
)

/** A damaged file makes it throw, so it is never written over. */
function confIn(dir: string): Conf<Config> {
  return new Conf<Config>({
    cwd: dir,
    configFileMode: 0o600,
    accessPropertiesByDotNotation: false,
    deserialize: (text) => decodeStored(text, { version: 1, schema: consistent }, pathIn(dir)),
  })
}

async function read(dir: string): Promise<Config> {
  try {
    // Without this look, conf would make the folder, and a command that stores nothing would need a writable home.
    await access(pathIn(dir))
    return config.parse(confIn(dir).store)
  } catch (error) {
    if (systemCode(error) === 'ENOENT') return config.parse({})
    throw storageFailure('read', pathIn(dir), error)
  }
}
