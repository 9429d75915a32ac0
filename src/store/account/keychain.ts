// The keychain as a place for credentials. It can stall at any moment, and holds little on Windows. So what it cannot
// take is kept in a file, sealed with the entry that it does hold: without the keychain, that file is of no use.
import { randomBytes } from 'node:crypto'
import { hasCode } from '../../base/errors'
import { parseJson, valueAt } from '../../base/json'
import { callKeytar, type KeytarCall, type KeytarOptions } from './keytar'
import { SealedFile, type SecretSlot } from './secret-file'

/** Windows' limit. It is kept to on every system, so that they all behave alike. */
const MAX_ENTRY_BYTES = 2560

function isUnguessable(entry: string | undefined): entry is string {
  const json = parseJson(entry ?? '')
  return Boolean(valueAt(json, ['tokens']) ?? valueAt(json, ['sealingKey']))
}

export class Keychain implements SecretSlot {
  readonly where = 'the keychain'
  private readonly sealed: SealedFile
  /** What `check` found, so that the write after it does not depend on another answer. */
  private checkedEntry: string | undefined

  constructor(
    private readonly account: string,
    overflow: SecretSlot,
    private readonly options: KeytarOptions,
  ) {
    this.sealed = new SealedFile(overflow)
  }

  /** A locked keyring also reads as nothing. `check` tells the two apart. */
  async read(): Promise<string | undefined> {
    const entry = await this.entryAfter()
    return entry === undefined ? undefined : ((await this.sealed.read(entry)) ?? entry)
  }

  async write(text: string): Promise<void> {
    const old = this.checkedEntry ?? (await this.entryAfter())
    this.checkedEntry = undefined
    const fits = Buffer.byteLength(text) <= MAX_ENTRY_BYTES
    // An entry that holds only a key reads as "signed out" if the file is lost.
    const entry = fits ? text : JSON.stringify({ version: 1, origin: '', sealingKey: randomBytes(32).toString('hex') })
    // The file comes first, and opens with the old entry too. From then on, no failure or kill can lose the text.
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

  /** Tries an entry as large as any that `write` makes. */
  async check(): Promise<void> {
    const trial = `check ${process.pid}`
    this.checkedEntry = await this.entryAfter(
      ['setPassword', trial, 'x'.repeat(MAX_ENTRY_BYTES)],
      ['deletePassword', trial],
    )
  }

  private async entryAfter(...calls: KeytarCall[]): Promise<string | undefined> {
    const value = await callKeytar([...calls, ['getPassword', this.account]], this.options)
    return typeof value === 'string' ? value : undefined
  }
}
