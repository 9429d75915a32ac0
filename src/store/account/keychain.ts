// Stores credentials in the keychain, which can stall at any time and has a small size limit on Windows. Whatever the
// keychain cannot take is stored in a file, encrypted with the keychain's entry, so the file is useless on its own.
import { randomBytes } from 'node:crypto'
import { hasCode } from '../../base/errors'
import { parseJson, valueAt } from '../../base/json'
import { callKeytar, type KeytarCall, type KeytarOptions } from './keytar'
import { SealedFile, type SecretSlot } from './secret-file'

/** The size limit of an entry on Windows. It is applied on every system, so that all systems behave alike. */
const MAX_ENTRY_BYTES = 2560

function isUnguessable(entry: string | undefined): entry is string {
  const json = parseJson(entry ?? '')
  return Boolean(valueAt(json, ['tokens']) ?? valueAt(json, ['sealingKey']))
}

export class Keychain implements SecretSlot {
  readonly where = 'the keychain'
  private readonly sealed: SealedFile
  /** The entry that `check` read, cached so that the next write does not need another keychain read. */
  private checkedEntry: string | undefined

  constructor(
    private readonly account: string,
    overflow: SecretSlot,
    private readonly options: KeytarOptions,
  ) {
    this.sealed = new SealedFile(overflow)
  }

  /** Reads the secret. A locked keyring also reads as empty, and `check` distinguishes it from a missing entry. */
  async read(): Promise<string | undefined> {
    const entry = await this.callThenRead()
    return entry === undefined ? undefined : ((await this.sealed.read(entry)) ?? entry)
  }

  async write(text: string): Promise<void> {
    const old = this.checkedEntry ?? (await this.callThenRead())
    this.checkedEntry = undefined
    const fits = Buffer.byteLength(text) <= MAX_ENTRY_BYTES
    // An entry that holds only a key reads as "signed out" if the file is lost.
    const entry = fits ? text : JSON.stringify({ version: 1, origin: '', sealingKey: randomBytes(32).toString('hex') })
    // The file is written first, and the old entry can also decrypt it. After that, no failure or kill can lose the
    // text.
    const secrets = [...(isUnguessable(old) ? [old] : []), ...(fits ? [] : [entry])]
    let isSafe = isUnguessable(old)
    if (secrets.length > 0)
      await this.sealed.write(text, secrets).catch((error: unknown) => {
        if (!fits) throw error
        isSafe = false
      })
    try {
      await callKeytar([['setPassword', this.account, entry]], this.options)
    } catch (error) {
      if (isSafe && hasCode(error, 'keychain', 'interrupted')) return
      throw error
    }
    if (fits) await this.sealed.file.remove()
  }

  async remove(): Promise<void> {
    // Deleting from a locked keyring reports "nothing there", which would leave the secret behind.
    if ((await callKeytar([['deletePassword', this.account]], this.options)) !== true) await this.check()
    await this.sealed.file.remove()
  }

  /** Checks the keychain by writing and deleting an entry of the maximum size. */
  async check(): Promise<void> {
    const trial = `check ${process.pid}`
    this.checkedEntry = await this.callThenRead(
      ['setPassword', trial, 'x'.repeat(MAX_ENTRY_BYTES)],
      ['deletePassword', trial],
    )
  }

  private async callThenRead(...calls: KeytarCall[]): Promise<string | undefined> {
    const value = await callKeytar([...calls, ['getPassword', this.account]], this.options)
    return typeof value === 'string' ? value : undefined
  }
}
