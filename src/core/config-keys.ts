import { routes } from '../api/routes'
import { invalid } from '../base/errors'
import { entryOf } from '../base/json'
import type { Config, Profile } from '../store/config'
import { profileIn, STORE_KINDS } from '../store/profiles'
import { parseNetwork } from './ip/network'
import { checkUrlLength, parseChoice, parseOrigin } from './validate'

/** One key of `astra config`. */
export interface Setting {
  read(config: Readonly<Config>, profile: string): string | string[] | undefined
  /** Checks the typed value and stores it. Undefined removes it. */
  write(config: Config, profile: string, typed: string | undefined): void
}

function ofProfile<K extends 'apiUrl' | 'dashboardUrl' | 'credentialStore'>(
  key: K,
  parse: (typed: string) => Profile[K],
): Setting {
  return {
    read: (config, profile) => entryOf(config.profiles, profile)?.[key],
    write(config, profile, typed) {
      Object.assign(profileIn(config, profile), { [key]: typed === undefined ? undefined : parse(typed) })
    },
  }
}

const SETTINGS: Record<string, Setting> = {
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
}

function routeSetting(name: string): Setting {
  return {
    read: (config) => entryOf(config.routes ?? {}, name),
    write(config, _, typed) {
      if (typed === undefined) return void delete config.routes?.[name]
      config.routes = { ...config.routes, [name]: parseRoutePath(name, typed) }
    },
  }
}

function parseRoutePath(name: string, path: string): string {
  const route = entryOf(routes, name)
  if (!route)
    throw invalid(
      `There is no route "${name}".`,
      'docs/api.md lists the routes, and an error about a wrong path names its own.',
    )
  checkUrlLength(path)
  const needsId = route.path.includes('{id}')
  if (/^(\/[^\s/?#\\]+)+$/.test(path) && path.includes('{id}') === needsId) return path
  throw invalid(
    `"${path}" cannot be the path of ${name}.`,
    `Give a path from the origin on, ${needsId ? 'with' : 'without'} {id} in it, like its default: ${route.path}`,
  )
}

export function settingAt(key: string): Setting {
  const setting = key.startsWith('routes.') ? routeSetting(key.slice('routes.'.length)) : entryOf(SETTINGS, key)
  if (setting) return setting
  throw invalid(`There is no setting "${key}".`, [
    `Choose from: ${Object.keys(SETTINGS).join(', ')}, routes.NAME`,
    'The default site and project are set with astra sites use and astra projects use.',
  ])
}

export function settingsInUse(config: Readonly<Config>): string[] {
  return [...Object.keys(SETTINGS), ...Object.keys(config.routes ?? {}).map((name) => `routes.${name}`)]
}
