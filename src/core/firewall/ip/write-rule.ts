// One write to one rule, confirmed. It is sent again only once a read has shown that it did not arrive.
import type { IpRule, IpRuleFields } from '../../../api/firewall/ip-rules'
import type { Site } from '../../../api/firewall/sites'
import { collectAll } from '../../../api/listing'
import { wait } from '../../../base/async'
import { AstraError, orMissing } from '../../../base/errors'
import { writeAndConfirm } from '../../confirm-write'
import type { Context } from '../../context'
import { siteName } from '../../names'
import { isExpired, rulesAt, shows, stateOf } from './rules'

const ATTEMPTS = 3
const SETTLE_MS = 50

async function writeUntilConfirmed<T>(ctx: Context, steps: Parameters<typeof writeAndConfirm<T>>[0]): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    let wasRead = false
    const read = async (): Promise<T> => {
      // A server that has failed to answer may still be at work on the write.
      await wait(SETTLE_MS * 2 ** attempt, ctx.signal)
      const record = await steps.read()
      wasRead = true
      return record
    }
    try {
      return await writeAndConfirm({ ...steps, read })
    } catch (error) {
      if (!(wasRead && error instanceof AstraError && error.mayHaveArrived) || attempt >= ATTEMPTS) throw error
    }
  }
}

/** The new rule, which the server may show with another note or expiry, or with no site. `known` are the ids from before. */
export async function createRule(
  ctx: Context,
  site: Site,
  fields: IpRuleFields,
  known: ReadonlySet<string>,
): Promise<IpRule | undefined> {
  const { type, ipAddress } = fields
  let made: string | undefined
  const isIt = (rule: IpRule | undefined): boolean =>
    rule !== undefined &&
    (rule.id === made
      ? (rule.site?.id ?? site.id) === site.id && shows(rule, { type, ipAddress })
      : rule.site?.id === site.id && shows(rule, fields) && !isExpired(rule, ctx.now()))
  const copies = async (): Promise<IpRule[]> => (await rulesAt(ctx, site, fields)).filter(isIt)
  let sent = 0
  const rule = await writeUntilConfirmed<IpRule | undefined>(ctx, {
    async write() {
      sent++
      const reply = await ctx.api.ipRules.create(site, fields)
      if (!known.has(reply.id)) made = reply.id
      return reply
    },
    read: async () => (await copies())[0],
    shows: isIt,
    describe: () => `${siteName(site)} has no such rule for ${fields.ipAddress}`,
  })
  if (sent === 1 || !rule) return rule
  // A write that timed out can land after we looked for it, and so stand beside its repeat.
  try {
    for (const copy of await copies())
      if (copy.id !== rule.id && shows(copy, stateOf(rule))) await removeRule(ctx, copy)
  } catch (error) {
    if (!(error instanceof AstraError)) throw error
  }
  return rule
}

export function updateRule(ctx: Context, rule: IpRule, fields: Partial<IpRuleFields>): Promise<IpRule> {
  const { ipRules } = ctx.api
  return writeUntilConfirmed(ctx, {
    write: () => ipRules.update(rule.id, fields),
    read: () => ipRules.view(rule.id),
    shows: (read) => shows(read, fields),
    wanted: fields,
    describe: () => `rule ${rule.id} does not show it`,
  })
}

export async function removeRule(ctx: Context, { id, site, ipAddress }: IpRule): Promise<void> {
  const { ipRules } = ctx.api
  const filter = { site: site?.id, ipAddress: ipAddress ?? undefined }
  await writeUntilConfirmed<IpRule | null>(ctx, {
    // A 404 may mean that someone else was first, or that the path is wrong. Only the list can tell.
    write: () => orMissing(ipRules.delete(id).then(() => null)),
    read: async () => (await collectAll(ipRules.list(filter), 'IP rules')).find((rule) => rule.id === id) ?? null,
    shows: (left) => left === null,
    describe: () => `rule ${id} is still there`,
  })
}
