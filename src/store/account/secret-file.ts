import { createCipheriv, createDecipheriv, createHash, randomBytes } from 'node:crypto'
import { rm } from 'node:fs/promises'
import * as z from 'zod/mini'
import { createStorageError } from '../failure'
import { decodeStored, readIfPresent, writePrivate } from '../files'

/** A place that stores one secret string. */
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
      throw createStorageError('write', this.where, error)
    })
  }

  async check(): Promise<void> {
    const trial = new SecretFile(`${this.where}.${process.pid}.check`)
    await trial.write('check')
    await trial.remove()
  }
}

const CIPHER = 'aes-256-gcm'
const schema = z.object({
  version: z.literal(1),
  copies: z.array(z.object({ iv: z.base64(), tag: z.base64(), data: z.base64() })),
})
type Copy = z.infer<typeof schema>['copies'][number]

/**
 * A file that is encrypted so that any one of several secrets opens it. The secrets must be random, as no key
 * stretching is used.
 */
export class SealedFile {
  constructor(readonly file: SecretSlot) {}

  /** Undefined when there is no file, or it was not sealed with this secret. */
  async read(secret: string): Promise<string | undefined> {
    const stored = await this.file.read()
    if (stored === undefined) return undefined
    const { copies } = decodeStored(stored, { version: 1, schema }, this.file.where)
    return copies.map((copy) => unseal(copy, secret)).find((text) => text !== undefined)
  }

  write(text: string, secrets: string[]): Promise<void> {
    return this.file.write(JSON.stringify({ version: 1, copies: secrets.map((secret) => seal(text, secret)) }))
  }
}

function deriveSealingKey(secret: string): Buffer {
  return createHash('sha256').update(secret).digest()
}

function seal(text: string, secret: string): Copy {
  const iv = randomBytes(12)
  const cipher = createCipheriv(CIPHER, deriveSealingKey(secret), iv)
  const data = Buffer.concat([cipher.update(text), cipher.final()])
  return { iv: iv.toString('base64'), tag: cipher.getAuthTag().toString('base64'), data: data.toString('base64') }
}

function unseal({ iv, tag, data }: Copy, secret: string): string | undefined {
  try {
    const cipher = createDecipheriv(CIPHER, deriveSealingKey(secret), Buffer.from(iv, 'base64'), { authTagLength: 16 })
    cipher.setAuthTag(Buffer.from(tag, 'base64'))
    return Buffer.concat([cipher.update(data, 'base64'), cipher.final()]).toString()
  } catch {
    return undefined
  }
}
