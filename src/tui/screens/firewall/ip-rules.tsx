import type { ReactElement } from 'react'
import type { IpRule, IpRuleFields } from '../../../api/firewall/ip-rules'
import type { Site } from '../../../api/firewall/sites'
import { RULE_TYPES } from '../../../api/vocabulary'
import { plural } from '../../../base/text'
import { parseChoice } from '../../../base/validate'
import { sitePath } from '../../../core/dashboard'
import { checkAddress, RECENT_MS } from '../../../core/firewall/ip/check'
import { feedWarnings, handChangeWarnings, planWarnings, stillBlockedWarnings } from '../../../core/firewall/ip/effects'
import { parseOneEntry } from '../../../core/firewall/ip/entry'
import { loadHoldCheck } from '../../../core/firewall/ip/held'
import { findRun } from '../../../core/firewall/ip/history'
import { planRemovals, planUpdates, snapshotSites, type SiteSnapshot } from '../../../core/firewall/ip/plan'
import { parseExpiry } from '../../../core/firewall/ip/rules'
import { planUndo } from '../../../core/firewall/ip/undo'
import { hasNoThreat } from '../../../core/firewall/references'
import { findSites } from '../../../core/lookup'
import { siteName } from '../../../core/names'
import { checkBlocks } from '../../../present/firewall/ip-check'
import { undoIntro } from '../../../present/firewall/ip-plan'
import { ipRuleColumns } from '../../../present/firewall/ip-rules'
import { firstOf, line, muted, warning } from '../../../present/kit/document'
import { defineKeys } from '../../keys'
import { useUi, type Ui } from '../../ui'
import { Confirm } from '../../widgets/confirm'
import { Form } from '../../widgets/form'
import { ListScreen, type Selection } from '../../widgets/list-screen'
import { Reader } from '../../widgets/reader'
import { showReference } from './reference'
import { ADDRESS_KEYS, addressActions, ruleFields } from './rule-form'
import { ImportRules } from './rule-import'
import { applyAndTell, propose } from './rule-plan'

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
  import: {
    keys: ['i'],
    does: 'Import a list from a file or a URL',
    hint: 'import',
    command: 'import',
    writes: 'ip-rules.create',
  },
  undo: {
    keys: ['u'],
    does: 'Undo the last change to IP rules',
    hint: 'undo',
    command: 'undo',
    writes: 'ip-rules.delete',
  },
  check: { keys: ['c'], does: 'Find out why an address is blocked, on any site', hint: 'check', command: 'check' },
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
      empty="No rules on this site. Press b to block an address, t to trust one, or i to import a list."
      command={['ip-rules', 'list', '--site', site.id]}
      web={() => sitePath(site.id, 'threats')}
      bulk
      keys={KEYS}
      actions={({ row, rows, unmark }) => ({
        ...addressActions(ui, site),
        import: () => ui.open(<ImportRules site={site} />),
        undo: () => ui.busy('Planning', () => proposeUndo(ui)).catch(ui.fail),
        check: () => ui.open(<CheckAddress />),
        edit: row && (foreign(site, [row]) ?? (() => ui.open(<EditRule site={site} rule={row} />))),
        remove:
          rows[0] && (foreign(site, rows) ?? (() => ui.open(<RemoveRules site={site} rows={rows} unmark={unmark} />))),
      })}
    />
  )
}

/** The rules as they are now. The list on the screen may be old, and the journal must keep what was really there. */
async function reread({ ctx }: Ui, site: Site, shown: readonly IpRule[]): Promise<[SiteSnapshot[], IpRule[]]> {
  const ids = new Set(shown.map(({ id }) => id))
  const snapshots = await snapshotSites(ctx, [site])
  return [snapshots, snapshots.flatMap(({ rules }) => rules.filter(({ id }) => ids.has(id)))]
}

async function proposeUndo(ui: Ui): Promise<void> {
  const { ctx } = ui
  const [run, check] = await Promise.all([findRun(ctx), loadHoldCheck(ctx)])
  await propose(ui, {
    title: 'Undo',
    label: { command: 'undo', undoes: run.id },
    makePlan: () => planUndo(ctx, run, check),
    intro: (plan) => undoIntro(run, plan, ui.format()),
  })
}

function CheckAddress(): ReactElement {
  const ui = useUi()
  const { ctx, open, format } = ui
  const check = (text: string): unknown => hasNoThreat(text) || parseOneEntry(text)
  return (
    <Form
      title="Check an address"
      fields={{ address: { label: 'Address', placeholder: '203.0.113.7', required: true, check } }}
      onSubmit={async ({ address }) => {
        if (await showReference(ui, address)) return
        const found = await checkAddress(ctx, await findSites(ctx, 'all'), parseOneEntry(address), RECENT_MS)
        open(
          <Reader
            title={found.ipAddress}
            width={100}
            blocks={[...found.problems.map(warning), ...checkBlocks(found, format())]}
          />,
        )
      }}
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
      onSubmit={async ({ type, note, expires }, relabel) => {
        // Only what was changed is sent, so that someone else's change to the rest stands.
        const changes: Partial<IpRuleFields> = {
          ...(type !== before.type && { type: parseChoice(type, RULE_TYPES, 'The type') }),
          ...(note !== before.note && { note: note.trim() || null }),
          ...(expires !== before.expires && { expiresAt: parseExpiry(expires.trim() || 'never', ctx.now()) }),
        }
        if (Object.keys(changes).length === 0) return ui.warn('Nothing was changed.')
        const plan = planUpdates(...(await reread(ui, site, [rule])), changes, await loadHoldCheck(ctx))
        if (plan.update.length + plan.unchanged === 0) return ui.warn('Nothing was changed: the rule has been removed.')
        const warnings = [...(await handChangeWarnings(ctx, plan)), ...(await planWarnings(ctx, plan))]
        const done = `The rule for ${ruleName(rule)} was changed.`
        await applyAndTell(ui, { plan, label: { command: 'update' }, done, warnings }, relabel)
      }}
    />
  )
}

function RemoveRules({ site, rows, unmark }: { site: Site } & Omit<Selection<IpRule>, 'row'>): ReactElement {
  const ui = useUi()
  const count = plural(rows.length, 'rule')
  return (
    <Confirm
      title="Remove IP rules"
      body={[
        ...feedWarnings(rows).map(warning),
        ...firstOf(rows, (rule) => line(`${rule.type ?? ''} ${ruleName(rule)}`, muted(`  ${rule.note ?? ''}`)), 200),
      ]}
      question={`Remove ${count} from ${siteName(site)}?`}
      onYes={async (relabel) => {
        const plan = planRemovals(...(await reread(ui, site, rows)))
        const [done, warnings] = [`Removed ${count} from ${siteName(site)}.`, await stillBlockedWarnings(ui.ctx, plan)]
        await applyAndTell(ui, { plan, label: { command: 'remove' }, done, warnings }, relabel)
        unmark(rows)
      }}
    />
  )
}
