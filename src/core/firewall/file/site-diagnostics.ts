// Diagnostics about one site. A message does not name its site, so that equal messages can be shown as one.
import type { Diagnostic } from '../../../base/diagnostic'
import { siteRef, type SiteRef } from '../fleet'

export interface SiteDiagnostic extends Diagnostic {
  site: SiteRef
  message: string
}

/** A site's message in the form that JSON has. */
export interface SiteText {
  site: SiteRef
  text: string
}

export function warnOnSite(site: SiteRef, messages: Iterable<string>): SiteDiagnostic[] {
  return Array.from(messages, (message) => ({ level: 'warning', site: siteRef(site), message }))
}

/** Converts the diagnostics that are about a site to their JSON form. */
export function toSiteTexts(diagnostics: readonly (Diagnostic | SiteDiagnostic)[]): SiteText[] {
  return diagnostics.flatMap((one) => ('site' in one ? { site: one.site, text: one.message } : []))
}
