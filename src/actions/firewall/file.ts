// The firewall file: its plan and its apply.
import type { Site } from '../../api/firewall/sites'
import { advice, astra, option, type FormatAdvice } from '../../base/advice'
import { asInfo, listMessages } from '../../base/diagnostic'
import { AstraError, invalid } from '../../base/errors'
import type { Context } from '../../core/context'
import { compare, planFile, checkAllSitesRead, type FilePlan } from '../../core/firewall/file/plan'
import type { FirewallFile } from '../../core/firewall/file/read'
import { planWave, selectWave } from '../../core/firewall/file/replay'
import { formatSavedPlan, type SavedPlan } from '../../core/firewall/file/saved-plan'
import { resolveFirewallFile, type PlanOptions } from '../../core/firewall/file/wanted'
import { abbreviateNames } from '../../core/firewall/fleet'
import { loadHoldCheck } from '../../core/firewall/ip/held'
import { formatRelativeDate } from '../../present/kit/format'
import { computePlanChecksum } from '../../core/firewall/file/steps'
import { mergeSiteWarnings, type PlanData } from '../../present/firewall/file-plan'
import { formatPlanReport } from '../../present/firewall/file-report'
import { action, type ActionPlan, type Report } from '../action'
import { planFileRun, buildPlanPreview, listPlanSites, type AppliedData, type FileRun } from './file-run'
import { addImpact, reviewImpact } from './impact'
import type { RunInput } from './run'

export interface FileInput extends PlanOptions, Pick<RunInput, 'listed'> {
  file: FirewallFile
}

/** Returns an error if the file names a site that does not exist. A user who chose the sites is only told of it. */
function checkAllMatched(
  { unmatched }: FilePlan,
  file: FirewallFile,
  { sites = [] }: PlanOptions,
): AstraError | undefined {
  if (sites.length > 0 || unmatched.length === 0) return undefined
  const terms = abbreviateNames(unmatched.map((term) => `"${term}"`))
  return new AstraError('not_found', `${file.name} has a match for ${terms}, which fits no site's domain.`, {
    hint: [
      advice`Check the spelling against: ${astra('sites list')}`,
      advice`If the site was deleted, take it out of the file, or pass ${option('site', '*')}`,
    ],
  })
}

/** Reports what an apply would do. It changes nothing. Its `error` is set when a site could not be read or found. */
export async function planReport(
  ctx: Context,
  input: FileInput,
): Promise<Report<PlanData> & { markdown: (formatAdvice: FormatAdvice) => string; savedPlan: () => string }> {
  const plan = await planFile(ctx, input.file, input)
  const notes = plan.massRemovals[0] ? [advice`To remove that many, an apply needs ${option('allowMassRemoval')}.`] : []
  const preview = buildPlanPreview(plan, input.listed)
  const review = await reviewImpact(ctx, plan)
  const impact = review ? [...(review.note ? [review.note] : []), ...listMessages(review.diagnostics, 'warning')] : []
  const markdown = (formatAdvice: FormatAdvice): string =>
    formatPlanReport(
      input.file.name,
      preview.data,
      listPlanSites(plan),
      formatAdvice,
      impact.map((message) => formatAdvice(message)),
    )
  const savedPlan = (): string => formatSavedPlan(plan, input.file, ctx.now())
  return {
    ...(review ? addImpact(preview, review) : preview),
    diagnostics: [...(review?.diagnostics ?? []), ...(preview.diagnostics ?? []), ...asInfo(notes)],
    error: checkAllSitesRead(plan) ?? checkAllMatched(plan, input.file, input),
    markdown,
    savedPlan,
  }
}

interface ApplyOptions extends PlanOptions, RunInput {
  allowMassRemoval?: boolean | undefined
  /** Checksum of the reviewed plan. */
  checksum?: string | undefined
}

export type ApplyInput = ApplyOptions & ({ file: FirewallFile } | { savedPlan: SavedPlan })

function checkChecksum(plan: FilePlan, { checksum }: ApplyOptions): AstraError | undefined {
  if (checksum === undefined) return undefined
  const actual = plan.checksum ?? computePlanChecksum(plan.steps)
  if (checksum.trim().toLowerCase() === actual) return undefined
  return invalid(`This is not the plan that was reviewed: its checksum is ${actual}.`, [
    'Nothing was changed. The file, a feed, the options or the sites have changed since the review, or part of the plan has been applied.',
    'Make the plan again, and review it.',
  ])
}

function checkMassRemoval({ massRemovals }: FilePlan, { allowMassRemoval }: ApplyOptions): AstraError | undefined {
  if (allowMassRemoval || massRemovals.length === 0) return undefined
  return invalid('This apply would remove more than half of some rules or boosters.', [
    ...mergeSiteWarnings(massRemovals).slice(0, 20),
    advice`Nothing was changed. Check that the file and its sources are complete. If the removal is intended, pass ${option('allowMassRemoval')}.`,
  ])
}

/**
 * Refuses a plan with held-back addresses, because skipping them would apply something other than the reviewed plan.
 */
function checkHeld({ held }: FilePlan): AstraError | undefined {
  if (held.length === 0) return undefined
  const addresses = [...new Set(held.map(({ ipAddress }) => ipAddress))].slice(0, 20)
  return invalid('The plan has addresses that are held back.', [
    ...mergeSiteWarnings(held.map(({ site, ipAddress, reason }) => ({ site, text: `${ipAddress}: ${reason}` }))).slice(
      0,
      20,
    ),
    advice`Nothing was changed. Make a new plan or, if you are sure, pass ${option('allowHeld', addresses)}`,
  ])
}

function keepSites<Goal>(goals: Iterable<[Site, Goal]>, only: readonly Site[] | undefined): [Site, Goal][] {
  const ids = only && new Set(only.map(({ id }) => id))
  return [...goals].filter(([{ id }]) => !ids || ids.has(id))
}

async function prepareFileRun(ctx: Context, file: FirewallFile, input: ApplyOptions): Promise<FileRun> {
  const wanted = await resolveFirewallFile(ctx, file, input)
  const job = [file.digest, input.prune ? 'prune' : 'keep', ...(input.sites ?? [])].join(' ')
  return {
    title: `Apply ${file.name}`,
    label: { command: 'apply', sources: [file.name], job },
    sites: [...wanted.policies.keys()],
    plan: (only) => compare(ctx, { ...wanted, policies: new Map(keepSites(wanted.policies, only)) }),
    refusal: (plan) => checkChecksum(plan, input) ?? checkMassRemoval(plan, input),
    checkComplete: (plan) => checkAllSitesRead(plan) ?? checkAllMatched(plan, file, input),
  }
}

async function prepareSavedRun(ctx: Context, saved: SavedPlan, input: ApplyOptions): Promise<FileRun> {
  const { sites: named = [] } = input
  const { name, checksum } = saved
  const [wave, check] = await Promise.all([selectWave(ctx, saved, named), loadHoldCheck(ctx, input.allowHeld)])
  return {
    title: `Apply ${name}`,
    label: { command: 'apply', sources: [name], job: [checksum, ...named].join(' ') },
    sites: wave.sites.map(([site]) => site),
    plan: async (only) => ({
      ...(await planWave(ctx, { ...wave, sites: keepSites(wave.sites, only) }, check)),
      checksum,
    }),
    refusal: (plan) => checkChecksum(plan, input) ?? checkHeld(plan) ?? checkMassRemoval(plan, input),
    checkComplete: checkAllSitesRead,
    intro: (format) => [`${name} was planned from ${saved.file} ${formatRelativeDate(saved.createdAt, format)}.`, ''],
  }
}

export const applyFile = action({
  command: 'firewall apply',
  writes: 'sites.set-settings',
  async plan(ctx, input: ApplyInput): Promise<ActionPlan<AppliedData>> {
    const run = 'file' in input ? prepareFileRun(ctx, input.file, input) : prepareSavedRun(ctx, input.savedPlan, input)
    return planFileRun(ctx, input, await run)
  },
})
