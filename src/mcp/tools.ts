// The tools that an assistant can call. Each answer puts its verdict and its doubts before any long list.
import { dirname } from 'node:path'
import * as z from 'zod'
import { isChange, type ActionPlan } from '../actions/action'
import { applyFile } from '../actions/firewall/file'
import { addRules, removeRules } from '../actions/firewall/ip-rules'
import { planAction } from '../actions/runner'
import { collect, collectAll, createIncompleteListError } from '../api/listing'
import { RULE_TYPES, SEVERITIES } from '../api/vocabulary'
import { advice, astra, type NextStep, type FormatAdvice } from '../base/advice'
import { listMessages } from '../base/diagnostic'
import { invalid } from '../base/errors'
import { parseDuration } from '../base/time'
import type { ProjectFile } from '../core/config/project-file'
import type { Context } from '../core/context'
import { explainReference, decodePayload, listThreats } from '../core/firewall/attacks'
import { readFirewallFile } from '../core/firewall/file/read'
import { checkAddress, toAddressCheckJson } from '../core/firewall/ip/check'
import { isWebAddress } from '../core/firewall/ip/download'
import { parseOneEntry } from '../core/firewall/ip/entry'
import { parseNetwork } from '../core/firewall/ip/network'
import { parseExpiry } from '../core/firewall/ip/rules'
import { findIssue, findSite, findSites } from '../core/lookup'
import { runGate } from '../core/pentest/gate/gate'
import { parseGrace } from '../core/pentest/gate/policy'
import { toProjectJson, buildNoVerdictResult, type ProjectGateResult } from '../core/pentest/gate/result'
import { withFirstSeen } from '../core/pentest/standing/first-seen'
import { findReportScope, readReport } from '../core/report'
import { parsePeriod } from '../core/report/period'
import { readStatus } from '../core/status'
import { buildStatusJson } from '../present/status/report'
import { issueListInput, listIssuesBriefly } from './issue-list'
import { NAME_A_ROOT, resolveInWorkspace, type Workspace } from './workspace'

export interface Tool<Input = unknown> {
  name: string
  description: string
  input: z.ZodObject & z.ZodType<Input>
  answer(ctx: Context, input: Input, formatAdvice: FormatAdvice, workspace: Workspace): Promise<object>
}

const tool = <Input>(declared: Tool<Input>): Tool => declared

const name = z.string().trim().min(1).max(500)
const site = name.describe('Id, domain or name of a site')
const project = name.describe('Id or name of a project')
const since = name.default('7d').describe('How far back to look, such as 24h or 30d')
const addresses = z.array(name).min(1).max(100).describe('IP addresses or networks')

const status = tool({
  name: 'what_needs_attention',
  description:
    'What needs a person across all sites and pentest projects, worst first, and then every project and site with its id. If doubts is not empty, items may be missing. Nothing is known about the areas in leftOut.',
  input: z.strictObject({}),
  async answer(ctx, _, formatAdvice) {
    const { doubts, leftOut, ...rest } = buildStatusJson(await readStatus(ctx), formatAdvice)
    return { doubts, leftOut, ...rest }
  },
})

type Ruling = Pick<ProjectGateResult, 'verdict' | 'reason' | 'policyFiles'>

/** Names the policy in the verdict. The default policy cannot pass a project whose own policy may be stricter. */
function statePolicy(
  { verdict, reason, policyFiles }: Ruling,
  workspace: Workspace,
  formatAdvice: FormatAdvice,
): Ruling {
  if (policyFiles.length > 0) return { verdict, reason: `${reason} Policy: ${policyFiles.join(', ')}`, policyFiles }
  if (workspace.config === false || workspace.isProject) {
    const why = workspace.config === false ? 'the server ignores .astra.yml' : `${workspace.cwd} has no .astra.yml`
    return { verdict, reason: `${reason} The default policy was used, because ${why}.`, policyFiles }
  }
  return {
    verdict: verdict === 'pass' ? 'inconclusive' : verdict,
    reason: formatAdvice(
      advice`The repository's policy was not read, because its folder is not known. ${NAME_A_ROOT} Under the default policy: ${reason}`,
    ),
    policyFiles,
  }
}

const gate = tool({
  name: 'explain_gate',
  description:
    'Whether the release gate passes for a project under the policy in .astra.yml, and why each open issue blocks or not. "inconclusive" is not a pass. This tool does not start or wait for a scan.',
  input: z.strictObject({
    project: project.optional(),
    failOn: z.enum(SEVERITIES).optional().describe("The lowest severity that blocks, in place of the policy's"),
  }),
  async answer(ctx, { project, failOn }, formatAdvice, workspace) {
    // When the project's folder is unknown, the gate must not search for a policy file.
    const config = workspace.config ?? (workspace.root === undefined ? false : undefined)
    const onPolicy = async ({ gate }: ProjectFile): Promise<void> => {
      if (gate?.baselineFile) await resolveInWorkspace({ ...workspace, root: workspace.policyRoot }, gate.baselineFile)
    }
    const request = { projects: project ? [project] : [], failOn, config }
    const run = await runGate(ctx, request, { formatAdvice, onPolicy, dryRun: true, skipWait: true })
    const [result = buildNoVerdictResult(run.reason)] = run.results
    const { verdict, reason, policyFiles, doubts, notes, counts, waivers } = toProjectJson(result)
    return {
      ...statePolicy({ verdict, reason, policyFiles }, workspace, formatAdvice),
      ...{ doubts, notes, counts, waivers },
      rules: result.rules,
      project: result.project && { id: result.project.id, name: result.project.name },
      open: result.rulings.map(({ issue: { id, title, severity, status }, standing, why, url }) => ({
        ...{ id, title, severity, status },
        ...{ standing, why, url },
      })),
      accepted: result.accepted.map(({ issue }) => issue.id),
      superseded: result.superseded.map(({ issue }) => issue.id),
    }
  },
})

const issues = tool({
  name: 'list_issues',
  description:
    'Lists or searches the pentest issues that the gate judges, most urgent first. By default the open issues of every project. A project under untested is not clean just because it has no issues.',
  input: issueListInput,
  answer: listIssuesBriefly,
})

const issue = tool({
  name: 'show_issue',
  description:
    'A pentest issue with its evidence: the proof of concept with its markup as it was written, the suggested fix, the findings and the comments.',
  input: z.strictObject({ issue: name.describe("The issue's id or dashboard URL"), project: project.optional() }),
  async answer(ctx, input) {
    const found = await findIssue(ctx, input.issue, { project: input.project })
    const [dated, findings, comments] = await Promise.all([
      withFirstSeen(ctx, found),
      collectAll(ctx.api.findings.list(found.id), 'findings'),
      collectAll(ctx.api.comments.list(found.id), 'comments'),
      ctx.api.notifyOfBlankFields([found]),
    ])
    return { ...dated, findings, comments }
  },
})

async function refuseBlockReference(ctx: Context, typed: string): Promise<void> {
  const explained = await explainReference(ctx, typed)
  if (explained) throw invalid(explained.message, explained.hint)
}

const address = tool({
  name: 'explain_address',
  description:
    'Why an IP address is blocked or let in: the rules and boosters that apply to it on each site, and its recent threats and logins. If problems is not empty, part of the answer could not be read.',
  input: z.strictObject({ address: name.describe('An IP address'), site: site.optional(), since }),
  async answer(ctx, input) {
    await refuseBlockReference(ctx, input.address)
    const network = parseOneEntry(input.address)
    const sinceMs = parseDuration(input.since, 'since')
    const sites = await findSites(ctx, input.site ? [input.site] : 'all')
    const { problems, ...rest } = toAddressCheckJson(
      await checkAddress(ctx, sites, network, sinceMs),
      (message) => message,
    )
    return { problems, ...rest }
  },
})

const threats = tool({
  name: 'recent_threats',
  description:
    'The attacks that the firewall saw, newest first, with their payloads decoded. By default on every site.',
  input: z.strictObject({
    site: site.optional(),
    ip: name.optional().describe('Only from this address or network'),
    since,
    limit: z.int().min(1).max(1000).default(30),
  }),
  async answer(ctx, input) {
    const listing = listThreats(ctx, {
      ip: input.ip === undefined ? undefined : parseNetwork(input.ip, 'ip'),
      sinceMs: parseDuration(input.since, 'since'),
      site: input.site && (await findSite(ctx, input.site)).id,
    })
    const { rows, total, more, problem } = await collect(listing, input.limit)
    if (problem) throw createIncompleteListError('threats', problem)
    await ctx.api.notifyOfBlankFields(rows)
    return { total, hasMoreThanLimit: more, threats: rows.map((row) => ({ ...row, payload: decodePayload(row) })) }
  },
})

const report = tool({
  name: 'report_figures',
  description:
    'Figures for a period, by default the last 30 days: new, fixed, open and overdue issues of projects, and attacks, logins and malware of sites. Open issues are as of now. With no sites or projects named, it covers the whole account. A null figure is unknown, and doubts says why.',
  input: z.strictObject({
    month: name.optional().describe('A month such as 2026-12, or "last"'),
    since: name.optional().describe('The first day, or a duration such as 90d'),
    until: name.optional().describe('The last day'),
    sites: z.array(name).max(100).default([]).describe('Ids, domains, globs or @groups of sites'),
    projects: z.array(project).max(100).default([]),
    sla: z.array(name).optional().describe("Time allowed for a fix, such as critical=7d, in place of the gate's grace"),
  }),
  async answer(ctx, input) {
    const period = parsePeriod(input, ctx.now())
    const sla = input.sla && parseGrace(input.sla, 'sla')
    return readReport(ctx, await findReportScope(ctx, input.sites, input.projects), { period, sla })
  },
})

/** Describes a plan and the command that a person can run to apply it. A plan that would be refused has no command. */
function describeProposal<Data>(plan: ActionPlan<Data>, command: NextStep, formatAdvice: FormatAdvice): object {
  const { data, error, diagnostics } = isChange(plan) ? plan.preview : plan
  return {
    changed: false,
    commandForAPerson: isChange(plan) && !error ? formatAdvice(command) : null,
    problems: error ? [error.message, ...error.hint] : [],
    notes: [...listMessages(plan.diagnostics, 'inconclusive', 'warning'), ...listMessages(diagnostics, 'info')],
    plan: data,
  }
}

const addition = tool({
  name: 'plan_ip_rules',
  description:
    'What blocking or trusting addresses on a site would change. It changes nothing, and gives the command for a person to run.',
  input: z.strictObject({
    addresses,
    site,
    type: z.enum(RULE_TYPES).default('block'),
    expires: name.optional().describe('A duration such as 7d, or a day such as 2030-01-31'),
  }),
  async answer(ctx, { type, expires, ...input }, formatAdvice) {
    const networks = input.addresses.map((typed) => parseOneEntry(typed))
    const expiresAt = expires === undefined ? undefined : parseExpiry(expires, ctx.now())
    const found = await findSite(ctx, input.site)
    const plan = await planAction(ctx, addRules, { sites: [found], networks, type, expiresAt })
    const texts = networks.map(({ text }) => text)
    return describeProposal(plan, astra('ip-rules add', ...texts, { site: found.id, type, expires }), formatAdvice)
  },
})

const removal = tool({
  name: 'plan_ip_rule_removal',
  description:
    "What removing addresses' rules from a site would change. It changes nothing, and gives the command for a person to run.",
  input: z.strictObject({ addresses, site }),
  async answer(ctx, input, formatAdvice) {
    const typed = input.addresses.map((one) => parseOneEntry(one).text)
    const found = await findSite(ctx, input.site)
    const plan = await planAction(ctx, removeRules, { sites: [found], typed })
    return describeProposal(plan, astra('ip-rules remove', ...typed, { site: found.id }), formatAdvice)
  },
})

const firewallFile = tool({
  name: 'plan_firewall_file',
  description:
    'What applying a firewall file would change on the sites. It changes nothing, and gives the command for a person to run. It fetches no feed, so a file with one on the web is refused.',
  input: z.strictObject({
    file: name.describe('A path in the working folder'),
    site: site.optional(),
    prune: z.boolean().default(false).describe('Also remove the rules and boosters that the file lacks'),
  }),
  async answer(ctx, { site, prune, ...input }, formatAdvice, workspace) {
    const path = await resolveInWorkspace(workspace, input.file)
    // The file's local feeds may be anywhere in its folder, so the whole folder must be inside the workspace.
    await resolveInWorkspace(workspace, dirname(path))
    const file = await readFirewallFile(input.file, ctx.cwd)
    const options = { site, prune: prune || undefined }
    const feeds = file.entries.flatMap((entry) => Object.values(entry.feeds ?? {}))
    if (feeds.some(({ sources }) => sources.some(isWebAddress)))
      throw invalid(
        `${input.file} has a feed on the web. None is fetched here, and a plan without it would be wrong.`,
        advice`A person can run: ${astra('firewall plan', path, options)}`,
      )
    const plan = await planAction(ctx, applyFile, { file, sites: site ? [site] : [], prune, feedHosts: [] })
    const { checksum } = (isChange(plan) ? plan.preview : plan).data
    return describeProposal(plan, astra('firewall apply', path, { ...options, checksum }), formatAdvice)
  },
})

export const TOOLS: Tool[] = [status, gate, issues, issue, address, threats, report, addition, removal, firewallFile]
