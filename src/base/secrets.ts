import { getOrInsert, isList, isRecord } from './json'

export const REDACTED = '[redacted]'

const SECRET_KEY = /(token|secret|password|api_?key)$|^(deleteKey|rawHttpRequest|csrf|backupCodes)$/i

/** The rows of a list repeat the same few keys, so each key is tested once. */
const testedKeys = new Map<string, boolean>()

function isSecretKey(key: string): boolean {
  return getOrInsert(testedKeys, key, () => SECRET_KEY.test(key))
}

/** Redacts secret fields at any depth. A value without secrets is returned without copying. */
export function redact(value: unknown): unknown {
  if (isList(value)) {
    const items = value.map(redact)
    return items.some((item, index) => item !== value[index]) ? items : value
  }
  if (!isRecord(value)) return value
  let copy: Record<string, unknown> | undefined
  for (const key of Object.keys(value)) {
    const field = value[key]
    const holdsText = typeof field === 'string' ? field !== '' : typeof field === 'object' && field !== null
    if (!holdsText) continue
    const shown = isSecretKey(key) ? REDACTED : redact(field)
    if (shown !== field) (copy ??= { ...value })[key] = shown
  }
  return copy ?? value
}

/** Removes known secrets from text, for servers that echo the request in an error. */
export function scrub(text: string, secrets: readonly (string | undefined)[]): string {
  // A very short secret is skipped, because it would match ordinary words and the redactions would reveal it.
  return secrets.reduce<string>(
    (rest, secret) => (secret && secret.length > 5 ? rest.replaceAll(secret, REDACTED) : rest),
    text,
  )
}
