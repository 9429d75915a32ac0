import { isRecord } from '../../base/json'
import type { PagingOptions } from '../http/paging'
import type { Listing } from '../listing'
import { readReplyRecord } from '../records/replies'
import { Resource } from '../records/resource'
import type { Read, Ref } from '../wire'

export type UpdateJob = Read<'update-jobs'>

export class Plugin extends Resource {
  readonly job = this.byId('update-jobs.view')

  /** Returns the latest plugin version for a CMS, or null if the server marks no release as the latest. */
  async readLatestVersion(cms: string): Promise<string | null> {
    const releases = await this.readOne('plugin.versions', { filter: { cms } })
    const isLatest = (release: unknown): boolean =>
      isRecord(release) && readReplyRecord(this.client, 'plugin.versions', release).latest === true
    return Object.entries(releases).find(([, release]) => isLatest(release))?.[0] ?? null
  }

  listJobs(site: string, paging?: PagingOptions): Listing<UpdateJob> {
    return this.readMany('update-jobs.list', { filter: { site }, paging, needs: ['status', 'createdAt'] })
  }

  startUpdate(site: Ref): Promise<UpdateJob> {
    return this.readOne('update-jobs.create', { body: { site } })
  }
}

export type MalwareScan = Read<'malware-scans'>
export type MalwareFinding = Read<'malware-findings'>

export class Malware extends Resource {
  readonly scan = this.byId('malware-scans.view')

  listScans(site: string | readonly string[], paging?: PagingOptions): Listing<MalwareScan> {
    return this.readMany('malware-scans.list', { filter: { site }, paging, needs: ['state', 'createdAt'] })
  }

  start(site: Ref): Promise<MalwareScan> {
    return this.readOne('malware-scans.create', { body: { site } })
  }

  listFindings(scan: string | readonly string[], paging?: PagingOptions): Listing<MalwareFinding> {
    return this.readMany('malware-findings.list', { filter: { scan }, paging })
  }
}
