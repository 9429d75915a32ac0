import type * as z from 'zod'
import { entity, flag, map, plain, relation, text, type Ref } from '../fields'
import type { Listing } from '../listing'
import type { PagingOptions } from '../paging'
import { fits, NEWEST_FIRST, Resource } from '../resource'

const job = entity({ site: relation({}), status: text, createdAt: text })
export type UpdateJob = z.infer<typeof job>

const release = map({ latest: flag })

export class Plugin extends Resource {
  /** Null when the server marks no release for this CMS as the latest. */
  async latestVersion(cms: string): Promise<string | null> {
    const releases = await this.one('plugin.versions', plain({}), { query: { cms } })
    return Object.entries(releases).find(([, fields]) => release.parse(fields).latest)?.[0] ?? null
  }

  jobs(site: string, paging?: PagingOptions): Listing<UpdateJob> {
    return this.many('update-jobs.list', job, {
      query: { site, ...NEWEST_FIRST },
      keep: (row) => fits(row.site?.id, site),
      paging,
    })
  }

  job(id: string): Promise<UpdateJob> {
    return this.one('update-jobs.view', job, { id })
  }

  startUpdate(site: Ref): Promise<UpdateJob> {
    return this.one('update-jobs.create', job, { body: { site: this.client.iri(site, 'sites.view') } })
  }
}
