import { isRecord } from '../../base/json'
import type { PagingOptions } from '../http/paging'
import type { Listing } from '../listing'
import { recordIn } from '../records/replies'
import { Resource } from '../records/resource'
import type { Read } from '../wire'

export type Site = Read<'sites'>
export type SiteSettings = Read<'settings'>
export type SyncStatus = Read<'sync-status'>

export interface SiteFields {
  url: string
  name: string
  cms: string
}

export class Sites extends Resource {
  list(paging?: PagingOptions): Listing<Site> {
    return this.many('sites.list', { paging })
  }

  /** At least the sites that the server finds for this text, in their domain or their name. */
  search(search: string): Listing<Site> {
    return this.many('sites.list', { filter: { search } })
  }

  /** At least the sites whose domain holds this one. */
  near(domain: string): Listing<Site> {
    return this.many('sites.list', { filter: { domain }, needs: ['domain'] })
  }

  view(id: string): Promise<Site> {
    return this.one('sites.view', { id })
  }

  settings(id: string): Promise<SiteSettings> {
    return this.one('sites.settings', { id })
  }

  create(body: SiteFields): Promise<Site> {
    return this.one('sites.create', { body })
  }

  update(id: string, body: Partial<SiteFields>): Promise<Site> {
    return this.one('sites.update', { id, body })
  }

  async delete(id: string): Promise<void> {
    await this.send('sites.delete', { id })
  }

  /** What the plugin signs in with. */
  credentials(id: string): Promise<Record<string, unknown>> {
    return this.one('sites.gatekeeper', { id })
  }

  syncCheck(id: string): Promise<SyncStatus> {
    return this.one('sites.sync-check', { id })
  }

  async sync(id: string): Promise<void> {
    await this.send('sites.sync', { id })
  }

  async reconnect(id: string): Promise<void> {
    await this.send('sites.set-state', { id, body: { transition: 'reconnect' } })
  }

  /** The settings with every value as it came, for changing one part of a value that the server replaces whole. */
  async rawSettings(id: string): Promise<Record<string, unknown>> {
    const sent = await this.send('sites.settings', { id })
    // It throws on a reply that is no settings at all.
    recordIn(this.client, 'sites.settings', sent)
    const settings = this.client.translator.inward('settings', sent)
    return isRecord(settings) ? settings : {}
  }

  /** The server takes one setting a call. */
  async setSetting(id: string, key: string, value: unknown): Promise<void> {
    await this.send('sites.set-settings', { id, body: { [key]: value } })
  }
}
