import type * as z from 'zod'
import { entity, relation, text, type Ref } from '../fields'
import type { Listing } from '../listing'
import { fits, Resource } from '../resource'

const login = entity({ project: relation({}), role: text, username: text })
export type ScanLogin = z.infer<typeof login>

/** The test accounts that the scanner signs in with. */
export class ScanLogins extends Resource {
  list(project: string): Listing<ScanLogin> {
    return this.many('credentials.list', login, { query: { project }, keep: (row) => fits(row.project?.id, project) })
  }

  /** With an id, it replaces that account. */
  save(project: Ref, account: Record<'role' | 'username' | 'password', string>, id?: string): Promise<ScanLogin> {
    const body = { project: this.client.iri(project, 'projects.view'), ...account }
    return this.one(id ? 'credentials.update' : 'credentials.create', login, { id, body, secrets: [account.password] })
  }
}
