import { AstraError } from '../../base/errors'
import { command, tableResult, writeCommand, type Change, type Command } from '../../cli/command'
import type { CliContext } from '../../cli/host'
import { required, text } from '../../cli/inputs'
import { settingAt, settingsInUse } from '../../core/config-keys'
import { line, muted, success } from '../../present/document'

const key = required(text('<key>', 'apiUrl, dashboardUrl, credentialStore, neverBlock or routes.NAME'))

const get = command({
  name: 'get',
  summary: 'Print a setting',
  examples: ['astra config get apiUrl'],
  inputs: { key },
  run(ctx, input) {
    const value = settingAt(input.key).read(ctx.config.current, ctx.settings.profile) ?? null
    return { data: { key: input.key, value }, text: [], raw: [value ?? []].flat().join('\n') }
  },
})

const list = command({
  name: 'list',
  summary: 'Print the settings of the profile',
  examples: ['astra config list'],
  run({ config, settings, io }) {
    const rows = settingsInUse(config.current).map((name) => ({
      key: name,
      value: settingAt(name).read(config.current, settings.profile) ?? null,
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
  setting.write(draft, settings.profile, typed)
  const value = setting.read(draft, settings.profile) ?? null
  const data = { key: name, value }
  const [before, shown] = [setting.read(config.current, settings.profile), value].map((it) =>
    [it ?? []].flat().join(', '),
  )
  const was = before && before !== shown ? [line(muted(`Before: ${before}`))] : []
  return {
    preview: { data, text: [`${name} would be ${shown || 'unset'}.`, ...was] },
    async apply() {
      await config.update((current) => setting.write(current, settings.profile, typed))
      return { data, text: [success(`${name} is now ${shown || 'unset'}.`), ...was] }
    },
  }
}

const set: Command = writeCommand({
  name: 'set',
  summary: 'Change a setting',
  details:
    'apiUrl, dashboardUrl and credentialStore belong to the profile. neverBlock and routes hold for all profiles.',
  examples: [
    'astra config set neverBlock 198.51.100.0/24,203.0.113.9',
    'astra config set routes.ip-rules.list /api/waf/ip_rules',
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
