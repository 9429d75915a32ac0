// Apart from config.ts, so that help can use these without loading the schemas.
import type { Config, Profile } from './config'

export const STORE_KINDS = ['keychain', 'file'] as const

/** The named profile inside a config that is being changed, made if it is new. */
export function profileIn(config: Config, name: string): Profile {
  const existing = Object.hasOwn(config.profiles, name) ? config.profiles[name] : undefined
  return existing ?? (config.profiles[name] = { origins: {} })
}
