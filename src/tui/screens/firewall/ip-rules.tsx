import { useState, type ReactElement } from 'react'
import { importLists } from '../../../actions/firewall/ip-lists'
import { removeRules, updateRules } from '../../../actions/firewall/ip-rules'
import type { IpRule } from '../../../api/firewall/rules'
import type { Site } from '../../../api/firewall/sites'
import { RULE_TYPES } from '../../../api/vocabulary'
import { parseTypedPath } from '../../../base/shell'
import { parseChoice } from '../../../base/validate'
import { sitePath } from '../../../core/dashboard'
import { LIST_FORMATS } from '../../../core/firewall/ip/formats/row'
import { parseExpiry } from '../../../core/firewall/ip/rules'
import { readSources } from '../../../core/firewall/ip/sources'
import { siteName } from '../../../core/names'
import { ipRuleColumns } from '../../../present/firewall/ip-rules'
import { actionKey, defineKeys, deleteKey } from '../../keys'
import { useUi } from '../../ui'
import { Form } from '../../widgets/form'
import { ListScreen } from '../../widgets/list-screen'
import { offer, perform, createActionHandler } from '../../widgets/perform'
import { ADDRESS_KEYS, createAddressHandlers, parseRuleDefaults, LISTED_STEPS, ruleFields } from './rule-form'
import { UNDO_KEY, undoOn } from './undo'
import { ActionForm } from '../../widgets/action-form'

const KEYS = defineKeys('Firewall', 'IP rules', {
  ...ADDRESS_KEYS,
  edit: actionKey(updateRules, 'e', 'Edit the rule', 'edit'),
  remove: { ...deleteKey(removeRules, 'Remove the marked rules, or this one', 'remove'), command: 'remove' },
  import: actionKey(importLists, 'i', 'Import a list from a file or a URL', 'import'),
  undo: UNDO_KEY,
})

export function IpRulesScreen({ site }: { site: Site }): ReactElement {
  const ui = useUi()
  const sites = [site]
  const listed = LISTED_STEPS
  return (
    <ListScreen
      title="IP rules"
      query={{ key: ['ip rules', site.id], load: (ctx, paging) => ctx.api.ipRules.list({ site: site.id }, paging) }}
      columns={ipRuleColumns}
      empty="No rules on this site. Press b to block an address, t to trust one, or i to import a list."
      command={['ip-rules', 'list', '--site', site.id]}
      web={() => sitePath(site.id, 'threats')}
      bulk
      keys={KEYS}
      actions={({ row, rows, unmark }) => ({
        ...createAddressHandlers(ui, site),
        import: () => ui.open(<ImportRules site={site} />),
        undo: undoOn(ui, site),
        edit:
          row && offer(ui, updateRules, { sites, picked: [row] }, () => ui.open(<EditRule site={site} rule={row} />)),
        remove:
          rows[0] &&
          createActionHandler(
            ui,
            removeRules,
            { sites, picked: rows, listed },
            { ask: true, onDone: () => unmark(rows) },
          ),
      })}
    />
  )
}

function EditRule({ site, rule }: { site: Site; rule: IpRule }): ReactElement {
  const { ctx } = useUi()
  const before = { type: rule.type ?? '', note: rule.note ?? '', expires: rule.expiresAt ?? '' }
  return (
    <ActionForm
      title={`Edit ${rule.ipAddress ?? `rule ${rule.id}`}`}
      draft={`edit rule ${rule.id}`}
      fields={ruleFields(ctx.now(), before)}
      action={updateRules}
      edits
      input={(_, { type, note, expires }) => ({
        sites: [site],
        picked: [rule],
        fields: {
          ...(type && { type: parseChoice(type, RULE_TYPES, 'The type') }),
          ...(note !== undefined && { note: note || null }),
          ...(expires !== undefined && { expiresAt: parseExpiry(expires || 'never', ctx.now()) }),
        },
      })}
    />
  )
}

const FORMATS = { detect: 'Detect it', ...Object.fromEntries(LIST_FORMATS.map((format) => [format, format])) }

function ImportRules({ site }: { site: Site }): ReactElement {
  const ui = useUi()
  const { ctx } = ui
  const [fields] = useState(() => ruleFields(ctx.now(), { type: 'block', note: '', expires: '' }))
  return (
    <Form
      title={`Import a list into ${siteName(site)}`}
      intro={['You see the plan before anything changes.']}
      draft={`import ${site.id}`}
      fields={{
        source: { label: 'List', placeholder: 'A file, or an https URL', required: true },
        ...fields,
        format: { label: 'Format', choices: FORMATS },
        column: { label: 'Column', placeholder: 'Only if several hold addresses' },
        invalid: { label: 'Bad lines', choices: { stop: 'Stop', skip: 'Skip them' } },
      }}
      onSubmit={async (values, running) => {
        running.relabel('Reading the list')
        const defaults = parseRuleDefaults(values, ctx.now())
        const options = {
          type: defaults.type,
          format: LIST_FORMATS.find((format) => format === values.format),
          column: values.column.trim() || undefined,
          skipInvalid: values.invalid === 'skip',
        }
        const lists = await readSources(ctx, [parseTypedPath(values.source)], options)
        running.relabel('Planning')
        return perform(ui, running, importLists, { ...defaults, lists, sites: [site], listed: LISTED_STEPS })
      }}
    />
  )
}
