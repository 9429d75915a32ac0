import { changeSetting } from '../../actions/config/settings'
import { advice, astra } from '../../base/advice'
import { asInfo } from '../../base/diagnostic'
import { AstraError } from '../../base/errors'
import { actionCommand, command, tableResult } from '../../cli/command'
import { required, text } from '../../cli/input'
import { findConfigKey, listSettingsInUse } from '../../core/config/keys'
import type { Context } from '../../core/context'
import { muted } from '../../present/kit/document'

const key = required(
  text(
    '<key>',
    'apiUrl, dashboardUrl, credentialStore, neverBlock, theme, mouse, keys.TABLE.ACTION, groups.NAME, routes.NAME, fields.RESOURCE.FIELD or values.RESOURCE.FIELD.WORD',
  ),
)

/** Returns the action's name if the setting is a key binding. Only then is the slow import of the interface needed. */
function findBindingName(setting: string): string | undefined {
  return /^keys\.(.*)/s.exec(setting)?.[1]
}

async function checkBinding({ config }: Context, input: { key: string; value?: string }): Promise<void> {
  const name = findBindingName(input.key)
  if (name === undefined) return
  const { checkKeyChange } = await import('../../tui/keys/catalog')
  checkKeyChange(config.current.keys ?? {}, name, input.value)
}

const get = command({
  name: 'get',
  summary: 'Print a setting',
  examples: ['astra config get apiUrl'],
  inputs: { key },
  async run(ctx, input) {
    const value = findConfigKey(input.key).read(ctx.config.current, ctx.settings) ?? null
    const name = findBindingName(input.key)
    if (name !== undefined && value === null) (await import('../../tui/keys/catalog')).findKeyAction(name)
    return { data: { key: input.key, value }, raw: [value ?? []].flat().join('\n') }
  },
})

const list = command({
  name: 'list',
  summary: 'Print the settings of the profile',
  examples: ['astra config list'],
  run({ config, settings, io }) {
    const rows = listSettingsInUse(config.current, settings).map((name) => ({
      key: name,
      value: findConfigKey(name).read(config.current, settings) ?? null,
    }))
    const result = tableResult(rows, rows, [
      { header: 'Key', value: (row) => row.key },
      {
        header: 'Value',
        value: (row) => [row.value ?? []].flat().join(','),
        show: (row) => [row.value ?? []].flat().join(', ') || muted('not set'),
      },
    ])
    return { ...result, diagnostics: asInfo([io.isTerminal && `Profile "${settings.profile}" in ${config.path}`]) }
  },
})

const set = actionCommand({
  name: 'set',
  summary: 'Change a setting',
  details:
    'apiUrl, dashboardUrl, credentialStore and groups belong to the profile. neverBlock, theme, mouse, keys and routes apply to all profiles. fields and values belong to the API origin. docs/api.md lists every route, field and word, and docs/keys.md every key.',
  examples: [
    'astra config set neverBlock 198.51.100.0/24,203.0.113.9',
    'astra config set theme high-contrast',
    'astra config set keys.global.help Z',
    'astra config set groups.acme shop.example.com,blog.example.com',
    'astra config set routes.ip-rules.list /api/waf/ip_rules',
    'astra config set fields.comments.content message',
    'astra config set values.issues.transition.wait_for_review under_review',
  ],
  inputs: {
    key,
    value: required(text('<value>', 'The new value. A list is separated by commas, and replaces the old one')),
  },
  async run(ctx, input, perform) {
    if (input.value.trim() === '')
      throw new AstraError('usage', 'The value is empty.', {
        hint: advice`To remove the setting: ${astra('config unset', input.key)}`,
      })
    await checkBinding(ctx, input)
    return perform(changeSetting, input)
  },
})

const unset = actionCommand({
  name: 'unset',
  summary: 'Return a setting to its default',
  examples: ['astra config unset neverBlock'],
  inputs: { key },
  async run(ctx, input, perform) {
    await checkBinding(ctx, input)
    return perform(changeSetting, input)
  },
})

export const commands = [get, set, unset, list]
