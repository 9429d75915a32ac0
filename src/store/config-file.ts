// The format of `config.json`. This module is loaded only when the file exists.
import * as z from 'zod/mini'
import { decodeStored } from './files'
import { STORE_KINDS, THEME_NAMES } from './profiles'

const storeKind = z.enum(STORE_KINDS)
export type StoreKind = z.infer<typeof storeKind>

const maybeText = z.optional(z.string())
const texts = z.record(z.string(), z.string())

const selection = z.looseObject({ id: z.string(), name: maybeText })
export type StoredSelection = z.infer<typeof selection>

const listView = z.object({
  filter: z.string(),
  sort: z.optional(z.object({ by: z.string(), descending: z.boolean() })),
})
export type ListView = z.infer<typeof listView>

/** A profile's state for one API origin. Selections are stored here, because an id is valid only on its own origin. */
const originState = z.looseObject({
  /**
   * The store that holds the credentials. It is set only while they exist, which distinguishes a locked keychain from
   * "signed out".
   */
  store: z.optional(storeKind),
  account: maybeText,
  site: z.optional(selection),
  project: z.optional(selection),
  /** The audit last chosen in the interface, by project id. */
  audits: z.optional(texts),
  /** The last filter and sort order of each list in the interface, keyed by the list's path. */
  lists: z.optional(z.record(z.string(), listView)),
  views: z.optional(z.array(z.extend(listView, { name: z.string(), path: z.string() }))),
})
export type OriginState = z.infer<typeof originState>

const profile = z.looseObject({
  apiUrl: maybeText,
  dashboardUrl: maybeText,
  credentialStore: z.optional(storeKind),
  /** Named lists of sites. */
  groups: z.optional(z.record(z.string(), z.array(z.string()))),
  /** The last sign-in. It is preserved after a sign-out, so the email address is masked. */
  lastLogin: z.optional(z.looseObject({ method: z.string(), email: maybeText })),
  origins: z._default(z.record(z.string(), originState), () => ({})),
})
export type Profile = z.infer<typeof profile>

const config = z.looseObject({
  version: z._default(z.literal(1), 1),
  currentProfile: maybeText,
  profiles: z._default(z.record(z.string(), profile), () => ({})),
  routes: z.optional(texts),
  /**
   * The corrections for each API origin. Each inner key is an `astra config` key, such as `fields.comments.content`.
   */
  corrections: z.optional(z.record(z.string(), texts)),
  neverBlock: z.optional(z.array(z.string())),
  theme: z.optional(z.enum(THEME_NAMES)),
  mouse: z.optional(z.boolean()),
  /** The interface's rebound keys, by the action's public name, such as `global.help`. */
  keys: z.optional(z.record(z.string(), z.array(z.string()))),
})
export type Config = z.infer<typeof config>

// The current profile must exist. Otherwise commands would silently use the default origin.
const consistent = config.check(
  z.refine(({ currentProfile: name = 'default', profiles }) => name === 'default' || Object.hasOwn(profiles, name), {
    path: ['currentProfile'],
  }),
)

/** Parses the config file. A damaged file causes an error, so it is never overwritten. */
export function parseConfig(text: string, path: string): Config {
  return decodeStored(text, { version: 1, schema: consistent }, path)
}
