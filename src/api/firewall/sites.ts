import { isRecord } from '../../base/json'
import type { PagingOptions } from '../http/paging'
import type { Listing } from '../listing'
import { readReplyRecord } from '../records/replies'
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
  readonly view = this.byId('sites.view')
  readonly settings = this.byId('sites.settings')
  readonly update = (id: string, body: Partial<SiteFields>): Promise<Site> => this.readOne('sites.update', { id, body })
  readonly delete = this.sendById('sites.delete')
  readonly syncCheck = this.byId('sites.sync-check')
  readonly sync = this.sendById('sites.sync')

  list(paging?: PagingOptions): Listing<Site> {
    return this.readMany('sites.list', { paging })
  }

  /** Searches sites by domain or name. The result may include other sites if the server ignores the filter. */
  search(search: string): Listing<Site> {
    return this.readMany('sites.list', { filter: { search } })
  }

  /**
   * Lists the sites whose domain contains `domain`. The result may include other sites if the server ignores the
   * filter.
   */
  listSimilar(domain: string): Listing<Site> {
    return this.readMany('sites.list', { filter: { domain }, needs: ['domain'] })
  }

  create(body: SiteFields): Promise<Site> {
    return this.readOne('sites.create', { body })
  }

  /** Returns the credentials that the site's plugin signs in with. */
  readCredentials(id: string): Promise<Record<string, unknown>> {
    return this.readOne('sites.gatekeeper', { id })
  }

  async reconnect(id: string): Promise<void> {
    await this.send('sites.set-state', { id, body: { transition: 'reconnect' } })
  }

  /**
   * Reads the settings with their `raw` values, which are needed to change part of a value that the server replaces
   * whole.
   */
  async readWholeSettings(id: string): Promise<{ settings: SiteSettings; raw: Record<string, unknown> }> {
    const sent = await this.send('sites.settings', { id })
    const settings = readReplyRecord(this.client, 'sites.settings', sent)
    const raw = this.client.translator.inward('settings', sent)
    return { settings, raw: isRecord(raw) ? raw : {} }
  }

  /** Writes one top-level setting. The server accepts only one per request. */
  async setSetting(id: string, key: string, value: unknown): Promise<void> {
    await this.send('sites.set-settings', { id, body: { [key]: value }, urgent: true })
  }
}
