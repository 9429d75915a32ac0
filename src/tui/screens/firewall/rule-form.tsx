// Blocking, trusting or checking an address, from any screen that shows one.
import { useState, type ReactElement } from 'react'
import { addRules } from '../../../actions/firewall/ip-rules'
import type { Site } from '../../../api/firewall/sites'
import { RULE_TYPES, type RuleType } from '../../../api/vocabulary'
import { parseChoice } from '../../../base/validate'
import { parseEntries } from '../../../core/firewall/ip/entry'
import type { Defaults } from '../../../core/firewall/ip/plan'
import { parseExpiry } from '../../../core/firewall/ip/rules'
import { siteName } from '../../../core/names'
import { actionKey, type Handler, type Handlers, type KeySpec } from '../../keys'
import { useUi, type Ui } from '../../ui'
import type { FormField } from '../../widgets/form'
import { CheckAddress } from './check-address'
import { ActionForm } from '../../widgets/action-form'

/** How many steps a plan's dialog lists. */
export const LISTED_STEPS = 200

export const ADDRESS_KEYS = {
  block: actionKey(addRules, 'b', 'Block an address', 'block'),
  trust: actionKey(addRules, 't', 'Trust an address', 'trust'),
  check: { keys: ['c'], does: 'Find out why an address is blocked, on any site', hint: 'check', command: 'check' },
} satisfies Record<string, KeySpec>

/** Returns the handlers for `ADDRESS_KEYS`. The form opens with the rows' addresses in it. */
export function createAddressHandlers(
  { open }: Ui,
  site: Site | undefined,
  rows: readonly { ipAddress: string | null }[] = [],
  onDone?: () => void,
): Handlers<keyof typeof ADDRESS_KEYS> {
  const known = [...new Set(rows.map(({ ipAddress }) => ipAddress))].filter(Boolean).join(' ')
  const form = (type: RuleType): Handler =>
    site && (() => open(<AddRules site={site} type={type} addresses={known} onDone={onDone} />))
  return {
    block: form('block'),
    trust: form('trust'),
    check: () => open(<CheckAddress initial={rows[0]?.ipAddress ?? undefined} />),
  }
}

export function ruleFields(
  now: number,
  initial: Record<'type' | 'note' | 'expires', string>,
): Record<keyof typeof initial, FormField> {
  const check = (text: string): unknown => text === initial.expires || parseExpiry(text.trim(), now)
  return {
    type: { label: 'Type', choices: { block: 'Block', trust: 'Trust' }, initial: initial.type },
    note: { label: 'Note', placeholder: 'The reason, shown in the list', initial: initial.note },
    expires: { label: 'Expires', placeholder: 'never, or 7d, or 2030-01-31', initial: initial.expires, check },
  }
}

/** Parses the values of `ruleFields` into the defaults for new rules. */
export function parseRuleDefaults(
  { type, note, expires }: Record<'type' | 'note' | 'expires', string>,
  now: number,
): Defaults {
  return {
    type: parseChoice(type, RULE_TYPES, 'The type'),
    note: note.trim() || undefined,
    expiresAt: expires.trim() ? parseExpiry(expires.trim(), now) : undefined,
  }
}

interface AddRulesProps {
  site: Site
  type: RuleType
  addresses: string
  onDone: (() => void) | undefined
}

function AddRules({ site, type, addresses, onDone }: AddRulesProps): ReactElement {
  const { ctx } = useUi()
  const [fields] = useState(() => ruleFields(ctx.now(), { type, note: '', expires: '' }))
  return (
    <ActionForm
      title={`New IP rule on ${siteName(site)}`}
      draft={`rule ${site.id} ${type} ${addresses}`}
      fields={{
        address: {
          label: 'Address',
          placeholder: '203.0.113.7 or 198.51.100.0/24, one or several',
          initial: addresses,
          required: true,
          check: (text) => parseEntries([text]),
        },
        ...fields,
      }}
      action={addRules}
      input={(values) => ({
        sites: [site],
        networks: parseEntries([values.address]),
        ...parseRuleDefaults(values, ctx.now()),
      })}
      onDone={onDone}
    />
  )
}
