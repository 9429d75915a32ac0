import type { Listing } from '../listing'
import { Resource } from '../resource'
import type { Read, Ref } from '../wire'

export type Certificate = Read<'certificates'>
export type PublicCertificate = Read<'public-certificates'>

export interface CertificateTerms {
  issuedTo?: string
  expiresAt?: string
  revokedAt?: string
}

export class Certificates extends Resource {
  list(): Listing<Certificate> {
    return this.many('certificates.list')
  }

  view(id: string): Promise<Certificate> {
    return this.one('certificates.view', { id })
  }

  create(audit: Ref, terms: CertificateTerms): Promise<Certificate> {
    return this.one('certificates.create', { body: { audit, ...terms } })
  }

  update(id: string, body: CertificateTerms): Promise<Certificate> {
    return this.one('certificates.update', { id, body })
  }

  /** Needs no sign-in. */
  lookUp(id: string): Promise<PublicCertificate> {
    return this.one('certificates.verify', { id })
  }
}
