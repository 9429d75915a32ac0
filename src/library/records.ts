// Implements `client.api`, which only reads. Writes go through a plan, which applies the guards, the journal and the
// push. Each list looks up its parent record first, or a mistyped site would look like a site that has no threats.
import * as z from 'zod'
import { collectAll, createListing, type Listing } from '../api/listing'
import { RULE_TYPES, SEVERITIES } from '../api/vocabulary'
import { invalid, type AstraError } from '../base/errors'
import { parseDuration } from '../base/time'
import { listSubscriptions } from '../core/account/billing'
import { findOrganization, findTeam, groupOf, listGroupMembers, listMyTeams } from '../core/account/teams'
import type { Context } from '../core/context'
import { listLogins, listThreats, type AttackListFilter } from '../core/firewall/attacks'
import { loadBoosters } from '../core/firewall/boosters'
import { parseNetwork } from '../core/firewall/ip/network'
import { listMalwareFindings, listMalwareScans } from '../core/firewall/malware'
import { listNotifications } from '../core/inbox/notifications'
import { findAudit, findIssue, findProject, findSite } from '../core/lookup'
import { listCertificates } from '../core/pentest/certificates'
import { queryIssues } from '../core/pentest/issue-query'
import { listAuditIssues, listProjectIssues } from '../core/pentest/issue-search'
import { STATUS_FILTERS } from '../core/pentest/issues'
import { listAudits } from '../core/pentest/scans'
import { withFirstSeen, type DatedIssue } from '../core/pentest/standing/first-seen'
import type { Calls } from './calls'
import { parseOptions, parseId, flag, oneOf, someOf, text, texts } from './options'
import type { Api } from './types'

const maybe = z.optional(text)
const none = z.strictObject({})
const ofSite = z.strictObject({ site: text })
const ofProject = z.strictObject({ project: text })
const ofAudit = z.strictObject({ audit: text })
const ofIssue = z.strictObject({ issue: text })
const ofScan = z.strictObject({ scan: text })
const ofGroup = z.strictObject({ team: maybe, org: maybe })
const ruleFilter = z.strictObject({ site: text, type: z.optional(oneOf(RULE_TYPES)) })
const attackFilter = z.strictObject({ site: maybe, ip: maybe, since: maybe })
const issueFilter = z.strictObject({
  project: maybe,
  audit: maybe,
  status: z.optional(someOf(STATUS_FILTERS)),
  severity: z.optional(someOf(SEVERITIES)),
  allProjects: flag,
  search: maybe,
  assignee: maybe,
  labels: z.optional(texts),
  olderThan: maybe,
})

function createEitherOrError(first: string, second: string): AstraError {
  return invalid(`This list needs either ${first} or ${second}.`, 'Give one of them, and not both.')
}

async function parseAttackFilter(
  ctx: Context,
  { site, ip, since = '7d' }: z.infer<typeof attackFilter>,
): Promise<AttackListFilter> {
  return {
    ip: ip === undefined ? undefined : parseNetwork(ip, 'ip'),
    sinceMs: parseDuration(since, 'since'),
    site: site && (await findSite(ctx, site)).id,
  }
}

export function createApi(calls: Calls): Api {
  const list =
    <Filter, T extends object>(
      noun: string,
      schema: z.ZodType<Filter>,
      read: (ctx: Context, filter: Filter) => Listing<T> | Promise<Listing<T>>,
    ) =>
    (filter: unknown = {}): AsyncIterable<T> =>
      calls.streamRows(noun, async function* (ctx) {
        yield* await read(ctx, parseOptions(schema, filter))
      })
  const view =
    <T extends object>(find: (ctx: Context, id: string) => Promise<T>) =>
    (id: unknown): Promise<T> =>
      calls.answer(async (ctx) => {
        const record = await find(ctx, parseId(id))
        await ctx.api.notifyOfBlankFields([record])
        return record
      })

  async function issues(ctx: Context, given: z.infer<typeof issueFilter>): Promise<Listing<DatedIssue>> {
    const { project, audit, allProjects, olderThan, ...rest } = given
    const query = { ...rest, age: olderThan === undefined ? undefined : parseDuration(olderThan, 'olderThan') }
    if ([project, audit, allProjects].filter(Boolean).length !== 1)
      throw invalid('This list needs either project or audit, or allProjects.', 'Give exactly one of them.')
    if (audit) {
      const found = await findAudit(ctx, { audit })
      return queryIssues(ctx, (filter) => listAuditIssues(ctx, found, filter), query)
    }
    const projects = project ? [await findProject(ctx, project)] : await collectAll(ctx.api.projects.list(), 'projects')
    const { formatAdvice } = calls
    return queryIssues(ctx, (filter) => listProjectIssues(ctx, projects, filter, { formatAdvice }), query)
  }

  return {
    sites: { list: list('sites', none, ({ api }) => api.sites.list({ shows: ['options'] })), view: view(findSite) },
    ipRules: {
      list: list('IP rules', ruleFilter, async (ctx, { site, type }) =>
        ctx.api.ipRules.list({ site: (await findSite(ctx, site)).id, type }),
      ),
      view: view(({ api }, id) => api.ipRules.view(id)),
    },
    boosters: {
      list: list('boosters', ofSite, async (ctx, { site }) =>
        createListing(loadBoosters(ctx, await findSite(ctx, site))),
      ),
    },
    threats: {
      list: list('threats', attackFilter, async (ctx, filter) =>
        listThreats(ctx, await parseAttackFilter(ctx, filter)),
      ),
      view: view(({ api }, id) => api.threats.view(id)),
    },
    logins: {
      list: list('logins', attackFilter, async (ctx, filter) => listLogins(ctx, await parseAttackFilter(ctx, filter))),
    },
    malwareScans: {
      list: list('malware scans', ofSite, async (ctx, { site }) =>
        createListing(listMalwareScans(ctx, await findSite(ctx, site))),
      ),
    },
    malwareFindings: {
      list: list('malware findings', ofScan, async (ctx, { scan }) =>
        createListing(listMalwareFindings(ctx, await ctx.api.malware.scan(scan))),
      ),
    },

    projects: {
      list: list('projects', none, ({ api }) => api.projects.list({}, { shows: ['currentAudit'] })),
      view: view(findProject),
    },
    audits: {
      list: list('audits', ofProject, async (ctx, { project }) =>
        listAudits(ctx, { project: (await findProject(ctx, project)).id }),
      ),
      view: view((ctx, audit) => findAudit(ctx, { audit })),
    },
    issues: {
      list: list('issues', issueFilter, issues),
      view: view(async (ctx, id) => withFirstSeen(ctx, await findIssue(ctx, id))),
    },
    findings: {
      list: list('findings', ofIssue, async (ctx, { issue }) =>
        ctx.api.findings.list((await findIssue(ctx, issue)).id),
      ),
    },
    comments: {
      list: list('comments', ofIssue, async (ctx, { issue }) =>
        ctx.api.comments.list((await findIssue(ctx, issue)).id),
      ),
    },
    testCases: {
      list: list('test cases', ofAudit, async (ctx, scope) =>
        ctx.api.checks.listTestCases((await findAudit(ctx, scope)).id),
      ),
    },
    certificates: {
      list: list('certificates', ofProject, async (ctx, { project }) =>
        listCertificates(ctx, (await findProject(ctx, project)).id),
      ),
    },
    exceptions: {
      list: list('exceptions', ofProject, async (ctx, { project }) =>
        ctx.api.exceptions.list((await findProject(ctx, project)).id),
      ),
    },

    teams: { list: list('teams', none, (ctx) => createListing(listMyTeams(ctx))) },
    orgs: { list: list('organizations', none, ({ api }) => api.organizations.list()) },
    members: {
      list: list('members', ofGroup, async (ctx, { team, org }) => {
        if (team && !org) return listGroupMembers(ctx, groupOf('team', await findTeam(ctx, team)))
        if (org && !team) return listGroupMembers(ctx, groupOf('organization', await findOrganization(ctx, org)))
        throw createEitherOrError('team', 'org')
      }),
    },
    subscriptions: { list: list('subscriptions', none, (ctx) => listSubscriptions(ctx)) },
    notifications: { list: list('notifications', none, (ctx) => listNotifications(ctx, {})) },
  }
}
