import { AstraError } from '../../base/errors'
import { command, tableResult, writeCommand, type Change, type Command } from '../../cli/command'
import type { CliContext } from '../../cli/host'
import { required, text } from '../../cli/input'
import { settingAt, settingsInUse } from '../../core/config/keys'
import { line, muted, success } from '../../present/kit/document'

const key = required(
  text(
    '<key>',
    'apiUrl, dashboardUrl, credentialStore, neverBlock, routes.NAME, fields.RESOURCE.FIELD or values.RESOURCE.FIELD.WORD',
  ),
)

const get = command({
  name: 'get',
  summary: 'Print a setting',
  examples: ['astra config get apiUrl'],
  inputs: { key },
  run(ctx, input) {
    const value = settingAt(input.key).read(ctx.config.current, ctx.settings) ?? null
    return { data: { key: input.key, value }, text: [], raw: [value ?? []].flat().join('\n') }
  },
})

const list = command({
  name: 'list',
  summary: 'Print the settings of the profile',
  examples: ['astra config list'],
  run({ config, settings, io }) {
    const rows = settingsInUse(config.current, settings).map((name) => ({
      key: name,
      value: settingAt(name).read(config.current, settings) ?? null,
    }))
    const result = tableResult(rows, rows, [
      { header: 'Key', value: (row) => row.key },
      {
        header: 'Value',
        value: (row) => [row.value ?? []].flat().join(','),
        show: (row) => [row.value ?? []].flat().join(', ') || muted('not set'),
      },
    ])
    return { ...result, notices: io.isTerminal ? [line(muted(`Profile "${settings.profile}" in ${config.path}`))] : [] }
  },
})

function change({ config, settings }: CliContext, name: string, typed: string | undefined): Change {
  const setting = settingAt(name)
  const draft = structuredClone(config.current)
  setting.write(draft, settings, typed)
  const value = setting.read(draft, settings) ?? null
  const data = { key: name, value }
  const [before, shown] = [setting.read(config.current, settings), value].map((it) => [it ?? []].flat().join(', '))
  const was = before && before !== shown ? [line(muted(`Before: ${before}`))] : []
  return {
    preview: { data, text: [`${name} would be ${shown || 'unset'}.`, ...was] },
    async apply() {
      await config.update((current) => setting.write(current, settings, typed))
      return { data, text: [success(`${name} is now ${shown || 'unset'}.`), ...was] }
    },
  }
}

const set: Command = writeCommand({
  name: 'set',
  summary: 'Change a setting',
  details:
    'apiUrl, dashboardUrl and credentialStore belong to the profile. neverBlock and routes hold for all profiles. fields and values belong to the API origin. docs/api.md lists every route, field and word.',
  examples: [
    'astra config set neverBlock 198.51.100.0/24,203.0.113.9',
    'astra config set routes.ip-rules.list /api/waf/ip_rules',
    'astra config set fields.comments.content message',
    'astra config set values.issues.transition.wait_for_review under_review',
  ],
  inputs: {
    key,
    value: required(text('<value>', 'The new value. A list is separated by commas, and replaces the old one')),
  },
  plan(ctx, input) {
    if (input.value.trim() === '')
      throw new AstraError('usage', 'The value is empty.', {
        hint: `To remove the setting: astra config unset ${input.key}`,
      })
    return change(ctx, input.key, input.value)
  },
})

const unset = writeCommand({
  name: 'unset',
  summary: 'Return a setting to its default',
  examples: ['astra config unset neverBlock'],
  inputs: { key },
  plan: (ctx, input) => change(ctx, input.key, undefined),
})

export const commands = [get, set, unset, list]
