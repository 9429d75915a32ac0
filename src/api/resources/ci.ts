import type * as z from 'zod'
import { flag, plain, text } from '../fields'
import { Resource } from '../resource'

// The service spells "vulnerabilites" so.
const started = plain({ auditId: text, vulnerabilitesPageLink: text })
export type CiScanStarted = z.infer<typeof started>

const status = plain({ auditProgress: text, exitCriteriaEvaluation: flag })
export type CiScanStatus = z.infer<typeof status>

const PLAIN_JSON = { accept: 'application/json', 'content-type': 'application/json' }

/** The CI webhook. It takes no bearer token: the project's CI token travels in the body. */
export class Ci extends Resource {
  start(body: { accessToken: string } & Record<string, unknown>): Promise<CiScanStarted> {
    return this.one('ci.start', started, { body, headers: PLAIN_JSON, secrets: [body.accessToken] })
  }

  status(body: { accessToken: string; auditId: string; jobExitCriterion: string }): Promise<CiScanStatus> {
    return this.one('ci.status', status, { body, headers: PLAIN_JSON, secrets: [body.accessToken] })
  }
}
