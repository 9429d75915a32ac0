import { isList } from '../../base/json'
import type { Listing } from '../listing'
import { Multipart, type FilePart } from '../multipart'
import { recordIn } from '../replies'
import { Resource } from '../resource'
import type { Read, Ref } from '../wire'

export type Attachment = Read<'attachments'>

export interface AttachmentDetails {
  category: string
  tags: readonly string[]
  audit?: Ref | undefined
  project?: Ref | null | undefined
}

export class Attachments extends Resource {
  list(filter: { audit: string } | { project: string }): Listing<Attachment> {
    return this.many('attachments.list', { filter })
  }

  async upload(file: FilePart, details: AttachmentDetails): Promise<Attachment> {
    const parts = Object.entries(this.bodyOf('attachments.create', details)).flatMap(([name, value]) =>
      [value]
        .flat()
        .flatMap((item) => (typeof item === 'string' ? [[isList(value) ? `${name}[]` : name, item] as const] : [])),
    )
    const reply = await this.client.call('attachments.create', { body: new Multipart(parts, file) })
    return recordIn(this.client, 'attachments.create', reply)
  }

  async delete(id: string): Promise<void> {
    await this.send('attachments.delete', { id })
  }
}
