import type * as z from 'zod'
import { entity, listOf, number, relation, text, type Ref } from '../fields'
import type { Listing } from '../listing'
import { Multipart, type FilePart } from '../multipart'
import { NEWEST_FIRST, Resource } from '../resource'

const attachment = entity({
  name: text,
  size: number,
  category: text,
  tags: listOf(text),
  contentUrl: text,
  audit: relation({ name: text }),
  project: relation({}),
  createdAt: text,
})
export type Attachment = z.infer<typeof attachment>

export interface AttachmentDetails {
  category: string
  tags: readonly string[]
  audit?: Ref | undefined
  project?: Ref | null | undefined
}

export class Attachments extends Resource {
  /** Both links are optional, so a row that lacks the one asked for is someone else's. */
  list(filter: { audit: string } | { project: string }): Listing<Attachment> {
    return this.many('attachments.list', attachment, {
      query: { ...filter, ...NEWEST_FIRST },
      keep: (row) => ('audit' in filter ? row.audit?.id === filter.audit : row.project?.id === filter.project),
    })
  }

  upload(file: FilePart, { category, tags, audit, project }: AttachmentDetails): Promise<Attachment> {
    const fields: [string, string][] = [['category', category], ...tags.map((tag): [string, string] => ['tags[]', tag])]
    if (audit) fields.push(['audit', this.client.iri(audit, 'audits.view')])
    if (project) fields.push(['project', this.client.iri(project, 'projects.view')])
    return this.one('attachments.create', attachment, { body: new Multipart(fields, file) })
  }

  async delete(id: string): Promise<void> {
    await this.client.call('attachments.delete', { id })
  }
}
