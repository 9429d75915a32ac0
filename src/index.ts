// The library. All that this file exports is public, and has to last.
export { createClient } from './library/client'
export { AstraError } from './library/error'
export type {
  Api,
  Audit,
  Booster,
  Client,
  ClientOptions,
  Comment,
  ErrorCode,
  Finding,
  FirewallChanges,
  FirewallOptions,
  GateOptions,
  GateResult,
  GateResults,
  ImportOptions,
  IpRule,
  IpRuleChanges,
  Issue,
  Plan,
  Project,
  RemovalOptions,
  Site,
  Status,
  SyncOptions,
  Threat,
} from './library/types'
