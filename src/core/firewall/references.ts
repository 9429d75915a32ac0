// The references on a block page that have no threat record behind them.
import { advice, astra, type Message } from '../../base/advice'
import { mapInParallel } from '../../base/async'
import type { Context } from '../context'
import { findSites } from '../lookup'
import { siteName } from '../names'
import { describeRule } from './booster-logic'
import { boosterName, boostersOf } from './boosters'

export interface Explanation {
  message: string
  hint: Message[]
}

const REFERENCE = /^GK-([BD])-(\S+)$/i

/** Whether it is that of a booster (`GK-B-<id>`), or of an IP rule or an automatic ban (`GK-D-<hash>`). */
export function hasNoThreat(reference: string): boolean {
  return REFERENCE.test(reference.trim())
}

/** Undefined for any other text, such as the reference of an attack. A booster is looked for on every site. */
export async function explainReference(ctx: Context, typed: string): Promise<Explanation | undefined> {
  const [reference, kind, id] = REFERENCE.exec(typed.trim()) ?? []
  if (!kind || !id) return undefined
  if (kind.toUpperCase() === 'D') {
    return {
      message: `${reference} is a block by an IP rule or an automatic ban. It has no threat record, and does not tell the address.`,
      hint: [advice`Ask the visitor for their IP address, then run: ${astra('ip-rules check', 'ADDRESS')}`],
    }
  }
  const sites = await findSites(ctx, 'all')
  const boosters = await mapInParallel(sites, (site) => boostersOf(ctx, site), 4)
  const booster = boosters.flat().find((one) => one.id.toLowerCase() === id.toLowerCase())
  if (!booster) {
    return {
      message: `${reference} is a block by booster ${id}, which no site of this account has now. It has no threat record.`,
      hint: [advice`If it was deleted, the plugin can keep it for a day. To end that: ${astra('sites sync', 'SITE')}`],
    }
  }
  const site = sites.find((one) => one.id === booster.site?.id)
  const where = site ? ` of ${siteName(site)}` : ''
  const siteId = site?.id ?? 'SITE'
  const isOver = booster.skipped || booster.status === false
  return {
    message: `${reference} is a block by the booster "${boosterName(booster)}"${where}. It has no threat record.`,
    hint: [
      `Its condition: ${describeRule(booster.jsonLogicFormat.rule) || 'none'}.`,
      ...(isOver
        ? [advice`It no longer runs, but the plugin can keep it for a day. To end that: ${astra('sites sync', siteId)}`]
        : [
            advice`To let one visitor through: ${astra('ip-rules add', 'ADDRESS', { type: 'trust', site: siteId })}`,
            advice`To turn it off: ${astra('boosters disable', booster.id, { site: siteId })}`,
          ]),
    ],
  }
}
