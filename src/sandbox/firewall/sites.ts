import * as z from 'zod'
import { findPathRow, shortText, validate } from '../engine/call'
import { partial } from '../engine/collection'
import { violation } from '../engine/errors'
import type { Router } from '../engine/router'
import { asPhp, serialize } from '../engine/serialize'
import { createSecret } from '../sessions'
import type { Row } from '../state'
import { timestamp, type World } from '../world'

const CMS = /^(wordpress|joomla|opencart[1-3]|drupal[78]|magento[12]|prestashop1\.[5-7]|php)$/

const site = z.object({
  url: z.url({ protocol: /^https?$/ }).max(2048),
  name: shortText.optional(),
  cms: z.string().regex(CMS).optional(),
})

const positive = z.int().positive()
const paths = z.array(z.string())
const protection = z
  .object({ protectionEnabled: z.boolean().nullable(), protectionMode: z.enum(['blocking', 'monitoring']).nullable() })
  .partial()
const settings = z
  .object({
    securityLevel: z.enum(['low', 'medium', 'high']).nullable(),
    // A JSON column accepts any value, even a value that the plugin cannot use.
    uploadScanner: z.json(),
    scanner: z.object({ ignoredFiles: paths, ignoredPaths: paths }).partial().loose(),
    waf: z.looseObject({ customThresholds: z.record(z.string(), positive).or(z.tuple([])).optional() }),
  })
  .partial()

export function defaultSettings(): Record<string, unknown> {
  const levels = { Low: [10, 15, 20, 30], Medium: [5, 30, 10, 60], High: [3, 60, 5, 120] }
  const names = ['loginFailureThreshold', 'loginBlockDuration', 'attackThreshold', 'attackBlockDuration']
  const defaults = Object.entries(levels).flatMap(([level, values]) =>
    names.map((name, index) => [name + level, values[index]] as const),
  )
  return {
    securityLevel: 'medium',
    uploadScanner: { enabled: true, maxUploadSizeMB: 20, allowedExtensions: [], blockedExtensions: ['php', 'phtml'] },
    astraWhitelist: ['192.0.2.250'],
    scanner: { ignoredFiles: [], ignoredPaths: [] },
    waf: { defaultThresholds: Object.fromEntries(defaults), customThresholds: {} },
  }
}

function settingsOf(row: Row<'sites'>): unknown {
  return asPhp({ ...row.settings, ...row.options })
}

function syncStatus({ gkSync, gkSyncErrorReason, lastSyncedAt }: Row<'sites'>): unknown {
  return { gkSync, gkSyncErrorReason, lastSyncedAt }
}

function requireFreeDomain(world: World, url: string, own?: string): string {
  const domain = new URL(url).hostname
  const taken = world.state.sites.some((other) => other.domain === domain && other.id !== own)
  if (taken) throw violation('url', 'This website has already been added.')
  return domain
}

export function serveSites(router: Router): void {
  router.resource('sites', {
    filters: { domain: partial(), search: partial((row) => [row.domain, row.name].join(' ')) },
    create: ({ world, body, user }) => {
      const { url, name, cms = 'php' } = validate(site, body)
      const domain = requireFreeDomain(world, url)
      return world.insert('sites', {
        domain,
        name: name ?? domain,
        url,
        cms,
        state: 'pending',
        team: user.team,
        clientApiToken: createSecret('plugin'),
        options: {},
        settings: defaultSettings(),
      })
    },
    update: ({ world, body }, row) => {
      const fields = validate(site.partial(), body)
      return fields.url ? { ...fields, domain: requireFreeDomain(world, fields.url, row.id) } : fields
    },
    delete: true,
  })

  router.on('GET', '/api/waf/sites/:id/settings', (call) => settingsOf(findPathRow(call, 'sites')))

  router.on('POST', '/api/waf/sites/:id/settings', (call) => {
    const row = findPathRow(call, 'sites')
    // Only the first setting in a request is applied, and a nested setting is replaced whole.
    const first = Object.fromEntries(Object.entries(call.body).slice(0, 1))
    row.options = { ...row.options, ...validate(protection, first) }
    row.settings = { ...row.settings, ...validate(settings, first) }
    return settingsOf(row)
  })

  router.on('PATCH', '/api/waf/sites/:id/state', (call) => {
    const row = findPathRow(call, 'sites')
    validate(z.object({ state: z.literal('reconnect') }), call.body)
    if (row.state !== 'disconnected') throw violation('state', `A ${row.state} site cannot be reconnected.`)
    if (!row.unreachable) Object.assign(row, { state: 'connected', disconnectedMessage: null })
    return serialize(call.world, 'sites', row)
  })

  router.on('GET', '/api/waf/sites/:id/gatekeeper', (call) => {
    const { id, clientApiToken } = findPathRow(call, 'sites')
    return { siteId: id, clientId: `site-${id}`, clientSecret: `sandbox-plugin-secret-${id}`, clientApiToken }
  })

  router.on('GET', '/api/waf/sites/:id/sync-check', (call) => syncStatus(findPathRow(call, 'sites')))

  router.on('POST', '/api/waf/sites/:id/sync', (call) => {
    const { world } = call
    const row = findPathRow(call, 'sites')
    if (row.state !== 'connected' || row.unreachable) {
      return syncStatus(Object.assign(row, { gkSync: false, gkSyncErrorReason: 'The plugin did not answer.' }))
    }
    // The service accepts the request but the plugin never acts on it, so `gkSync` keeps its value from the last sync.
    if (row.ignoresSyncs) return syncStatus(row)
    for (const scan of world.state.malwareScans) {
      if (scan.site === row.id && scan.state === 'running') scan.state = 'stopped'
    }
    // A sync finishes at once here. Its time still moves by at least a second, so that consecutive commands can confirm
    // their pushes without waiting.
    const lastSyncedAt = timestamp(Math.max(world.now(), (Date.parse(String(row.lastSyncedAt)) || 0) + 1000))
    return syncStatus(Object.assign(row, { gkSync: true, gkSyncErrorReason: null, lastSyncedAt }))
  })
}
