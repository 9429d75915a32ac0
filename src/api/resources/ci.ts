import { Resource, type BodyOf } from '../resource'
import type { Read } from '../wire'

export type CiScanStarted = Read<'ci-scans'>
export type CiScanStatus = Read<'ci-status'>

const PLAIN_JSON = { accept: 'application/json', 'content-type': 'application/json' }

/** The CI webhook. It takes no bearer token: the project's CI token travels in the body. */
export class Ci extends Resource {
  start(body: { accessToken: string } & BodyOf<'ci.start'>): Promise<CiScanStarted> {
    return this.one('ci.start', { body, headers: PLAIN_JSON, secrets: [body.accessToken] })
  }

  status(body: { accessToken: string; auditId: string; jobExitCriterion: string }): Promise<CiScanStatus> {
    return this.one('ci.status', { body, headers: PLAIN_JSON, secrets: [body.accessToken] })
  }
}
