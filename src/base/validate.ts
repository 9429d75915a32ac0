import { invalid } from './errors'

const MAX_EMAIL_LENGTH = 320
const MAX_URL_LENGTH = 2048

/** Parses an email address into the form that the service expects: trimmed and in lower case. */
export function parseEmail(text: string): string {
  const email = text.trim().toLowerCase()
  if (email.length > MAX_EMAIL_LENGTH) {
    throw invalid(
      `An email address can have at most ${MAX_EMAIL_LENGTH} characters; this one has ${email.length}.`,
      'Check what was pasted.',
    )
  }
  if (/^[^\s@,;<>]+@[^\s@,;<>.]+(\.[^\s@,;<>.]+)+$/.test(email)) return email
  throw invalid(`"${text}" is not a valid email address.`, 'Give one address, such as me@example.com.')
}

export function checkUrlLength(text: string): void {
  if (text.length <= MAX_URL_LENGTH) return
  throw invalid(
    `A URL can have at most ${MAX_URL_LENGTH} characters; this one has ${text.length}.`,
    'Check what was pasted.',
  )
}

/** Parses an http or https URL. `what` names the value's source in errors. */
export function parseUrl(text: string, what: string): URL {
  checkUrlLength(text)
  const url = URL.canParse(text.trim()) ? new URL(text.trim()) : undefined
  if (url?.protocol === 'https:' || url?.protocol === 'http:') return url
  throw invalid(`${what} is not a web address: "${text}".`, 'Write it in full, such as https://example.com.')
}

export function isLoopback({ hostname }: URL): boolean {
  return hostname === 'localhost' || hostname === '[::1]' || /^127(\.\d+){3}$/.test(hostname)
}

export function parseOrigin(text: string, what: string): string {
  const url = parseUrl(text, what)
  if (url.protocol === 'http:' && !isLoopback(url)) {
    throw invalid(
      `${what} uses plain http, which would expose your token: ${url.origin}`,
      'Use https. Plain http is accepted for loopback only.',
    )
  }
  if (url.href !== `${url.origin}/`)
    throw invalid(`${what} must be an origin alone, without a path or a user.`, `Use ${url.origin}`)
  return url.origin
}

/** Parses one of a fixed set of words, ignoring letter case and the difference between `-` and `_`. */
export function parseChoice<T extends string>(text: string, choices: readonly T[], what: string): T {
  const plain = (word: string): string => word.trim().toLowerCase().replace(/[_ ]/g, '-')
  const choice = choices.find((known) => plain(known) === plain(text))
  if (choice !== undefined) return choice
  throw invalid(`${what} cannot be "${text}".`, `Use one of: ${choices.join(', ')}.`)
}

export function parseCount(text: string, what: string, min: number = 1, max: number = Number.MAX_SAFE_INTEGER): number {
  const count = /^\d+$/.test(text.trim()) ? Number(text) : NaN
  if (count >= min && count <= max) return count
  const range = max === Number.MAX_SAFE_INTEGER ? `${min} or more` : `from ${min} to ${max}`
  throw invalid(`${what} cannot be "${text}".`, `Give a whole number, ${range}.`)
}

/** Throws if more than one of these mutually exclusive options is given. False and an empty list count as not given. */
export function refuseTogether(options: Record<string, unknown>): void {
  const [one, other] = Object.keys(options).filter((name) => [options[name] ?? false].flat().some((it) => it !== false))
  if (other) throw invalid(`${one} cannot be used with ${other}.`, 'Leave one of them out.')
}
