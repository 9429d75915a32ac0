import { where, type Listing } from '../listing'
import { Resource } from '../resource'
import type { Read } from '../wire'

export type TestCase = Read<'test-cases'>
export type ComplianceCheck = Read<'compliance'>

/** What an audit tested, whether or not it found anything. */
export class Checks extends Resource {
  testCases(audit: string): Listing<TestCase> {
    return this.many('test-cases.list', { filter: { audit } })
  }

  /** A check counts as passed only if it says so itself. */
  passed(audit: string): Listing<ComplianceCheck> {
    return where(
      this.many('compliance.list', { filter: { audit, result: 'passed' } }),
      (row) => row.result === 'passed',
    )
  }
}
