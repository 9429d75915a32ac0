import * as z from 'zod'
import { isRecord } from '../../base/json'
import { entity, flag, listOf, map, number, plain, text } from '../fields'
import type { Listing } from '../listing'
import type { PagingOptions } from '../paging'
import { NEWEST_FIRST, Resource } from '../resource'

const protection = { protectionEnabled: flag, protectionMode: text }

const site = entity({
  domain: text,
  name: text,
  url: text,
  state: text,
  cms: text,
  workerVersion: text,
  gkSync: flag,
  gkSyncErrorReason: text,
  disconnectedMessage: text,
  lastSyncedAt: text,
  options: map(protection),
  createdAt: text,
})
export type Site = z.infer<typeof site>

const settings = plain({
  ...protection,
  securityLevel: text,
  uploadScanner: z.preprocess((value) => (isRecord(value) ? value.enabled : value), flag),
  astraWhitelist: z.unknown().default(null),
  scanner: map({ ignoredFiles: listOf(text), ignoredPaths: listOf(text) }),
  waf: map({
    defaultThresholds: map({}),
    customThresholds: map({
      loginFailureThreshold: number,
      loginBlockDuration: number,
      attackThreshold: number,
      attackBlockDuration: number,
    }),
  }),
})
export type SiteSettings = z.infer<typeof settings>

const syncStatus = plain({ gkSync: flag, gkSyncErrorReason: text, lastSyncedAt: text })
export type SyncStatus = z.infer<typeof syncStatus>

/** A reply whose fields are not known, or have to go back exactly as they came. */
const untyped = plain({})

export interface SiteFields {
  url: string
  name: string
  cms: string
}

export class Sites extends Resource {
  list(paging?: PagingOptions): Listing<Site> {
    return this.many('sites.list', site, { query: NEWEST_FIRST, paging })
  }

  view(id: string): Promise<Site> {
    return this.one('sites.view', site, { id })
  }

  settings(id: string): Promise<SiteSettings> {
    return this.one('sites.settings', settings, { id })
  }

  create(fields: SiteFields): Promise<Site> {
    return this.one('sites.create', site, { body: fields })
  }

  update(id: string, fields: Partial<SiteFields>): Promise<Site> {
    return this.one('sites.update', site, { id, body: fields })
  }

  async delete(id: string): Promise<void> {
    await this.client.call('sites.delete', { id })
  }

  /** What the plugin signs in with. */
  credentials(id: string): Promise<Record<string, unknown>> {
    return this.one('sites.gatekeeper', untyped, { id })
  }

  syncCheck(id: string): Promise<SyncStatus> {
    return this.one('sites.sync-check', syncStatus, { id })
  }

  async sync(id: string): Promise<void> {
    await this.client.call('sites.sync', { id })
  }

  async reconnect(id: string): Promise<void> {
    await this.client.call('sites.set-state', { id, body: { state: 'reconnect' } })
  }

  /** The settings untouched, for changing one part of a value that the server replaces whole. */
  rawSettings(id: string): Promise<Record<string, unknown>> {
    return this.one('sites.settings', untyped, { id })
  }

  /** The server takes one setting a call. */
  async setSetting(id: string, key: string, value: unknown): Promise<void> {
    await this.client.call('sites.set-settings', { id, body: { [key]: value } })
  }
}
