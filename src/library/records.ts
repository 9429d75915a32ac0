// `client.api`. It only reads: a write goes through a plan, which has the guards, the journal and the push.
import * as z from 'zod'
import type { Listing } from '../api/listing'
import { ISSUE_STATUSES, RULE_TYPES, SEVERITIES } from '../api/vocabulary'
import { parseDuration } from '../base/time'
import type { Context } from '../core/context'
import { threatsOf } from '../core/firewall/attacks'
import { parseNetwork } from '../core/firewall/ip/network'
import type { Calls } from './calls'
import { checked, checkedId, oneOf, text } from './options'
import type { Api } from './types'

const someOf = <const T extends string>(choices: readonly T[]): z.ZodOptional<z.ZodType<T[]>> =>
  z.array(oneOf(choices), 'must be an array').min(1, 'is empty').optional()

export function recordsOf(calls: Calls): Api {
  const list =
    <Filter, T extends object>(
      noun: string,
      schema: z.ZodType<Filter>,
      read: (ctx: Context, filter: Filter) => Listing<T>,
    ) =>
    (filter: unknown = {}): AsyncIterable<T> =>
      calls.rows(noun, (ctx) => read(ctx, checked(schema, filter)))
  const view =
    <T extends object>(resource: (api: Context['api']) => { view(id: string): Promise<T> }) =>
    (id: unknown): Promise<T> =>
      calls.answer(async ({ api }) => {
        const record = await resource(api).view(checkedId(id))
        await api.mention([record])
        return record
      })
  const only = z.strictObject

  return {
    sites: { list: list('sites', only({}), ({ api }) => api.sites.list()), view: view((api) => api.sites) },
    ipRules: {
      list: list('IP rules', only({ site: text, type: oneOf(RULE_TYPES).optional() }), ({ api }, filter) =>
        api.ipRules.list(filter),
      ),
      view: view((api) => api.ipRules),
    },
    boosters: {
      list: list('boosters', only({ site: text }), ({ api }, { site }) => api.boosters.list(site)),
      view: view((api) => api.boosters),
    },
    threats: {
      list: list('threats', only({ site: text, ip: text, since: text }).partial(), (ctx, { site, ip, since }) =>
        threatsOf(ctx, {
          site,
          ip: ip === undefined ? undefined : parseNetwork(ip, 'ip'),
          sinceMs: since === undefined ? undefined : parseDuration(since, 'since'),
        }),
      ),
      view: view((api) => api.threats),
    },
    projects: { list: list('projects', only({}), ({ api }) => api.projects.list()), view: view((api) => api.projects) },
    audits: {
      list: list('audits', only({ project: text }), ({ api }, filter) => api.audits.list(filter)),
      view: view((api) => api.audits),
    },
    issues: {
      list: list(
        'issues',
        only({ audit: text, status: someOf(ISSUE_STATUSES), severity: someOf(SEVERITIES) }),
        ({ api }, filter) => api.issues.list(filter),
      ),
      view: view((api) => api.issues),
    },
    findings: { list: list('findings', only({ issue: text }), ({ api }, { issue }) => api.findings.list(issue)) },
    comments: { list: list('comments', only({ issue: text }), ({ api }, { issue }) => api.comments.list(issue)) },
  }
}
