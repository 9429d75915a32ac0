// Blocking or trusting an address, from any screen that shows one.
import { useState, type ReactElement } from 'react'
import type { Site } from '../../../api/firewall/sites'
import { RULE_TYPES, type RuleType } from '../../../api/vocabulary'
import { plural } from '../../../base/text'
import { parseChoice } from '../../../base/validate'
import { alreadyThere, planWarnings } from '../../../core/firewall/ip/effects'
import { parseEntries } from '../../../core/firewall/ip/entry'
import { loadHoldCheck } from '../../../core/firewall/ip/held'
import { planAdditions, type Defaults } from '../../../core/firewall/ip/plan'
import { parseExpiry } from '../../../core/firewall/ip/rules'
import { siteName } from '../../../core/names'
import { firstOf, warning } from '../../../present/kit/document'
import type { Handlers, KeySpec } from '../../keys'
import { useUi, type Running, type Ui } from '../../ui'
import { Confirm } from '../../widgets/confirm'
import { Form, type Field } from '../../widgets/form'
import { applyAndTell } from './rule-plan'

export const ADDRESS_KEYS = {
  block: { keys: ['b'], does: 'Block an address', hint: 'block', command: 'block', writes: 'ip-rules.create' },
  trust: { keys: ['t'], does: 'Trust an address', hint: 'trust', command: 'trust', writes: 'ip-rules.create' },
} satisfies Record<RuleType, KeySpec>

/** The handlers for `ADDRESS_KEYS`. The form opens with the given addresses in it. */
export function addressActions(
  { open }: Ui,
  site: Site,
  addresses: readonly (string | null | undefined)[] = [],
): Handlers<RuleType> {
  const known = [...new Set(addresses)].filter(Boolean).join(' ')
  const form = (type: RuleType) => (): void => open(<AddRules site={site} type={type} addresses={known} />)
  return { block: form('block'), trust: form('trust') }
}

export function ruleFields(
  now: number,
  initial: Record<'type' | 'note' | 'expires', string>,
): Record<keyof typeof initial, Field> {
  const check = (text: string): unknown => text === initial.expires || parseExpiry(text.trim(), now)
  return {
    type: { label: 'Type', choices: { block: 'Block', trust: 'Trust' }, initial: initial.type },
    note: { label: 'Note', placeholder: 'Why, for whoever reads the list', initial: initial.note },
    expires: { label: 'Expires', placeholder: 'never, or 7d, or 2030-01-31', initial: initial.expires, check },
  }
}

/** What the fields of `ruleFields` ask for. */
export function defaultsFrom(
  { type, note, expires }: Record<'type' | 'note' | 'expires', string>,
  now: number,
): Defaults {
  return {
    type: parseChoice(type, RULE_TYPES, 'The type'),
    note: note.trim() || undefined,
    expiresAt: expires.trim() ? parseExpiry(expires.trim(), now) : undefined,
  }
}

function AddRules({ site, type, addresses }: { site: Site; type: RuleType; addresses: string }): ReactElement {
  const ui = useUi()
  const { ctx } = ui
  const [fields] = useState(() => ruleFields(ctx.now(), { type, note: '', expires: '' }))

  async function add(
    values: Record<'address' | keyof typeof fields, string>,
    relabel: Running & { finish: () => void },
    allowed: string[] = [],
  ): Promise<void | false> {
    const networks = parseEntries([values.address])
    const wanted = { networks, ...defaultsFrom(values, ctx.now()) }
    const plan = await planAdditions(ctx, [site], wanted, await loadHoldCheck(ctx, allowed))
    if (plan.held.length > 0) {
      ui.open(
        <Confirm
          title="Held back"
          body={firstOf(plan.held, ({ ipAddress, reason }) => warning(`${ipAddress}: ${reason}`))}
          question={`This can cut off or expose the site. ${wanted.type === 'block' ? 'Block' : 'Trust'} anyway?`}
          onYes={async (relabelAgain) => {
            await add(
              values,
              { ...relabelAgain, finish: relabel.finish },
              plan.held.map(({ ipAddress }) => ipAddress),
            )
            relabel.finish()
          }}
        />,
      )
      return false
    }
    const verb = wanted.type === 'block' ? 'blocked' : 'trusted'
    const what = networks.length === 1 ? networks[0]?.text : plural(plan.add.length, 'address', 'addresses')
    const warnings = [...(await planWarnings(ctx, plan)), ...alreadyThere(plan, wanted, ctx.now())]
    if (plan.add.length === 0)
      return ui.warn([`Nothing was changed: already ${verb} on ${siteName(site)}.`, ...warnings].join(' '))
    const done = `Added: ${what} ${verb} on ${siteName(site)}.`
    await applyAndTell(ui, { plan, label: { command: 'add' }, done, warnings }, relabel)
  }

  return (
    <Form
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
      onSubmit={add}
    />
  )
}
