// Naming several sites at once, as in `*.example.com`.
import { fold } from './find'

export function isGlob(typed: string): boolean {
  return typed.includes('*')
}

/** Whether a site's domain is `pattern`, in any letter case. A `*` stands for any characters, dots too, or for none. */
export function matchesSite(pattern: string, site: { domain: string | null }): boolean {
  const domain = fold(site.domain ?? '')
  const [first = '', ...middle] = fold(pattern).split('*')
  const last = middle.pop()
  if (last === undefined) return domain === first
  if (!domain.startsWith(first)) return false
  let reached = first.length
  for (const part of middle) {
    const at = domain.indexOf(part, reached)
    if (at < 0) return false
    reached = at + part.length
  }
  return domain.slice(reached).endsWith(last)
}
