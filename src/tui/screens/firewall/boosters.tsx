import type { ReactElement } from 'react'
import { addBooster, deleteBoosters, disableBoosters, enableBoosters } from '../../../actions/firewall/boosters'
import type { Site } from '../../../api/firewall/sites'
import { listingOf } from '../../../api/listing'
import { RULE_TYPES } from '../../../api/vocabulary'
import { parseChoice } from '../../../base/validate'
import { boostersOf, METHODS, parseHost, parsePath } from '../../../core/firewall/boosters'
import { parseCountry } from '../../../core/firewall/countries'
import { siteName } from '../../../core/names'
import { boosterColumns, boosterDetail } from '../../../present/firewall/boosters'
import { defineKeys, type Handler } from '../../keys'
import { useUi } from '../../ui'
import { Form, type Field } from '../../widgets/form'
import { items, worded } from '../../widgets/form-values'
import { ListScreen } from '../../widgets/list-screen'
import { perform, performs } from '../../widgets/perform'

const KEYS = defineKeys('Firewall', 'Boosters', {
  add: {
    keys: ['+'],
    does: 'Add a booster, such as a block on countries',
    hint: 'add',
    command: 'add-booster',
    action: addBooster,
  },
  toggle: {
    keys: ['t'],
    does: 'Turn the marked boosters, or this one, on or off. One that the plugin skips is repaired',
    hint: 'on/off',
    command: 'toggle',
    action: enableBoosters,
  },
  remove: {
    keys: ['d', 'delete'],
    does: 'Delete the marked boosters, or this one',
    hint: 'delete',
    command: 'delete',
    action: deleteBoosters,
  },
})

export function BoostersScreen({ site }: { site: Site }): ReactElement {
  const ui = useUi()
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
      actions={(selection) => {
        const { rows: boosters } = selection
        const change = (action: typeof enableBoosters): Handler =>
          boosters[0] && performs(ui, action, { site, boosters }, { ask: true, marks: selection })
        return {
          add: () => ui.open(<AddBooster site={site} />),
          toggle: change(
            boosters.every(({ status, skipped }) => status && !skipped) ? disableBoosters : enableBoosters,
          ),
          remove: change(deleteBoosters),
        }
      }}
    />
  )
}

function listField(label: string, placeholder: string, parse: (item: string) => unknown): Field {
  return { label, placeholder, check: (text) => items(text).map((item) => parse(item)) }
}

function AddBooster({ site }: { site: Site }): ReactElement {
  const ui = useUi()
  return (
    <Form
      title={`New booster on ${siteName(site)}`}
      intro={['A request must match every line that you fill in. Put commas between alternatives.']}
      draft={`booster ${site.id}`}
      fields={{
        countries: listField('Countries', 'Names or two-letter codes', parseCountry),
        addresses: listField('Addresses', '203.0.113.7', parseHost),
        paths: listField('Paths', '/xmlrpc.php', parsePath),
        methods: { label: 'Methods', boxes: worded(METHODS) },
        userAgent: { label: 'User agent', placeholder: 'One part of its text, such as sqlmap' },
        action: { label: 'Action', choices: { block: 'Block', trust: 'Trust' } },
        name: { label: 'Name', placeholder: 'What it does, unless you give one' },
      }}
      onSubmit={(typed, running) =>
        perform(ui, running, addBooster, {
          site,
          name: typed.name,
          action: parseChoice(typed.action, RULE_TYPES, 'The action'),
          countries: items(typed.countries),
          addresses: items(typed.addresses),
          paths: items(typed.paths),
          methods: items(typed.methods),
          // User agents have commas of their own.
          userAgents: [typed.userAgent.trim()].filter(Boolean),
        })
      }
    />
  )
}
