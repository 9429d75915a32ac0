import { checkCorrections } from '../../api/wire/corrections'
import { advice, astra } from '../../base/advice'
import { invalid } from '../../base/errors'
import { entryOf, isOneOf } from '../../base/json'
import { parseChoice, parseOrigin } from '../../base/validate'
import type { Config, Profile } from '../../store/config'
import { profileIn, STORE_KINDS, THEME_NAMES } from '../../store/profiles'
import { parseNetwork } from '../firewall/ip/network'
import { parseGroupName } from '../firewall/site-patterns'
import { storeCorrections, storedCorrections } from './corrections'
import { parseKeyList } from './interface'
import type { Settings } from './settings'

type Where = Pick<Settings, 'profile' | 'origin'>

/** Reads and writes one setting of `astra config`. */
export interface ConfigKey {
  read(config: Readonly<Config>, where: Where): string | string[] | undefined
  /** Validates and stores the typed value. An undefined value removes the setting. */
  write(config: Config, where: Where, typed: string | undefined): void
}

function ofProfile<K extends 'apiUrl' | 'dashboardUrl' | 'credentialStore'>(
  key: K,
  parse: (typed: string) => Profile[K],
): ConfigKey {
  return {
    read: (config, { profile }) => entryOf(config.profiles, profile)?.[key],
    write(config, { profile }, typed) {
      Object.assign(profileIn(config, profile), { [key]: typed === undefined ? undefined : parse(typed) })
    },
  }
}

const SETTINGS: Record<string, ConfigKey> = {
  apiUrl: ofProfile('apiUrl', (typed) => parseOrigin(typed, 'apiUrl')),
  dashboardUrl: ofProfile('dashboardUrl', (typed) => parseOrigin(typed, 'dashboardUrl')),
  credentialStore: ofProfile('credentialStore', (typed) => parseChoice(typed, STORE_KINDS, 'credentialStore')),
  neverBlock: {
    read: (config) => config.neverBlock,
    write(config, _, typed) {
      config.neverBlock = typed
        ?.split(/[\s,]+/)
        .filter(Boolean)
        .map((entry) => parseNetwork(entry).text)
    },
  },
  theme: {
    read: (config) => config.theme,
    write(config, _, typed) {
      config.theme = typed === undefined ? undefined : parseChoice(typed.trim().replace(' ', '-'), THEME_NAMES, 'theme')
    },
  },
  mouse: {
    read: (config) => config.mouse?.toString(),
    write(config, _, typed) {
      config.mouse = typed === undefined ? undefined : parseChoice(typed, ['true', 'false'], 'mouse') === 'true'
    },
  },
}

/** A route that the user sets applies to every API origin. A field or a value applies only to the current origin. */
function correction(key: string): ConfigKey {
  const route = /^routes\.(.*)/s.exec(key)?.[1]
  return {
    read: (config, { origin }) => entryOf(storedCorrections(config, origin), key),
    write(config, { origin }, typed) {
      if (typed !== undefined) checkCorrections({ ...storedCorrections(config, origin), [key]: typed }, [key])
      storeCorrections(config, origin, { [key]: route === undefined ? typed : undefined })
      if (route === undefined) return
      if (typed === undefined) delete config.routes?.[route]
      else config.routes = { ...config.routes, [route]: typed }
    },
  }
}

function siteGroup(name: string): ConfigKey {
  parseGroupName(name)
  return {
    read: (config, { profile }) => entryOf(entryOf(config.profiles, profile)?.groups ?? {}, name),
    write(config, { profile }, typed) {
      const stored = profileIn(config, profile)
      if (typed === undefined) return void delete stored.groups?.[name]
      // A site's name may contain spaces, so only commas and line breaks separate the members.
      const members = typed
        .split(/[,\r\n]/)
        .map((member) => member.trim())
        .filter(Boolean)
      if (members.length === 0) throw invalid(`The group @${name} has no sites.`, 'Separate the sites with commas.')
      stored.groups = { ...stored.groups, [name]: [...new Set(members)] }
    },
  }
}

/** The key tables belong to the interface, so the command checks the action's name and looks for clashes. */
function keyBinding(name: string): ConfigKey {
  return {
    read(config) {
      const keys = entryOf(config.keys ?? {}, name)
      return keys?.length === 0 ? ['none'] : keys?.map((key) => (key === ',' ? 'comma' : key))
    },
    write(config, _, typed) {
      if (typed === undefined) delete config.keys?.[name]
      else config.keys = { ...config.keys, [name]: parseKeyList(typed) }
    },
  }
}

export function findConfigKey(key: string): ConfigKey {
  if (key.startsWith('keys.')) return keyBinding(key.slice('keys.'.length))
  if (key.startsWith('groups.')) return siteGroup(key.slice('groups.'.length))
  const setting = /^(routes|fields|values)\./.test(key) ? correction(key) : entryOf(SETTINGS, key)
  if (setting) return setting
  throw invalid(`There is no setting "${key}".`, [
    `Choose from: ${Object.keys(SETTINGS).join(', ')}, keys.TABLE.ACTION, groups.NAME, routes.NAME, fields.RESOURCE.FIELD, values.RESOURCE.FIELD.WORD`,
    advice`The default site and project are set with ${astra('sites use')} and ${astra('projects use')}.`,
  ])
}

export function listSettingsInUse(config: Readonly<Config>, { profile, origin }: Where): string[] {
  const groups = Object.keys(entryOf(config.profiles, profile)?.groups ?? {}).map((name) => `groups.${name}`)
  const keys = Object.keys(config.keys ?? {}).map((name) => `keys.${name}`)
  // The interface's settings are listed only once they are set, like its keys.
  const unset = (['theme', 'mouse'] as const).filter((name) => config[name] === undefined)
  const fixed = Object.keys(SETTINGS).filter((name) => !isOneOf(unset, name))
  return [...fixed, ...keys, ...groups, ...Object.keys(storedCorrections(config, origin))]
}
