import { advice, astra, option } from '../../../base/advice'
import { AstraError, hasCode } from '../../../base/errors'
import { parseChoice } from '../../../base/validate'
import type { CredentialPlace, Credentials, CredentialStore } from '../../../store/account/credentials'
import type { Waiter } from '../../../store/account/keytar'
import type { ConfigStore, StoreKind } from '../../../store/config'
import { STORE_KINDS } from '../../../store/profiles'
import type { ProfileState } from '../../config/profile'
import { DEFAULT_API_URL, type Settings } from '../../config/settings'

/** Stores the current profile's credentials for the current origin, in the keychain or a file. */
export class Vault {
  private readonly place: CredentialPlace

  constructor(
    private readonly config: ConfigStore,
    private readonly profile: ProfileState,
    readonly settings: Settings,
    private readonly env: NodeJS.ProcessEnv,
    private readonly signal: AbortSignal,
    waiter: Waiter,
  ) {
    this.place = {
      dir: config.dir,
      profile: settings.profile,
      origin: settings.origin,
      env,
      timeoutMs: settings.timeoutMs,
      waiter,
    }
  }

  /** The kind of store for a new sign-in, unless a flag chooses another. */
  get preferredKind(): StoreKind {
    const chosen = this.env.ASTRA_CREDENTIAL_STORE
    if (this.settings.demo) return 'file'
    return chosen
      ? parseChoice(chosen, STORE_KINDS, 'ASTRA_CREDENTIAL_STORE')
      : (this.profile.stored?.credentialStore ?? 'keychain')
  }

  /** Returns the store that holds the current sign-in. */
  store(): Promise<CredentialStore> {
    return this.openStore(this.profile.here.store ?? this.preferredKind)
  }

  /** Opens a store. Its code is loaded lazily, so a run with ASTRA_TOKEN never loads it. */
  async openStore(kind: StoreKind): Promise<CredentialStore> {
    const { CredentialStore } = await import('../../../store/account/credentials')
    return new CredentialStore(this.settings.demo ? 'file' : kind, this.place)
  }

  async read(): Promise<Credentials | undefined> {
    const expected = this.profile.here.store !== undefined
    const store = await this.store()
    try {
      const found = await store.read()
      // A locked keychain reads as empty. If a sign-in is expected there, check the keychain before reporting "signed
      // out".
      if (!found && expected && store.kind === 'keychain') await store.check()
      return found?.origin === this.settings.origin ? found : undefined
    } catch (error) {
      if (!expected && hasCode(error, 'keychain')) return undefined
      throw error
    }
  }

  /**
   * Reads the credentials that a sign-in to the store `kind` starts from. Errors from the previous store are ignored.
   */
  async readFor(kind: StoreKind): Promise<Credentials | undefined> {
    if (kind === (await this.store()).kind) return this.read()
    const alreadyThere = await (await this.openStore(kind)).read()
    return (await this.read().catch(() => undefined)) ?? alreadyThere
  }

  /** Runs `work` while no other process can change the credentials. */
  async withLock<T>(
    work: () => Promise<T>,
    { ignoresInterrupt = false }: { ignoresInterrupt?: boolean } = {},
  ): Promise<T> {
    const reloaded = async (): Promise<T> => {
      await this.config.reload()
      return work()
    }
    const { withLock } = await import('../../../store/lock')
    return withLock((await this.openStore('file')).path, reloaded, ignoresInterrupt ? undefined : this.signal)
  }

  /** Updates the credentials, and moves them to the store `kind`. */
  save(kind: StoreKind, changes: Partial<Credentials>, account?: string): Promise<void> {
    return this.withLock(async () => {
      const from = this.profile.here.store
      const to = await this.openStore(kind)
      const before = await this.readFor(kind)
      await to.write({ ...before, ...changes, version: 1, origin: this.settings.origin })
      await this.profile.update((here, profile) => {
        if (changes.tokens) {
          // The default site and project of a different account no longer apply.
          if (here.account && account && here.account !== account) here.site = here.project = here.audits = undefined
          here.account = account
          if (!this.settings.demo)
            profile.apiUrl = this.settings.origin === DEFAULT_API_URL ? undefined : this.settings.origin
        }
        here.store = profile.credentialStore = to.kind
      })
      // The old copy is removed only if it was moved. If the old keychain is unreachable, its copy stays.
      if (from && from !== to.kind && before) await (await this.openStore(from)).remove().catch(() => undefined)
    })
  }

  /** Removes the credentials and the default selections. Returns true if there was a sign-in. */
  forget(): Promise<boolean> {
    return this.withLock(async () => {
      const before = await this.read()
      if (before) await (await this.store()).remove()
      await this.profile.forget()
      return before?.tokens !== undefined
    })
  }

  createNotSignedInError(): AstraError {
    const { profile, origin } = this.settings
    const others = Object.entries(this.profile.stored?.origins ?? {}).filter(
      ([other, state]) => other !== origin && state.store,
    )
    return new AstraError(
      'not_signed_in',
      `Not signed in to ${origin}${profile === 'default' ? '' : ` with the profile "${profile}"`}.`,
      {
        hint: [
          ...others.map(([other]) => `This profile's sign-in to ${other} is sent to no other origin.`),
          advice`Run ${astra('login')}, or set ASTRA_TOKEN. To look around without an account, add ${option('demo')}.`,
        ],
      },
    )
  }
}
