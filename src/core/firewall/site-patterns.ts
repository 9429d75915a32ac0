// The syntax for naming several sites: globs (`*.example.com`), groups (`@acme`) and exclusions (`!staging.*`).
import { domainToASCII, domainToUnicode } from 'node:url'
import { advice, astra } from '../../base/advice'
import { AstraError, invalid } from '../../base/errors'
import { entryOf } from '../../base/json'
import { fold } from '../find'

/** The groups that one file defines. A member is anything that can name sites, including another group. */
export interface GroupSource {
  /** Where the groups are defined, for messages. */
  name: string
  groups: Readonly<Record<string, readonly string[]>> | undefined
}

export function isGlob(typed: string): boolean {
  return typed.includes('*')
}

export function isExclusion(typed: string): boolean {
  return typed.trimStart().startsWith('!')
}

/** Whether the text is a glob, a group or an exclusion, and so can match any number of sites. */
export function isSitePattern(typed: string): boolean {
  return isGlob(typed) || /^\s*[!@]/.test(typed)
}

/** Returns a domain in the form that is compared: lower case, with `xn--` labels decoded. */
export function foldDomain(domain: string): string {
  return fold(domain).replace(/(?<=^|\.)xn--[a-z\d-]+(?=\.|$)/g, (label) => domainToUnicode(label) || label)
}

/** Returns the Unicode and ASCII forms of a domain. The forms differ only for an internationalised domain. */
export function listDomainForms(domain: string): string[] {
  const unicode = foldDomain(domain)
  return /^[ -~]*$/.test(unicode) ? [unicode] : [unicode, domainToASCII(unicode) || unicode]
}

function matchesGlob(glob: string, text: string): boolean {
  const [first = '', ...middle] = glob.split('*')
  const last = middle.pop()
  if (last === undefined) return text === first
  if (!text.startsWith(first)) return false
  let reached = first.length
  for (const part of middle) {
    const at = text.indexOf(part, reached)
    if (at < 0) return false
    reached = at + part.length
  }
  return text.slice(reached).endsWith(last)
}

/** Whether a site's domain matches a domain or a glob, in which `*` matches any characters, including dots. */
export function matchesSite(pattern: string, site: { domain: string | null }): boolean {
  const [unicode = '', ascii] = listDomainForms(site.domain ?? '')
  if (matchesGlob(foldDomain(pattern), unicode)) return true
  // The ASCII form is compared only with patterns that contain `xn--`, so `x*` does not match every such domain.
  return ascii !== undefined && /xn--/i.test(pattern) && matchesGlob(fold(pattern), ascii)
}

/**
 * Whether a domain or glob would match the site but for one slip: a wrong, missing, extra or swapped character. A
 * different digit is no slip, because numbered sites differ only in their digits.
 */
export function resemblesSite(pattern: string, site: { domain: string | null }): boolean {
  const typed = foldDomain(pattern)
  const domain = foldDomain(site.domain ?? '')
  const letters = [...new Set(domain)].filter((letter) => !/\d/.test(letter))
  for (let at = 0; at <= typed.length; at++) {
    const start = typed.slice(0, at)
    const [first = '', second = ''] = typed.slice(at, at + 2)
    const corrections = letters.map((letter) => start + letter + typed.slice(at))
    if (!/[\d*]/.test(first))
      corrections.push(
        ...['', ...letters].map((letter) => start + letter + typed.slice(at + 1)),
        start + second + first + typed.slice(at + 2),
      )
    if (corrections.some((correction) => matchesGlob(correction, domain))) return true
  }
  return false
}

export function parseGroupName(name: string): string {
  if (/^[\p{L}\p{N}][\p{L}\p{N}_-]*$/u.test(name)) return name
  throw invalid(`A group cannot be named "${name}".`, 'Use letters, digits, "-" and "_", without the "@".')
}

/** Finds a group's members. Sources that disagree are refused, because either choice could change the wrong sites. */
function findGroup(name: string, sources: readonly GroupSource[]): readonly string[] {
  const definitions = sources.flatMap((source) => {
    const members = entryOf(source.groups ?? {}, name)
    return members ? [{ source: source.name, members, key: members.map(foldDomain).sort().join('\n') }] : []
  })
  const [first] = definitions
  if (!first) {
    const known = new Set(sources.flatMap(({ groups }) => Object.keys(groups ?? {}).map((other) => `@${other}`)))
    throw new AstraError('not_found', `There is no group @${name}.`, {
      hint:
        known.size > 0
          ? `Choose from: ${[...known].join(', ')}`
          : advice`Define it with: ${astra('config set', `groups.${name}`, 'a.example.com,b.example.com')}`,
    })
  }
  if (definitions.some(({ key }) => key !== first.key)) {
    throw new AstraError('ambiguous', `The group @${name} has more than one definition.`, {
      hint: [
        ...definitions.map(({ source, members }) => `  ${source}: ${members.join(', ')}`),
        'Rename or remove one of them.',
      ],
    })
  }
  if (first.members.length === 0) throw invalid(`The group @${name} is empty.`, `Add its sites in ${first.source}.`)
  return first.members
}

/**
 * Selects the sites that the terms name, each once. Exclusions apply last, whatever their position, and exclusions
 * alone start from all sites. `lookUp` finds the sites for one name or glob, and is told which group it came from.
 */
export function selectSites<T>(
  terms: readonly string[],
  all: readonly T[],
  sources: readonly GroupSource[],
  lookUp: (term: string, group: string | undefined) => readonly T[],
): T[] {
  // A group maps to undefined while its members are being expanded, which reveals a cycle.
  const expanded = new Map<string, readonly T[] | undefined>()

  function expand(term: string, group: string | undefined): readonly T[] {
    if (!term.startsWith('@')) return lookUp(term, group)
    const name = term.slice(1)
    if (!expanded.has(name)) {
      expanded.set(name, undefined)
      expanded.set(name, select(findGroup(name, sources), name))
    }
    const sites = expanded.get(name)
    if (!sites) throw invalid(`The group @${name} contains itself.`, `Remove @${name} from @${group}.`)
    return sites
  }

  function select(members: readonly string[], group?: string): T[] {
    const trimmed = members.map((term) => term.trim())
    const wanted = trimmed.filter((term) => !isExclusion(term))
    const included = wanted.length > 0 ? wanted.flatMap((term) => expand(term, group)) : all
    const excluded = new Set(trimmed.filter(isExclusion).flatMap((term) => expand(term.slice(1).trim(), group)))
    return [...new Set(included)].filter((site) => !excluded.has(site))
  }

  return terms.length > 0 ? select(terms) : []
}
