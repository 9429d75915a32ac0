// The library's public types. Each member here is recorded in tests/fixtures/surface.txt, so add to them with care.
import type { AppliedData } from '../actions/firewall/file-run'
import type { RuleChanges } from '../actions/firewall/ip-run'
import type { Changes } from '../actions/plans'
import type { IssueStatus, RuleType, Severity } from '../api/vocabulary'
import type { Read } from '../api/wire'
import type { CheckedBooster } from '../core/firewall/booster-match'
import type { WrittenOptions } from '../core/pentest/gate/options'
import type { ProjectJson } from '../core/pentest/gate/result'
import type { ReportFigures } from '../core/report'
import type { StatusJson } from '../present/status/report'

export type { ErrorCode } from '../base/errors'
export type { ReportFigures }

export type Site = Read<'sites'>
export type IpRule = Read<'ip-rules'>
export type Booster = CheckedBooster
export type Threat = Read<'threats'>
export type Login = Read<'logins'>
export type MalwareScan = Read<'malware-scans'>
export type MalwareFinding = Read<'malware-findings'>
export type Project = Read<'projects'>
export type Audit = Read<'audits'>
export type Issue = Read<'issues'>
/** `firstSeenAt` is when the issue first appeared in any audit of its project, or null if that is unknown. */
export type DatedIssue = Issue & { firstSeenAt: string | null; url: string | null }
export type Finding = Read<'findings'>
export type Comment = Read<'comments'>
export type TestCase = Read<'test-cases'>
export type Certificate = Read<'certificates'>
export type RuleException = Read<'exceptions'>
export type Team = Read<'teams'>
export type Organization = Read<'organizations'>
export type Member = Read<'team-members'> | Read<'organization-members'>
export type Subscription = Read<'subscriptions'>
export type Notification = Read<'notifications'> & { issueId: string | null }

export type Status = StatusJson
export type GateResult = ProjectJson
export type IssueChanges = Changes<Issue> & { exceptions?: RuleException[] }
export type FirewallChanges = AppliedData
export type IpRuleChanges = RuleChanges & { notices?: string[] }

export interface GateResults {
  /** The worst of the projects' verdicts. */
  verdict: GateResult['verdict']
  projects: GateResult[]
  /** With `allProjects`, the projects that were not judged because they are paused or waiting for set-up. */
  leftOut: Project[]
}

export interface ClientOptions {
  apiUrl?: string | undefined
  /** An access token. It cannot be renewed. */
  token?: string | undefined
  /** Use this profile's stored sign-in, whatever credentials the environment holds. */
  profile?: string | undefined
  /** The folder that holds sign-ins, settings and the journal. The default is the folder that the commands use. */
  configDir?: string | undefined
  /** The folder where the search for `.astra.yml` starts, and that relative paths are resolved against. */
  cwd?: string | undefined
  /** A file to read in place of `.astra.yml`. */
  config?: string | undefined
  /** Ignore `.astra.yml`. */
  noConfig?: boolean | undefined
  /** Refuse every write. Plans can still be made. */
  readOnly?: boolean | undefined
  /** How long one request may take, such as `30s`. */
  timeout?: string | undefined
  /** Stops every call of this client. */
  signal?: AbortSignal | undefined
  /** Called with each warning about a result that is still returned. The default is `process.emitWarning`. */
  onWarning?: ((text: string) => void) | undefined
}

/** `since` is a duration, and defaults to `7d`. Without `site`, the list covers every site. */
export interface AttackFilter {
  site?: string
  ip?: string
  since?: string
}

export interface IssueFilter {
  /** The default is every status except drafts and false positives. */
  status?: readonly (IssueStatus | 'open' | 'all')[]
  severity?: readonly Severity[]
  /** Part of the title, in any letter case. */
  search?: string
  /** `me`, `none`, an id, a full name or an email address. */
  assignee?: string
  /** An issue must have all of these labels. */
  labels?: readonly string[]
  /** The least time since the issue first appeared, such as `30d`. */
  olderThan?: string
}

export interface IssueChoice {
  /** Ids, titles or dashboard URLs. */
  issues: string | readonly string[]
  /** Where to look for a title. An issue from elsewhere is refused. */
  project?: string
  audit?: string
}

export interface ResolveOptions extends IssueChoice {
  as: 'ready' | 'help' | 'accept-risk' | 'false-positive' | 'solved' | 'reopen' | 'reject-fix'
  /** Required for `accept-risk` and `false-positive`. */
  comment?: string
  /** With `false-positive`, also leave the issue's scan rule out of later scans. */
  addException?: boolean
}

/**
 * Reads records, which are named as in the commands. A list that turns out to be incomplete throws after its last row.
 */
export interface Api {
  sites: { list(): AsyncIterable<Site>; view(site: string): Promise<Site> }
  ipRules: { list(filter: { site: string; type?: RuleType }): AsyncIterable<IpRule>; view(id: string): Promise<IpRule> }
  boosters: { list(filter: { site: string }): AsyncIterable<Booster> }
  threats: { list(filter?: AttackFilter): AsyncIterable<Threat>; view(id: string): Promise<Threat> }
  logins: { list(filter?: AttackFilter): AsyncIterable<Login> }
  malwareScans: { list(filter: { site: string }): AsyncIterable<MalwareScan> }
  malwareFindings: { list(filter: { scan: string }): AsyncIterable<MalwareFinding> }

  projects: { list(): AsyncIterable<Project>; view(project: string): Promise<Project> }
  audits: { list(filter: { project: string }): AsyncIterable<Audit>; view(audit: string): Promise<Audit> }
  issues: {
    /** With `project`, lists the issues of every audit that the gate judges. */
    list(
      filter: IssueFilter & ({ project: string } | { audit: string } | { allProjects: true }),
    ): AsyncIterable<DatedIssue>
    view(issue: string): Promise<DatedIssue>
  }
  findings: { list(filter: { issue: string }): AsyncIterable<Finding> }
  comments: { list(filter: { issue: string }): AsyncIterable<Comment> }
  testCases: { list(filter: { audit: string }): AsyncIterable<TestCase> }
  certificates: { list(filter: { project: string }): AsyncIterable<Certificate> }
  exceptions: { list(filter: { project: string }): AsyncIterable<RuleException> }

  teams: { list(): AsyncIterable<Team> }
  orgs: { list(): AsyncIterable<Organization> }
  members: { list(filter: { team: string } | { org: string }): AsyncIterable<Member> }
  subscriptions: { list(): AsyncIterable<Subscription> }
  notifications: { list(): AsyncIterable<Notification> }
}

/**
 * Also takes the keys under `gate` in `.astra.yml`. An option replaces the file's whole value for that key. Durations
 * are text, such as `14d`.
 */
export interface GateOptions extends WrittenOptions {
  /** Fetch this branch, and read the policy there. In a pull-request job, the default is the target branch. */
  policyBranch?: string
  /** Read the policy at this git ref. */
  configFrom?: string
  /** Keep the issues' descriptions and proofs of concept in the result. */
  withEvidence?: boolean
  /** Each waiver names its issue with exactly one of `id`, `slug`, `alertReference` and `issue`. */
  waivers?: readonly {
    id?: string
    slug?: string
    alertReference?: string
    issue?: string
    /** `*` means every project. A waiver without a project applies only when a single project is judged. */
    project?: string
    reason: string
    until: string
    severity?: Severity
  }[]
}

/** Without a site or a project, the report covers the whole account. The default period is the last 30 days. */
export interface ReportFigureOptions {
  /** A month such as `2026-12`, or `last`. */
  month?: string
  /** The first day, or a duration such as `90d`. */
  since?: string
  /** The last day. */
  until?: string
  /** Site ids, domains, globs, `@groups` or `!exclusions`. */
  site?: string | readonly string[]
  allSites?: boolean
  project?: string | readonly string[]
  allProjects?: boolean
  /** The time allowed for a fix, such as `{ critical: '7d' }`. The default is the gate's `grace`. */
  sla?: Partial<Record<Severity, string>>
}

export interface SiteOptions {
  /** Site ids, domains or names. The default is the site that the commands would use. */
  site?: string | readonly string[]
  allSites?: boolean
  /** Do not push the change to the sites' plugins. */
  noSync?: boolean
}

export interface ImportOptions extends SiteOptions {
  /** Files and https URLs that hold lists. */
  sources?: readonly string[]
  /** Addresses and networks to include, with or without `sources`. */
  addresses?: readonly string[]
  /** The default is `block`. */
  type?: RuleType
  note?: string
  /** How long the rules last, such as `7d`. An import also accepts a date. */
  expires?: string
  skipInvalid?: boolean
  /** Networks to include even though a safeguard would hold them back. */
  allowHeld?: readonly string[]
}

export interface SyncOptions extends ImportOptions {
  /** The tag that marks the rules of this sync. The sync changes no other rule. */
  tag: string
  allowMassRemoval?: boolean
}

export interface RemovalOptions extends SiteOptions {
  addresses: readonly string[]
  type?: RuleType
}

export interface FirewallOptions {
  /** The path of a firewall file. */
  file: string
  /** Site ids, domains, globs, `@groups` or `!exclusions`. The default is every site that the file matches. */
  site?: string | readonly string[]
  /** Remove the rules and boosters that the file lacks. */
  prune?: boolean
  /** Fetch feeds from these hosts only. */
  feedHosts?: readonly string[]
  allowHeld?: readonly string[]
  allowMassRemoval?: boolean
  /** Refuse the plan unless it has this checksum. */
  checksum?: string
  noSync?: boolean
}

/** A change that has been planned but not yet applied. */
export interface Plan<Changes> {
  /** The same data that `--dry-run --json` prints. */
  preview: Changes
  warnings: string[]
  /**
   * Applies the change without asking, even if it locks out a user, so check `preview.impact` of a firewall change first.
   * Returns the data that `--json` prints. A plan can be applied only once.
   */
  apply(): Promise<Changes>
}

export interface Client {
  api: Api
  /** Runs the gate. A failed gate is returned as a result and is not thrown. Only the verdict `pass` is a pass. */
  gate(options?: GateOptions & { project?: string }): Promise<GateResult>
  gate(options: GateOptions & ({ project: readonly string[] } | { allProjects: true })): Promise<GateResults>
  /** Lists what needs attention. If `doubts` is not empty, some items may be missing. */
  status(): Promise<Status>
  /** Returns the figures of a report. If `doubts` is not empty, some figures are null or incomplete. */
  report(options?: ReportFigureOptions): Promise<ReportFigures>
  ipRules: {
    planImport(options: ImportOptions): Promise<Plan<IpRuleChanges>>
    planSync(options: SyncOptions): Promise<Plan<IpRuleChanges>>
    planRemoval(options: RemovalOptions): Promise<Plan<IpRuleChanges>>
  }
  firewall: { plan(options: FirewallOptions): Promise<Plan<FirewallChanges>> }
  issues: {
    planResolve(options: ResolveOptions): Promise<Plan<IssueChanges>>
    planComment(options: IssueChoice & { comment: string }): Promise<Plan<IssueChanges>>
    /** `to` is `me`, an id, a full name or an email address. Null removes the assignee. */
    planAssign(options: IssueChoice & { to: string | null }): Promise<Plan<IssueChanges>>
  }
  /** Stops the calls that are under way, and closes the connections. */
  close(): Promise<void>
}
