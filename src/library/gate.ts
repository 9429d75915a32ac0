import * as z from 'zod'
import type { Spell } from '../base/advice'
import { invalid } from '../base/errors'
import { gateSchema } from '../core/config/project-schema'
import type { Context } from '../core/context'
import { runGate } from '../core/pentest/gate/gate'
import { gateJson } from '../core/pentest/gate/result'
import { checked, flag, oneOrMore } from './options'
import type { GateResult, GateResults } from './types'

const choiceSchema = z.looseObject({ project: oneOrMore.optional(), allProjects: flag })
const policySchema = gateSchema.omit({ report: true })

/** The file's schema reads every value from text. */
function asText(policy: object): unknown {
  return JSON.parse(JSON.stringify(policy, (_, value: unknown) => (typeof value === 'boolean' ? String(value) : value)))
}

export async function gate(ctx: Context, options: unknown, spell: Spell): Promise<GateResult | GateResults> {
  const { project, allProjects, ...policy } = checked(choiceSchema, options)
  if (allProjects && project) throw invalid('project cannot go with allProjects.', 'Leave one of them out.')
  const { waivers, ...flags } = checked(policySchema, asText(policy))
  const found = await ctx.projectFile()
  const file = waivers ? { ...found, gate: { ...found.gate, waivers } } : found
  const request = { ...flags, projects: allProjects ? ('all' as const) : [project ?? []].flat() }
  const run = await runGate({ ...ctx, projectFile: () => Promise.resolve(file) }, request, { spell })
  // The shape of the result must not hang on the length of an array.
  return gateJson({ ...run, isSeveral: run.isSeveral || Array.isArray(project) })
}
