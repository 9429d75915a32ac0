// Apart from config.ts, so that help can use these without loading the schemas.

export const STORE_KINDS = ['keychain', 'file'] as const

/** The named profile inside a config that is being changed, made if it is new. */
export function profileIn<Profile extends { origins: object }>(
  config: { profiles: Record<string, Profile> },
  name: string,
): Profile {
  const existing = Object.hasOwn(config.profiles, name) ? config.profiles[name] : undefined
  return existing ?? (config.profiles[name] = { origins: {} } as Profile)
}
