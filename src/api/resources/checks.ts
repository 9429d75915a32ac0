import type * as z from 'zod'
import { entity, relation, text } from '../fields'
import type { Listing } from '../listing'
import { fits, Resource } from '../resource'

const testCase = entity({ audit: relation({}), title: text, category: text, result: text, description: text })
export type TestCase = z.infer<typeof testCase>

const complianceCheck = entity({ audit: relation({}), compliance: text, title: text, result: text })
export type ComplianceCheck = z.infer<typeof complianceCheck>

/** What an audit tested, whether or not it found anything. */
export class Checks extends Resource {
  testCases(audit: string): Listing<TestCase> {
    return this.many('test-cases.list', testCase, { query: { audit }, keep: (row) => fits(row.audit?.id, audit) })
  }

  /** A check counts as passed only if it says so itself. */
  passed(audit: string): Listing<ComplianceCheck> {
    return this.many('compliance.list', complianceCheck, {
      query: { audit, result: 'passed' },
      keep: (row) => fits(row.audit?.id, audit) && row.result === 'passed',
    })
  }
}
