// The schema of a firewall file. Every value arrives as text, and is parsed by the same code as the matching flag.
// docs/firewall.schema.json describes the same keys for editors.
import * as z from 'zod'
import { RULE_TYPES, type RuleType } from '../../../api/vocabulary'
import { invalid } from '../../../base/errors'
import { entryOf, isDeeperThan } from '../../../base/json'
import { readDate } from '../../../base/reading/written-date'
import { isoSeconds, parseDuration } from '../../../base/time'
import { parseChoice, parseCount } from '../../../base/validate'
import { groupsSchema, parsedBy } from '../../config/project-schema'
import { MAX_DEPTH, parseOperation } from '../booster-logic'
import { parseHost, parseMethod, parsePath, parseUserAgent, buildCheckedRule } from '../boosters'
import { parseCountry } from '../countries'
import { isWebAddress, parseFeedUrl } from '../ip/download'
import { LIST_FORMATS } from '../ip/formats/row'
import { parseNetwork } from '../ip/network'
import { parseExpiry, parseNoteTag } from '../ip/rules'
import { parseTag } from '../ip/sync'
import { PROTECTION_LEVELS } from '../protection'
import { PAIRS, parseMinutes, SECURITY_LEVELS } from '../settings'
import { DEFAULT, KEYS } from './settings'

const MAPPING = 'must hold keys and values'
const ONE_VALUE = 'must be one value'

function required<T>(schema: z.ZodType<T>, instead: string): z.ZodType<T> {
  return z
    .unknown()
    .refine((value) => value !== '', `has no value. ${instead}`)
    .pipe(schema)
}

/**
 * Allows a key to be omitted but not left empty. Otherwise a drift check would silently skip a key that looks managed.
 */
function optional<T>(schema: z.ZodType<T>, instead: string = 'Give one'): z.ZodOptional<z.ZodType<T>> {
  return required(schema, `${instead}, or take the key out`).optional()
}

const OR_NONE = 'Write [] for none'

const text = z.string({ error: ({ input }) => (input === undefined ? 'is missing' : ONE_VALUE) })
const filled = text.refine((value) => value.trim() !== '', 'is empty')

function scalar<T>(parse: (text: string, what: string) => T): z.ZodType<T> {
  return parsedBy(text, (value) => parse(value, 'It'))
}

function word<const T extends string>(choices: readonly T[]): z.ZodType<T> {
  return scalar((value, what) => parseChoice(value, choices, what))
}

/** Parses a list, or a single value as a list of one. It stops at the first bad item, since every item may be bad. */
function listOf<T>(item: z.ZodType<T>, least: number = 0): z.ZodType<T[]> {
  const list = z.array(z.unknown(), { error: ({ input }) => (input === undefined ? 'is missing' : 'must be a list') })
  const items = list.min(least, 'is empty').transform((values, ctx) => {
    const all: T[] = []
    for (const [at, value] of values.entries()) {
      const result = item.safeParse(value)
      if (result.success) all.push(result.data)
      else {
        for (const issue of result.error.issues) ctx.addIssue({ ...issue, path: [at, ...issue.path] })
        return z.NEVER
      }
    }
    return all
  })
  return z.preprocess((value) => (typeof value === 'string' ? [value] : value), items)
}

const flag = scalar((value, what) =>
  ['on', 'true', 'yes'].includes(parseChoice(value, ['on', 'off', 'true', 'false', 'yes', 'no'], what)),
)

function parseNote(value: string): string {
  if (parseNoteTag(value) === undefined) return value
  throw invalid('A note that starts with [brackets] marks the rules of a feed.', 'Start the note with something else.')
}

const note = scalar((value) => parseNote(value) || undefined).optional()

/**
 * Parses an expiry date. A past date is accepted, because otherwise an unchanged file would eventually become invalid.
 */
function parseEnd(value: string): string | null {
  if (/^(\d{4}-|never$)/i.test(value)) return parseExpiry(value, -Infinity)
  const date = readDate(value)
  if (typeof date !== 'string') return isoSeconds(date.time)
  const why = /^[\d.]+ ?[a-z]+$/i.test(value)
    ? 'must be a date, because a duration would restart with every plan'
    : date
  throw invalid(`"${value}" ${why}.`, 'Give a day such as 2030-01-31.')
}

function parseSource(source: string): string {
  if (isWebAddress(source)) parseFeedUrl(source)
  return source
}

const ruleKeys = z.strictObject(
  {
    address: scalar((value) => parseNetwork(value)),
    note,
    expires: optional(scalar(parseEnd)),
  },
  'must list addresses',
)
const rule = z.preprocess((value) => (typeof value === 'string' ? { address: value } : value), ruleKeys)
export type WantedRule = z.infer<typeof rule>

/** An empty list is refused: leaving its condition out would widen the booster. */
const condition = (parse: (text: string) => string): z.ZodOptional<z.ZodType<string[]>> =>
  listOf(scalar(parse), 1).optional()

const boosterKeys = z.strictObject(
  {
    name: filled,
    action: word(RULE_TYPES),
    enabled: optional(flag),
    priority: optional(
      scalar((value, what) => (/^-\d{1,9}$/.test(value) ? Number(value) : parseCount(value, what, 0))),
    ),
    countries: condition(parseCountry),
    addresses: condition((value) => parseHost(value).text),
    paths: condition(parsePath),
    methods: condition(parseMethod),
    userAgents: condition(parseUserAgent),
    rule: z
      .unknown()
      .refine(
        (logic) => parseOperation(logic).operator || typeof logic === 'boolean',
        'must be JsonLogic, with one operator',
      )
      .refine((logic) => !isDeeperThan(2 * MAX_DEPTH, logic), 'is nested too deeply')
      .optional(),
  },
  MAPPING,
)

export interface FileBooster {
  name: string
  action: RuleType
  enabled: boolean
  priority: number | undefined
  rule: unknown
  /** The rule was given as JsonLogic, and is stored unchanged. */
  isVerbatim: boolean
}

export const boosterSchema = parsedBy(
  boosterKeys,
  ({ name, action, enabled = true, priority, rule, ...given }): FileBooster => {
    const isVerbatim = rule !== undefined
    if (isVerbatim && Object.keys(given).length > 0)
      throw invalid(`"${name}" has both a rule and other conditions.`, 'Keep one or the other.')
    const conditions = { countries: [], addresses: [], paths: [], methods: [], userAgents: [], ...given }
    // The planner checks for held-back addresses, because it knows the user's neverBlock lists.
    const logic = isVerbatim ? rule : buildCheckedRule(conditions, action, () => undefined)
    return { name: name.trim(), action, enabled, priority, rule: logic, isVerbatim }
  },
)

const boosters = listOf(boosterSchema).superRefine((list, ctx) => {
  const names = new Set<string>()
  for (const [at, { name }] of list.entries())
    if (names.size === names.add(name).size)
      ctx.addIssue({ code: 'custom', path: [at], message: `has two named "${name}"` })
})

const feedKeys = z.strictObject(
  {
    sources: required(listOf(parsedBy(filled, parseSource)), 'Write [] to remove the rules of this feed'),
    type: optional(word(RULE_TYPES)),
    expires: optional(scalar(parseDuration)),
    note,
    inputFormat: optional(word(LIST_FORMATS)),
    column: optional(listOf(filled, 1)),
    skipInvalid: optional(flag),
  },
  MAPPING,
)
export type Feed = z.infer<typeof feedKeys>

/** A scan takes every address in a text, so it is never used for trust or for text that someone else serves. */
const feed = feedKeys.superRefine(({ inputFormat, type, sources }, ctx) => {
  if (inputFormat !== 'scan' || (type !== 'trust' && !sources.some(isWebAddress))) return
  const kind = type === 'trust' ? 'a trust feed' : 'a feed with a URL'
  const message = `cannot be scan in ${kind}, because a scan cannot tell attackers from visitors`
  ctx.addIssue({ code: 'custom', path: ['inputFormat'], message })
})

const feeds = z.record(scalar(parseTag), feed, {
  error: ({ code }) => (code === 'invalid_key' ? 'needs a name of up to 64 characters, without brackets' : MAPPING),
})

/** Parses a threshold or its duration. Null means that the value follows the security level. */
const threshold = (parse: (text: string, what: string) => number): z.ZodOptional<z.ZodType<number | null>> =>
  optional(scalar((value, what) => (value.toLowerCase() === DEFAULT ? null : parse(value, what))))

const settingKeys = z.strictObject(
  {
    securityLevel: optional(word(SECURITY_LEVELS)),
    uploadScanner: optional(flag),
    loginFailures: threshold(parseCount),
    loginBlock: threshold(parseMinutes),
    attacks: threshold(parseCount),
    attackBlock: threshold(parseMinutes),
    ignoreFile: optional(listOf(filled), OR_NONE),
    ignorePath: optional(listOf(filled), OR_NONE),
  },
  MAPPING,
)

const settings = parsedBy(settingKeys, (given) => {
  for (const [count, length] of PAIRS.map(([one, other]) => [KEYS[one], KEYS[other]] as const))
    if ([given[count], given[length]].includes(null) && (given[count] ?? given[length]))
      throw invalid(
        `${count} and ${length} must both be "default", or both have a value.`,
        'Give a value for both, or "default".',
      )
  return given
})

const entryKeys = z.strictObject(
  {
    match: listOf(
      text.refine((value) => value.trim() !== '', 'is empty. Put quotes around a value that starts with "!"'),
      1,
    ),
    protection: optional(word(PROTECTION_LEVELS)),
    settings: optional(settings),
    trust: optional(listOf(rule), OR_NONE),
    block: optional(listOf(rule), OR_NONE),
    boosters: optional(boosters, OR_NONE),
    feeds: optional(feeds),
  },
  MAPPING,
)
export type FileEntry = z.infer<typeof entryKeys>

const fileKeys = z.strictObject(
  {
    version: z.literal('1', {
      error: ({ input }) =>
        input === undefined ? 'is missing: start with "version: 1"' : 'must be 1. A later version needs a newer astra',
    }),
    groups: optional(groupsSchema),
    externalTags: optional(listOf(text.min(1, 'is empty')), OR_NONE),
    sites: listOf(entryKeys, 1),
  },
  MAPPING,
)

/** The file may use only its own groups, so that it means the same on every machine. */
export const fileSchema = fileKeys.transform((file, ctx) => {
  // zod runs this even after an unknown key, when `sites` has not been parsed.
  if (ctx.issues.length > 0) return file
  const { groups = {}, sites } = file
  const uses = [
    ...Object.entries(groups).map(([name, terms]) => ({ path: ['groups', name], terms })),
    ...sites.map(({ match }, at) => ({ path: ['sites', at, 'match'], terms: match })),
  ]
  for (const { path, terms } of uses) {
    const unknown = terms
      .flatMap((term) => /^\s*!?\s*@(.*\S)/.exec(term)?.[1] ?? [])
      .find((name) => !entryOf(groups, name))
    if (unknown)
      ctx.addIssue({ code: 'custom', path, message: `names @${unknown}, which is not under "groups" in this file` })
  }
  return file
})

/** The keys of each part, by its name in the JSON Schema. */
export const PARTS = { entry: entryKeys, settings: settingKeys, rule: ruleKeys, booster: boosterKeys, feed: feedKeys }
