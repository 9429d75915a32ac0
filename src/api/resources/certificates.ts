import type * as z from 'zod'
import { entity, flag, plain, relation, text, type Ref } from '../fields'
import type { Listing } from '../listing'
import { NEWEST_FIRST, Resource } from '../resource'

const terms = { issuedTo: text, expiresAt: text, revokedAt: text, createdAt: text }

const certificate = entity({ audit: relation({ name: text }), ...terms })
export type Certificate = z.infer<typeof certificate>

const publicRecord = plain({ id: text, valid: flag, target: text, ...terms })
export type PublicCertificate = z.infer<typeof publicRecord>

export interface CertificateTerms {
  issuedTo?: string
  expiresAt?: string
  revokedAt?: string
}

export class Certificates extends Resource {
  list(): Listing<Certificate> {
    return this.many('certificates.list', certificate, { query: NEWEST_FIRST })
  }

  view(id: string): Promise<Certificate> {
    return this.one('certificates.view', certificate, { id })
  }

  create(audit: Ref, fields: CertificateTerms): Promise<Certificate> {
    return this.one('certificates.create', certificate, {
      body: { audit: this.client.iri(audit, 'audits.view'), ...fields },
    })
  }

  update(id: string, body: CertificateTerms): Promise<Certificate> {
    return this.one('certificates.update', certificate, { id, body })
  }

  /** Needs no sign-in. */
  lookUp(id: string): Promise<PublicCertificate> {
    return this.one('certificates.verify', publicRecord, { id })
  }
}
