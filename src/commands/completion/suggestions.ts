// Suggests the next word of a command line, from the commands' own definitions.
import { quoteForShell } from '../../base/shell'
import { escapeControls } from '../../base/text'
import type { CommandGroup } from '../../cli/command'
import { nameOf, type InputOutline } from '../../cli/input'
import { globalFlags } from '../../cli/input/global-flags'
import { outlinesOf, type Outline } from '../../cli/outline'
import type { Run } from '../../cli/run'

export type CompletionShell = 'bash' | 'zsh' | 'fish' | 'powershell'

/** A key press must not wait for a slow server, or for all of a long list. */
const PATIENCE_MS = 3000
const MOST_NAMES = 1000

/**
 * Splits a line into words as the shell would. The last word is still being typed, and may be empty or in an open
 * quote.
 */
function split(line: string, shell: CompletionShell): { words: string[]; isQuoted: boolean } {
  const words = ['']
  let isQuoted = false
  const pieces =
    shell === 'powershell'
      ? /(\s+)|`(.?)|(['"])(.*?)(\3|$)|([^\s`'"]+)/gs
      : /(\s+)|\\(.?)|(['"])(.*?)(\3|$)|([^\s\\'"]+)/gs
  for (const [, space, escaped, quote, inner, closed, plain] of line.trimStart().matchAll(pieces)) {
    words.push(space ? '' : `${words.pop()}${escaped ?? inner ?? plain}`)
    isQuoted = quote !== undefined && !closed
  }
  return { words: words.slice(1), isQuoted }
}

const isFlag = ({ syntax }: InputOutline): boolean => syntax.startsWith('-')

interface Position {
  /** The nouns or verbs that may follow, if no command has been named yet. */
  names: string[]
  inputs: InputOutline[]
  /** The flag or argument whose value the next word would be. */
  awaited: InputOutline | undefined
  given: Map<string, string>
}

async function findCursorPosition(words: string[], areas: CommandGroup[]): Promise<Position> {
  const nouns = areas.flatMap((area) => area.nouns)
  const given = new Map<string, string>()
  let level: Outline | Outline[] | undefined
  let taken = 0
  let awaited: InputOutline | undefined
  const inputs = (): InputOutline[] => [
    ...(level && !Array.isArray(level) ? Object.values(level.inputs) : []),
    ...Object.values(globalFlags),
  ]
  for (const word of words) {
    if (awaited) {
      given.set(nameOf(awaited.syntax), word)
      awaited = undefined
    } else if (/^-./.test(word)) {
      const [name = '', value] = word.split(/=(.*)/s)
      const flag = inputs().find((input) => isFlag(input) && input.syntax.split(/[ ,]+/).includes(name))
      if (flag?.syntax.includes('<') && value === undefined) awaited = flag
      else given.set(name, value ?? '')
    } else if (level === undefined) {
      const noun = nouns.find(({ name }) => name === word)
      level = noun ? await outlinesOf(noun) : []
    } else if (Array.isArray(level)) level = level.find(({ name }) => name === word) ?? []
    else taken++
  }
  const positional = inputs().filter((input) => !isFlag(input))
  const rest = positional.find(({ syntax }) => syntax.includes('...'))
  const names = (level === undefined ? nouns : Array.isArray(level) ? level : []).map(({ name }) => name)
  return { names, inputs: inputs(), awaited: awaited ?? positional[taken] ?? rest, given }
}

async function listFlagValues(
  run: Run,
  input: InputOutline,
  given: Position['given'],
  typed: string,
): Promise<readonly (string | null)[]> {
  const kind =
    /[<[](site|project)s?(\.\.\.)?[>\]]/.exec(input.syntax)?.[1] ?? (input === globalFlags.profile && 'profile')
  if (!kind) return input.choices ?? []
  try {
    const where = { demo: given.has('--demo'), profile: given.get('--profile'), apiUrl: given.get('--api-url') }
    const ctx = await run.createContext({ ...where, timeoutMs: PATIENCE_MS })
    if (kind === 'profile')
      return [...Object.keys(ctx.config.current.profiles), ...(ctx.demo?.accounts.map(({ role }) => role) ?? [])]
    if (kind === 'site' && typed.startsWith('@')) {
      const sources = await (await import('../../core/lookup')).loadSiteGroups(ctx)
      return sources.flatMap(({ groups }) => Object.keys(groups ?? {}).map((name) => `@${name}`))
    }
    const { collect } = await import('../../api/listing')
    const { sites, projects } = ctx.api.with({ signal: AbortSignal.timeout(PATIENCE_MS) })
    return kind === 'site'
      ? (await collect(sites.list(), MOST_NAMES)).rows.map((site) => site.domain ?? site.name)
      : (await collect(projects.list(), MOST_NAMES)).rows.map((project) => project.name)
  } catch {
    // The user is signed out or offline. The command itself will report that, so completion stays silent.
    return []
  }
}

export async function listSuggestions(
  run: Run,
  areas: CommandGroup[],
  shell: CompletionShell,
  line: string,
): Promise<string[]> {
  const { words, isQuoted } = split(line, shell)
  const last = words.pop() ?? ''
  const [, flag, typed = last] = /^(--[\w-]+)=(.*)/s.exec(last) ?? []
  const { names, inputs, awaited, given } = await findCursorPosition(flag ? [...words, flag] : words, areas)
  // The earlier items of a comma-separated list are kept.
  const head = awaited?.choices ? typed.slice(0, typed.lastIndexOf(',') + 1) : ''
  const all =
    !flag && last.startsWith('-')
      ? [...inputs.filter(isFlag).map(({ syntax }) => nameOf(syntax)), '--help']
      : awaited
        ? (await listFlagValues(run, awaited, given, typed)).flatMap((value) => (value ? [head + value] : []))
        : names
  const fitting = [...new Set(all)].filter(
    (word) => word.toLowerCase().startsWith(typed.toLowerCase()) && escapeControls(word) === word,
  )
  if (shell === 'fish') return fitting.map((word) => (flag ? `${flag}=${word}` : word))
  if (shell === 'zsh') return fitting
  // PowerShell and bash insert a suggestion unchanged. PowerShell replaces the whole word with it, or a list's last
  // item.
  if (shell === 'powershell')
    return fitting.map((word) => (flag && !head ? `${flag}=` : '') + quoteForShell(word.slice(head.length), shell))
  if (isQuoted) return fitting.filter((word) => !/['"$`\\!]/.test(word))
  return fitting.map((word) => word.replace(/[^\w.,/@+\u0080-\uffff-]/g, '\\$&'))
}
