import { useState, type ReactElement } from 'react'
import { listingOf } from '../../../api/listing'
import type { Booster } from '../../../api/resources/boosters'
import type { Site } from '../../../api/resources/sites'
import { RULE_TYPES } from '../../../api/vocabulary'
import { describeRule } from '../../../core/firewall/booster-logic'
import {
  addBooster,
  boosterName,
  boostersOf,
  deleteBooster,
  doesTheSame,
  draftBooster,
  idleWarning,
  parseHost,
  parseMethod,
  parsePath,
  ruleFrom,
  switchBooster,
} from '../../../core/firewall/boosters'
import { parseCountry } from '../../../core/firewall/countries'
import { loadHoldCheck } from '../../../core/ip/held'
import { siteName } from '../../../core/names'
import { plural } from '../../../core/text'
import { parseChoice } from '../../../core/validate'
import { boosterColumns, boosterDetail } from '../../../present/boosters'
import { firstOf, line, muted } from '../../../present/document'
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
    does: 'Turn the marked boosters, or this one, on or off',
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
  const { open } = useUi()
  const ask = (change: keyof typeof CHANGES, selection: Selection<Booster>): Handler => {
    if (selection.rows.length === 0) return undefined
    // The server may have ignored the filter.
    const stray = selection.rows.find((booster) => booster.site?.id !== site.id)
    if (stray) return `The server does not say that ${boosterName(stray)} belongs to this site, so it is left alone.`
    return () => open(<ChangeBoosters site={site} change={change} {...selection} />)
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
        toggle: ask(selection.rows.every((booster) => booster.status) ? 'off' : 'on', selection),
        remove: ask('delete', selection),
      })}
    />
  )
}

function ChangeBoosters(props: { site: Site; change: keyof typeof CHANGES } & Selection<Booster>): ReactElement {
  const { site, change, rows, unmark } = props
  const ui = useUi()
  const [forEach] = useState(() => batch(rows, boosterName, unmark))
  const { title, done } = CHANGES[change]
  const what = `${plural(rows.length, 'booster')} of ${siteName(site)}`
  const work = (booster: Booster): Promise<unknown> =>
    change === 'delete' ? deleteBooster(ui.ctx, site, booster) : switchBooster(ui.ctx, booster, change === 'on')
  return (
    <Confirm
      title={title}
      body={firstOf(rows, (row) => line(boosterName(row), muted(`  ${describeRule(row.jsonLogicFormat.rule)}`)), 200)}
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
      onSubmit={async (typed) => {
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
        const others = await boostersOf(ctx, site)
        const fields = draftBooster(others, { rule, action, name: typed.name })
        const twin = others.find((other) => doesTheSame(other, fields))
        if (twin?.status) return ui.warn(`Nothing was changed: ${boosterName(twin)} does this already.`)
        const booster = await (twin ? switchBooster(ctx, twin, true) : addBooster(ctx, site, fields))
        await pushAndTell(ui, site, `On: ${boosterName(booster)}. ${idleWarning(site, action) ?? ''}`.trim())
      }}
    />
  )
}
