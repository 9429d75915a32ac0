// These constants are separate from config-file.ts, so that they can be used without loading its schemas.

export const STORE_KINDS = ['keychain', 'file'] as const
export const THEME_NAMES = ['terminal', 'dark', 'light', 'high-contrast'] as const

/** Returns the named profile in a config that is being changed, and creates the profile if it is new. */
export function profileIn<Profile extends { origins: object }>(
  config: { profiles: Record<string, Profile> },
  name: string,
): Profile {
  const existing = Object.hasOwn(config.profiles, name) ? config.profiles[name] : undefined
  return existing ?? (config.profiles[name] = { origins: {} } as Profile)
}
