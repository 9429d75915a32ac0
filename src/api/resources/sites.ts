import type * as z from 'zod'
import { entity, flag, map, plain, text } from '../fields'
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

const settings = plain({ ...protection, securityLevel: text })
export type SiteSettings = z.infer<typeof settings>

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

  /** The server takes one setting a call. */
  async setSetting(id: string, key: string, value: unknown): Promise<void> {
    await this.client.call('sites.set-settings', { id, body: { [key]: value } })
  }
}
