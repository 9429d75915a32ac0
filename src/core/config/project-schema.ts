// The keys of `.astra.yml`. Every value arrives as text, and is read by the same code that reads its flag.
import * as z from 'zod'
import { SEVERITIES } from '../../api/vocabulary'
import { throwIfFatal } from '../../base/errors'
import { isList, isRecord } from '../../base/json'
import { parseDay, parseDuration } from '../../base/time'
import { parseChoice } from '../../base/validate'
import { parseGroupName } from '../firewall/site-patterns'
import { mapOptions, type GateRuleOptions, type OptionType } from '../pentest/gate/options'
import { parseGrace, parseReport, REPORT_KINDS, WAIVER_KEYS, type Waiver } from '../pentest/gate/policy'

const MAPPING = 'must hold keys and values'

/** A key with nothing after it reads as the empty string. */
function optional<T>(schema: z.ZodType<T>): z.ZodOptional<z.ZodType<T | undefined>> {
  return z.preprocess((value) => (value === '' ? undefined : value), schema.optional()).optional()
}

function filled(problem: string): z.ZodString {
  // YAML's null values also arrive as text.
  return z
    .string(problem)
    .trim()
    .refine((text) => !/^(|~|null|Null|NULL)$/.test(text), problem)
}

/**
 * Parses a value with a flag's parser. The parser's error becomes the key's error, unless `problem` replaces the text.
 */
export function parsedBy<In, Out>(schema: z.ZodType<In>, parse: (value: In) => Out, problem?: string): z.ZodType<Out> {
  return schema.transform((value, ctx) => {
    try {
      return parse(value)
    } catch (error) {
      throwIfFatal(error)
      const sentences = [error.message, ...error.hint.filter((hint) => typeof hint === 'string')]
      ctx.addIssue(problem ?? `is wrong. ${sentences.join(' ').replace(/[.?]$/, '')}`)
      return z.NEVER
    }
  })
}

function scalar<T>(problem: string, parse: (text: string, what: string) => T): z.ZodType<T> {
  return parsedBy(z.string(problem), (text) => parse(text, ''), problem)
}

function oneOf<T extends string>(choices: readonly T[]): z.ZodType<T> {
  return scalar(`must be one of ${choices.join(', ')}`, (text, what) => parseChoice(text, choices, what))
}

/** Accepts a list, or a single line of comma-separated items. */
function itemsOf(value: unknown): unknown {
  return typeof value === 'string' ? value.split(',') : value
}

/** Accepts a mapping, or `key=value` items in the same form as the flag. */
function pairs<T>(problem: string, parse: (pairs: string[]) => T): z.ZodType<T> {
  const asPairs = (value: unknown): unknown => {
    if (isList(value)) return value.flatMap(asPairs)
    if (!isRecord(value)) return itemsOf(value)
    return Object.entries(value).map(([key, item]) => (typeof item === 'string' ? `${key}=${item}` : item))
  }
  return parsedBy(z.preprocess(asPairs, z.array(z.string(problem), problem)), parse, problem)
}

const name = filled('must be a name or an id')
const duration = scalar('must be a duration such as 20m or 14d', parseDuration)
const yesOrNo = oneOf(['true', 'false']).transform((word) => word === 'true')
const DATE = 'must be a real date, written as 2027-03-31'

const member = filled('must hold sites. Put quotes around a member that starts with "!"')

/** Named lists of sites. */
export const groupsSchema = parsedBy(
  z.record(z.string(), z.preprocess(itemsOf, z.array(member, 'must be a list of sites')), MAPPING),
  (groups) => Object.fromEntries(Object.entries(groups).map(([group, members]) => [parseGroupName(group), members])),
)

const waiver = z
  .strictObject(
    {
      issue: filled("must be an issue's id, slug or alertReference").optional(),
      id: filled("must be an issue's id").optional(),
      slug: filled("must be an issue's slug").optional(),
      alertReference: filled("must be an issue's alertReference").optional(),
      project: filled("must be a project's name or id, or '*' for all").optional(),
      reason: filled('must say why the issue is waived').transform((text) => text.replace(/\s+/g, ' ')),
      until: filled(DATE).refine((text) => parseDay(text) !== null, DATE),
      severity: oneOf(SEVERITIES).optional(),
    },
    'must each have an issue, a reason and an until date',
  )
  .transform((written, ctx): Waiver => {
    const { project, reason, until, severity } = written
    const [key, ...others] = WAIVER_KEYS.filter((name) => written[name] !== undefined)
    if (key && others.length === 0) return { issue: written[key] ?? '', key, project, reason, until, severity }
    ctx.addIssue('must each have exactly one of id, slug, alertReference and issue')
    return z.NEVER
  })

function optionSchema(declared: OptionType): z.ZodType {
  switch (declared.type) {
    case 'switch':
      return yesOrNo.optional()
    case 'name':
      return name.optional()
    case 'path':
      return filled('must be the path of a file').optional()
    case 'duration':
      return duration.optional()
    case 'choice':
      return oneOf(declared.choices).optional()
    case 'choices':
      return z.preprocess(itemsOf, z.array(oneOf(declared.choices), 'must be one value or a list of them')).optional()
    case 'grace':
      return optional(pairs('must give each severity one duration, such as high: 30d', (all) => parseGrace(all, '')))
  }
}

export const gateSchema = z.strictObject(
  {
    ...(mapOptions(optionSchema) as { [K in keyof GateRuleOptions]-?: z.ZodOptional<z.ZodType<GateRuleOptions[K]>> }),
    report: optional(
      pairs(`must give a file for one of ${REPORT_KINDS.join(', ')}`, (all) =>
        all.map((pair) => parseReport(pair, '')),
      ),
    ),
    waivers: optional(z.array(waiver, 'must be a list, with a "-" before each waiver')),
  },
  MAPPING,
)

// Anyone who can open a pull request can edit this file, so it has no key for an origin, a route or a credential.
export const projectSchema = z.strictObject(
  {
    version: z.literal('1', 'is a format that this astra does not know; upgrade astra').optional(),
    project: name.optional(),
    site: name.optional(),
    groups: optional(groupsSchema),
    neverBlock: optional(z.array(z.string('must be an address or a network'), 'must be a list')),
    gate: optional(gateSchema),
  },
  MAPPING,
)
