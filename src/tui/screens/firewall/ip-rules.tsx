import { useState, type ReactElement } from 'react'
import type { IpRule, IpRuleFields } from '../../../api/resources/ip-rules'
import type { Site } from '../../../api/resources/sites'
import { RULE_TYPES } from '../../../api/vocabulary'
import { sitePath } from '../../../core/dashboard'
import { loadHoldCheck } from '../../../core/ip/held'
import { checkUpdate, parseExpiry, removeRule, updateRule } from '../../../core/ip/rules'
import { siteName } from '../../../core/names'
import { plural } from '../../../core/text'
import { parseChoice } from '../../../core/validate'
import { firstOf, line, muted } from '../../../present/document'
import { ipRuleColumns } from '../../../present/ip-rules'
import { defineKeys } from '../../keys'
import { useUi } from '../../ui'
import { Confirm } from '../../widgets/confirm'
import { Form } from '../../widgets/form'
import { ListScreen, type Selection } from '../../widgets/list-screen'
import { batch } from '../../widgets/task'
import { pushAndTell } from './push'
import { ADDRESS_KEYS, addressActions, ruleFields } from './rule-form'

const KEYS = defineKeys('Firewall', 'IP rules', {
  ...ADDRESS_KEYS,
  edit: { keys: ['e'], does: 'Edit the rule', hint: 'edit', command: 'edit', writes: 'ip-rules.update' },
  remove: {
    keys: ['d', 'delete'],
    does: 'Remove the marked rules, or this one',
    hint: 'remove',
    command: 'remove',
    writes: 'ip-rules.delete',
  },
})

function ruleName(rule: IpRule): string {
  return rule.ipAddress ?? `rule ${rule.id}`
}

/** The server may have ignored the filter, so a rule that does not name this site is never touched. */
function foreign(site: Site, rules: IpRule[]): string | undefined {
  const stray = rules.find((rule) => rule.site?.id !== site.id)
  return stray && `The server does not say that ${ruleName(stray)} belongs to this site, so it is left alone.`
}

export function IpRulesScreen({ site }: { site: Site }): ReactElement {
  const ui = useUi()
  return (
    <ListScreen
      title="IP rules"
      query={{ key: ['ip rules', site.id], load: (ctx, paging) => ctx.api.ipRules.list({ site: site.id }, paging) }}
      columns={ipRuleColumns}
      empty="No rules on this site. Press b to block an address, or t to trust one."
      command={['ip-rules', 'list', '--site', site.id]}
      web={() => sitePath(site.id, 'threats')}
      bulk
      keys={KEYS}
      actions={({ row, rows, unmark }) => ({
        ...addressActions(ui, site),
        edit: row && (foreign(site, [row]) ?? (() => ui.open(<EditRule site={site} rule={row} />))),
        remove:
          rows[0] && (foreign(site, rows) ?? (() => ui.open(<RemoveRules site={site} rows={rows} unmark={unmark} />))),
      })}
    />
  )
}

function EditRule({ site, rule }: { site: Site; rule: IpRule }): ReactElement {
  const ui = useUi()
  const { ctx } = ui
  const before = { type: rule.type ?? '', note: rule.note ?? '', expires: rule.expiresAt ?? '' }
  return (
    <Form
      title={`Edit ${ruleName(rule)}`}
      draft={`edit rule ${rule.id}`}
      fields={ruleFields(ctx.now(), before)}
      onSubmit={async ({ type, note, expires }) => {
        // Only what was changed is sent, so that someone else's change to the rest stands.
        const changes: Partial<IpRuleFields> = {
          ...(type !== before.type && { type: parseChoice(type, RULE_TYPES, 'The type') }),
          ...(note !== before.note && { note: note.trim() || null }),
          ...(expires !== before.expires && { expiresAt: parseExpiry(expires.trim() || 'never', ctx.now()) }),
        }
        if (Object.keys(changes).length === 0) return ui.warn('Nothing was changed.')
        checkUpdate(rule, changes, await loadHoldCheck(ctx))
        await updateRule(ctx, rule, changes)
        await pushAndTell(ui, site, `The rule for ${ruleName(rule)} was changed.`)
      }}
    />
  )
}

function RemoveRules({ site, rows, unmark }: { site: Site } & Omit<Selection<IpRule>, 'row'>): ReactElement {
  const ui = useUi()
  const [forEach] = useState(() => batch(rows, ruleName, unmark))
  const count = plural(rows.length, 'rule')
  return (
    <Confirm
      title="Remove IP rules"
      body={firstOf(rows, (rule) => line(`${rule.type ?? ''} ${ruleName(rule)}`, muted(`  ${rule.note ?? ''}`)), 200)}
      question={`Remove ${count} from ${siteName(site)}?`}
      onYes={async (relabel) => {
        await forEach((rule) => removeRule(ui.ctx, rule), relabel)
        await pushAndTell(ui, site, `Removed ${count} from ${siteName(site)}.`)
      }}
    />
  )
}
