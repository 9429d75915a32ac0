import { isList, isRecord } from './json'

export const REDACTED = '[redacted]'

const SECRET_KEY = /(token|secret|password|api_?key)$|^(deleteKey|rawHttpRequest|csrf|backupCodes)$/i

/** Hides secret fields at any depth. A value that holds none comes back as the same object. */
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
    const shown = SECRET_KEY.test(key) ? REDACTED : redact(field)
    if (shown !== field) (copy ??= { ...value })[key] = shown
  }
  return copy ?? value
}

/** Takes known secrets out of text, for servers that echo a request in their error. */
export function scrub(text: string, secrets: readonly (string | undefined)[]): string {
  // A very short secret would match ordinary words, and so be given away by the gaps.
  return secrets.reduce<string>(
    (rest, secret) => (secret && secret.length > 5 ? rest.replaceAll(secret, REDACTED) : rest),
    text,
  )
}
