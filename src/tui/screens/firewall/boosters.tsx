import { useState, type ReactElement } from 'react'
import { listingOf } from '../../../api/listing'
import type { Site } from '../../../api/resources/sites'
import { RULE_TYPES } from '../../../api/vocabulary'
import { describeRule } from '../../../core/firewall/booster-logic'
import type { CheckedBooster } from '../../../core/firewall/booster-match'
import { enableCautions, planAdd, switchBooster, type Cautions } from '../../../core/firewall/booster-plan'
import {
  boosterName,
  boostersOf,
  deleteBooster,
  parseHost,
  parseMethod,
  parsePath,
  ruleFrom,
} from '../../../core/firewall/boosters'
import { parseCountry } from '../../../core/firewall/countries'
import { loadHoldCheck } from '../../../core/ip/held'
import { siteName } from '../../../core/names'
import { plural } from '../../../core/text'
import { parseChoice } from '../../../core/validate'
import { ADD_WORDS, boosterColumns, boosterDetail } from '../../../present/boosters'
import { firstOf, line, muted, warning } from '../../../present/document'
import { defineKeys, type Handler } from '../../keys'
import { useUi } from '../../ui'
import { Confirm } from '../../widgets/confirm'
import { Form, type Field } from '../../widgets/form'
import { items } from '../../widgets/form-values'
import { ListScreen, type Selection } from '../../widgets/list-screen'
import { batch } from '../../widgets/task'
import { pushAndTell } from './push'

const KEYS = defineKeys('Firewall', 'Boosters', {
  add: {
    keys: ['+'],
    does: 'Add a booster, such as a block on countries',
    hint: 'add',
    command: 'add-booster',
    writes: 'boosters.create',
  },
  toggle: {
    keys: ['t'],
    does: 'Turn the marked boosters, or this one, on or off. One that the plugin skips is repaired',
    hint: 'on/off',
    command: 'toggle',
    writes: 'boosters.update',
  },
  remove: {
    keys: ['d', 'delete'],
    does: 'Delete the marked boosters, or this one',
    hint: 'delete',
    command: 'delete',
    writes: 'boosters.delete',
  },
})

const CHANGES = {
  on: { title: 'Turn on', done: 'Turned on' },
  off: { title: 'Turn off', done: 'Turned off' },
  delete: { title: 'Delete', done: 'Deleted' },
}

export function BoostersScreen({ site }: { site: Site }): ReactElement {
  const { ctx, open } = useUi()
  const ask = (change: keyof typeof CHANGES, selection: Selection<CheckedBooster>): Handler => {
    if (selection.rows.length === 0) return undefined
    // The server may have ignored the filter.
    const stray = selection.rows.find((booster) => booster.site?.id !== site.id)
    if (stray) return `The server does not say that ${boosterName(stray)} belongs to this site, so it is left alone.`
    const props = { site, change, ...selection }
    if (change !== 'on') return () => open(<ChangeBoosters {...props} />)
    return () => open(async () => <ChangeBoosters {...props} {...await enableCautions(ctx, site, selection.rows)} />)
  }
  return (
    <ListScreen
      title="Boosters"
      query={{ key: ['boosters', site.id], load: (ctx) => listingOf(boostersOf(ctx, site)) }}
      columns={boosterColumns}
      preview={boosterDetail}
      empty="No boosters on this site. Press + to block a country, a path or a user agent."
      command={['boosters', 'list', '--site', site.id]}
      bulk
      keys={KEYS}
      actions={(selection) => ({
        add: () => open(<AddBooster site={site} />),
        toggle: ask(selection.rows.every(({ status, skipped }) => status && !skipped) ? 'off' : 'on', selection),
        remove: ask('delete', selection),
      })}
    />
  )
}

function ChangeBoosters(
  props: { site: Site; change: keyof typeof CHANGES } & Partial<Cautions> & Selection<CheckedBooster>,
): ReactElement {
  const { site, change, rows, unmark, dangers = [], warnings = [] } = props
  const ui = useUi()
  const [forEach] = useState(() => batch(rows, boosterName, unmark))
  const { title, done } = CHANGES[change]
  const what = `${plural(rows.length, 'booster')} of ${siteName(site)}`
  const work = (booster: CheckedBooster): Promise<unknown> =>
    change === 'delete' ? deleteBooster(ui.ctx, site, booster) : switchBooster(ui.ctx, booster, change === 'on')
  return (
    <Confirm
      title={title}
      body={[
        ...[...dangers, ...warnings].map(warning),
        ...firstOf(rows, (row) => line(boosterName(row), muted(`  ${describeRule(row.jsonLogicFormat.rule)}`)), 200),
      ]}
      question={`${title} ${what}?`}
      onYes={async (relabel) => {
        await forEach(work, relabel)
        await pushAndTell(ui, site, `${done} ${what}.`)
      }}
    />
  )
}

function listField(label: string, placeholder: string, parse: (item: string) => unknown): Field {
  return { label, placeholder, check: (text) => items(text).map((item) => parse(item)) }
}

function AddBooster({ site }: { site: Site }): ReactElement {
  const ui = useUi()
  const { ctx } = ui
  return (
    <Form
      title={`New booster on ${siteName(site)}`}
      intro={['A request must match every line that you fill in. Put commas between alternatives.']}
      draft={`booster ${site.id}`}
      fields={{
        countries: listField('Countries', 'Names or two-letter codes', parseCountry),
        addresses: listField('Addresses', '203.0.113.7', parseHost),
        paths: listField('Paths', '/xmlrpc.php', parsePath),
        methods: listField('Methods', 'POST', parseMethod),
        userAgent: { label: 'User agent', placeholder: 'One part of its text, such as sqlmap' },
        action: { label: 'Action', choices: { block: 'Block', trust: 'Trust' } },
        name: { label: 'Name', placeholder: 'What it does, unless you give one' },
      }}
      onSubmit={async (typed, _, finish) => {
        const action = parseChoice(typed.action, RULE_TYPES, 'The action')
        const conditions = {
          countries: items(typed.countries),
          addresses: items(typed.addresses),
          paths: items(typed.paths),
          methods: items(typed.methods),
          // User agents have commas of their own.
          userAgents: [typed.userAgent.trim()].filter(Boolean),
        }
        const rule = ruleFrom(conditions, action, await loadHoldCheck(ctx))
        const plan = await planAdd(ctx, site, { rule, action, name: typed.name })
        if (plan.change === 'none')
          return ui.warn(`Nothing was changed: ${boosterName(plan.booster)} does this already.`)
        const apply = async (): Promise<void> => {
          const booster = await plan.apply()
          const done = `${plan.change === 'repair' ? 'Repaired' : 'On'}: ${boosterName(booster)}.`
          await pushAndTell(ui, site, done, plan.warnings)
        }
        if (plan.dangers.length === 0) return apply()
        ui.open(
          <Confirm
            title="Ordinary visitors match"
            body={plan.dangers.map(warning)}
            question={`${ADD_WORDS[plan.change].verb} it anyway?`}
            onYes={() => apply().then(finish)}
          />,
        )
        return false
      }}
    />
  )
}
