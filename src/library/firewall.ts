import * as z from 'zod'
import { applyFile } from '../actions/firewall/file'
import { readFirewallFile } from '../core/firewall/file/read'
import type { Calls } from './calls'
import { checked, flag, oneOrMore, text, texts } from './options'
import type { Client } from './types'

const optionsSchema = z.strictObject({
  file: text,
  site: oneOrMore.optional(),
  prune: flag,
  feedHosts: texts.optional(),
  allowHeld: texts.optional(),
  allowMassRemoval: flag,
  checksum: text.optional(),
  noSync: flag,
})

export function firewallOf(calls: Calls): Client['firewall'] {
  return {
    plan: (options) =>
      calls.plan(applyFile, async (ctx) => {
        const { file, site = [], ...given } = checked(optionsSchema, options)
        return { input: { ...given, file: await readFirewallFile(file, ctx.cwd), sites: [site].flat() } }
      }),
  }
}
