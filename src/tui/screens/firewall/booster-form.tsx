import type { ReactElement } from 'react'
import { addBooster, editBooster } from '../../../actions/firewall/boosters'
import type { Site } from '../../../api/firewall/sites'
import { RULE_TYPES } from '../../../api/vocabulary'
import { parseChoice, parseCount } from '../../../base/validate'
import { CONDITION_KINDS } from '../../../core/firewall/booster-edit'
import { extractConditions, describeRule } from '../../../core/firewall/booster-logic'
import type { CheckedBooster } from '../../../core/firewall/booster-match'
import { METHODS, parseHost, parsePath, type Conditions } from '../../../core/firewall/boosters'
import { parseCountry } from '../../../core/firewall/countries'
import { siteName } from '../../../core/names'
import { splitCommaList, labelChoices } from '../../widgets/choice-fields'
import type { FormField } from '../../widgets/form'
import { ActionForm } from '../../widgets/action-form'

type Kind = (typeof CONDITION_KINDS)[number]

const INTRO = 'A request must match every line that you fill in. Put commas between alternatives.'
const ACTION: FormField = { label: 'Action', choices: { block: 'Block', trust: 'Trust' } }
const HIGHEST_PRIORITY = 1_000_000

function conditionFields(now: ReturnType<typeof extractConditions> = {}): Record<Kind, FormField> {
  const list = (
    label: string,
    placeholder: string,
    parse: (item: string) => unknown,
    values: string[] = [],
  ): FormField => {
    const initial = values.join(', ')
    return {
      label,
      placeholder,
      initial,
      check: (text) => text === initial || splitCommaList(text).map((item) => parse(item)),
    }
  }
  const agents = now['request.userAgent'] ?? []
  return {
    country: list('Countries', 'Any. Give names or two-letter codes', parseCountry, now['ip.country']),
    ip: list('Addresses', 'Any. For example, 203.0.113.7', parseHost, now['ip.address']),
    path: list('Paths', 'Any. For example, /xmlrpc.php', parsePath, now['request.uriPath']),
    method: { label: 'Methods', boxes: labelChoices(METHODS), initial: now['request.method']?.join(',') ?? '' },
    // User agents contain commas, so each user agent goes on its own line.
    'user-agent': {
      label: 'User agent',
      placeholder: 'Any. Give a part of its text, such as sqlmap',
      initial: agents.join('\n'),
      multiline: agents.length > 1,
    },
  }
}

function parseConditions(typed: Partial<Record<string, string>>): Conditions {
  const { country = '', ip = '', path = '', method = '', 'user-agent': agents = '' } = typed
  return {
    countries: splitCommaList(country),
    addresses: splitCommaList(ip),
    paths: splitCommaList(path),
    methods: splitCommaList(method),
    userAgents: agents.split('\n').flatMap((agent) => agent.trim() || []),
  }
}

export function AddBooster({ site }: { site: Site }): ReactElement {
  return (
    <ActionForm
      title={`New booster on ${siteName(site)}`}
      intro={[INTRO]}
      draft={`booster ${site.id}`}
      fields={{
        ...conditionFields(),
        action: ACTION,
        name: { label: 'Name', placeholder: 'What it does, unless you give one' },
      }}
      action={addBooster}
      input={(typed) => ({
        ...parseConditions(typed),
        site,
        name: typed.name,
        action: parseChoice(typed.action, RULE_TYPES, 'The action'),
      })}
    />
  )
}

export function EditBooster({ site, booster }: { site: Site; booster: CheckedBooster }): ReactElement {
  const { rule } = booster.jsonLogicFormat
  const now = rule === null ? {} : extractConditions(rule)
  const priorityOf = (text: string): number => parseCount(text, 'The priority', 0, HIGHEST_PRIORITY)
  const fields: Record<string, FormField> = {
    ...(now && conditionFields(now)),
    action: { ...ACTION, initial: booster.action ?? '' },
    name: { label: 'Name', initial: booster.name ?? '', required: true },
    priority: { label: 'Priority', initial: String(booster.priority ?? ''), check: priorityOf },
  }
  return (
    <ActionForm
      title={`Edit booster ${booster.id} of ${siteName(site)}`}
      intro={[
        now ? INTRO : `Its condition is too complex for this form, and is left unchanged: ${describeRule(rule)}.`,
      ]}
      draft={`edit booster ${booster.id}`}
      fields={fields}
      action={editBooster}
      edits
      input={(_, { action, name, priority, ...changed }) => ({
        ...parseConditions(changed),
        site,
        booster,
        name,
        how: 'replace' as const,
        without: CONDITION_KINDS.filter((kind) => /^[\s,]*$/.test(changed[kind] ?? 'unchanged')),
        action: action ? parseChoice(action, RULE_TYPES, 'The action') : undefined,
        priority: priority ? priorityOf(priority) : undefined,
      })}
    />
  )
}
