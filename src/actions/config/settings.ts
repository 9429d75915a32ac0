import { asWarnings } from '../../base/diagnostic'
import { findConfigKey } from '../../core/config/keys'
import { line, muted, success } from '../../present/kit/document'
import { action, type Action, type ActionPlan } from '../action'
import { oneChange } from '../plans'

interface SettingValue {
  key: string
  value: string | string[] | null
}

/** Without a value, the setting returns to its default. */
export const changeSetting = action({
  command: 'config set',
  plan({ config, settings }, { key, value: typed }: { key: string; value?: string }): ActionPlan<SettingValue> {
    const setting = findConfigKey(key)
    const draft = structuredClone(config.current)
    setting.write(draft, settings, typed)
    const data = { key, value: setting.read(draft, settings) ?? null }
    const [before, after] = [setting.read(config.current, settings), data.value].map((it) =>
      [it ?? []].flat().join(', '),
    )
    const was = before && before !== after ? [line(muted(`Before: ${before}`))] : []
    return oneChange({
      title: `Change ${key}`,
      planned: data,
      would: [`${key} would be ${after || 'unset'}.`, ...was],
      repeatable: true,
      make: () => config.update((current) => setting.write(current, settings, typed)),
      done: () => ({ data, text: [success(`${key} is now ${after || 'unset'}.`), ...was] }),
    })
  },
})

export function chooseDefault(
  key: 'site' | 'project',
  variable: string,
): Action<{ record: { id: string }; name: string }, { id: string }> {
  return {
    command: `${key}s use`,
    async plan(ctx, { record, name }) {
      const file = await ctx.projectFile()
      const overriddenBy = ctx.env[variable] ? variable : file[key] && file.path
      return oneChange({
        title: `Choose the default ${key}`,
        planned: record,
        would: `The default ${key} would be ${name}.`,
        diagnostics: asWarnings(overriddenBy ? [`${overriddenBy} also names a ${key}, which takes precedence.`] : []),
        repeatable: true,
        make: () => ctx.profile.update((here) => (here[key] = { id: record.id, name })).then(() => record),
        done: () => `The default ${key} is now ${name}.`,
      })
    },
  }
}
