import { rm } from 'node:fs/promises'
import { storageFailure } from './failure'
import { readIfPresent, writePrivate } from './files'

/** Somewhere that holds one secret text. */
export interface SecretSlot {
  /** For messages: "the keychain", or a file's path. */
  readonly where: string
  read(): Promise<string | undefined>
  write(text: string): Promise<void>
  remove(): Promise<void>
  /** Throws unless a write would succeed. */
  check(): Promise<void>
}

export class SecretFile implements SecretSlot {
  constructor(readonly where: string) {}

  read(): Promise<string | undefined> {
    return readIfPresent(this.where)
  }

  write(text: string): Promise<void> {
    return writePrivate(this.where, text)
  }

  async remove(): Promise<void> {
    await rm(this.where, { force: true }).catch((error: unknown) => {
      throw storageFailure('write', this.where, error)
    })
  }

  async check(): Promise<void> {
    const trial = new SecretFile(`${this.where}.${process.pid}.check`)
    await trial.write('check')
    await trial.remove()
  }
}
