import { invalid } from '../../base/errors'
import { parseUrl } from '../../base/validate'

/** A site's address, from a bare domain or a URL. */
export function parseSiteUrl(text: string): string {
  const typed = text.trim()
  const url = parseUrl(typed.includes('://') ? typed : `https://${typed}`, 'The site')
  if (url.username || url.password || url.search || url.hash || !/^[\w-]+(\.[\w-]+)+$/.test(url.hostname)) {
    throw invalid(
      "That is not a site's address.",
      'Give its domain, such as shop.example.com, or its home page without a user, a query or a fragment.',
    )
  }
  return url.href.replace(/\/$/, '')
}

export function parseSiteName(text: string): string {
  if (text.trim() !== '') return text.trim()
  throw invalid('The name is empty.', 'Give the site a name, such as Shop.')
}
