// Turns an action for one site into an action for many, with one plan and one question. A failure on one site does not
// stop the others.
import type { Site } from '../../api/firewall/sites'
import { advice, option } from '../../base/advice'
import { addDiagnostics, asWarnings, listMessages, type Diagnostic } from '../../base/diagnostic'
import type { AstraError } from '../../base/errors'
import type { ErrorCode } from '../../base/errors'
import { isList, isRecord } from '../../base/json'
import { plural } from '../../base/text'
import { runEach } from '../../core/bulk'
import type { Context } from '../../core/context'
import {
  mergeSiteMessages,
  combineSiteErrors,
  onSite,
  readSites,
  siteRef,
  type Fleet,
  type OnSite,
  type SiteFailure,
} from '../../core/firewall/fleet'
import { isSetUp } from '../../core/firewall/jobs'
import { siteName } from '../../core/names'
import { mergeSiteOutput } from '../../present/firewall/sites'
import { success, type Block, type Format } from '../../present/kit/document'
import { action, isChange, type Action, type Change, type ActionPlan, type Report, type Watcher } from '../action'
import { inSteps } from '../plans'
import { renderReport, applyChange, planAction } from '../runner'
import type { Pushed } from './push'

/** Returned instead of a site's input when the change does not apply to that site. */
export class Skip {
  constructor(readonly reason: string) {}
}

export interface FleetInput<Input> {
  fleet: Fleet
  inputFor: (site: Site) => Input | Skip | Promise<Input | Skip>
  /** Set when each change is followed by a wait with a time limit. All sites then wait concurrently. */
  waits?: boolean
}

export interface FleetChanges extends Pushed {
  changed: OnSite<object>[]
  unchanged: OnSite<object>[]
  skipped: OnSite<{ reason: string }>[]
  failed: OnSite<{ code: ErrorCode; reason: string }>[]
}

export interface SiteReport {
  site: Site
  report: Report<unknown>
}

interface SiteChange {
  site: Site
  change: Change<unknown>
}

/** The sites grouped by outcome, after planning or after the run. */
export interface FleetProgress {
  changed: SiteReport[]
  unchanged: SiteReport[]
  skipped: { site: Site; reason: string }[]
  failed: SiteFailure[]
}

type Sorted = 'changed' | 'unchanged'

/**
 * Returns a site's changed or unchanged records. If the site's result has its own `changed` and `unchanged` lists,
 * those are used.
 */
function listRecords({ site, report: { data } }: SiteReport, whole: Sorted, wanted: Sorted): OnSite<object>[] {
  const records = isRecord(data) && isList(data.changed) ? data[wanted] : whole === wanted ? data : []
  return [records].flat().flatMap((record) => (isRecord(record) ? [onSite(site, record)] : []))
}

async function renderSites(reports: readonly SiteReport[], format: Format): Promise<Block[]> {
  return mergeSiteOutput(
    await Promise.all(reports.map(async ({ site, report }) => ({ site, blocks: await renderReport(report, format) }))),
  )
}

export function buildFleetReport(
  { changed, unchanged, skipped, failed }: FleetProgress,
  error: AstraError | undefined,
  isDone: boolean,
): Report<FleetChanges> {
  const records = (wanted: Sorted): OnSite<object>[] => [
    ...changed.flatMap((one) => listRecords(one, 'changed', wanted)),
    ...unchanged.flatMap((one) => listRecords(one, 'unchanged', wanted)),
  ]
  const all = [...changed, ...unchanged]
  const brief = unchanged.map(({ site, report }) => ({
    site,
    report: report.summary === undefined ? report : { ...report, text: [report.summary] },
  }))
  // Summaries contain no ids, so sites with the same result can share one line.
  const done = changed.map(({ site, report }) => ({
    site,
    report:
      changed.length > 1 && isDone && report.summary && !report.error
        ? { ...report, text: [success(report.summary)] }
        : report,
  }))
  return {
    data: {
      changed: records('changed'),
      unchanged: records('unchanged'),
      skipped: skipped.map(({ site, reason }) => ({ site: siteRef(site), reason })),
      failed: failed.map(({ item, error }) => ({ site: siteRef(item), code: error.code, reason: error.message })),
    },
    text: (format) => renderSites([...done, ...brief], format),
    diagnostics: mergeDiagnostics(all.map(({ site, report }) => ({ site, diagnostics: report.diagnostics }))),
    error,
  }
}

/** Applies every site's change before starting any follow-up, so that waiting for one site does not delay another. */
async function makeAll(
  ctx: Context,
  changes: readonly SiteChange[],
  watcher: Watcher,
  { title, waits }: { title: string; waits: boolean | undefined },
): Promise<Pick<FleetProgress, 'changed' | 'failed'>> {
  const watcherOf = (site: Site): Watcher => ({
    ...watcher,
    progress: () => undefined,
    news: (text) => watcher.news(`${siteName(site)}: ${text}`),
  })
  const made = await runEach(
    changes,
    ({ site, change }) => applyChange(ctx, { ...change, afterwards: undefined }, watcherOf(site)),
    { areSites: true, signal: watcher.signal, onProgress: (done, total) => watcher.progress(title, done, total) },
  )
  const followed = await runEach(
    made.done,
    async ({ item: { site, change }, result }): Promise<Report<unknown>> =>
      (await change.afterwards?.(result, result.done, watcherOf(site))) ?? result,
    {
      areSites: true,
      concurrency: waits ? changes.length : undefined,
      onProgress: (done, total) => watcher.progress(waits ? 'Waiting' : 'Finishing', done, total),
    },
  )
  const changed = [
    ...followed.done.map(({ item, result }) => ({
      site: item.item.site,
      report: { ...result, error: item.result.error ?? result.error },
    })),
    ...followed.failed.map(({ item, error }) => ({ site: item.item.site, report: { ...item.result, error } })),
  ]
  return {
    changed,
    failed: [
      ...made.failed.map(({ item, error }) => ({ item: item.site, error })),
      ...changed.flatMap(({ site, report: { error } }) => (error ? [{ item: site, error }] : [])),
    ],
  }
}

/** Warns of the skipped sites. The warnings belong to the plan and not to its reports, so that they are shown once. */
export function warnOfSkipped({ skipped }: FleetProgress): Diagnostic[] {
  return asWarnings(mergeSiteMessages(skipped.map(({ site, reason }) => ({ site, messages: [`Left out. ${reason}`] }))))
}

/** Builds the question for a change to several sites, and the diagnostics that are shown before the question. */
export function buildFleetConsent(
  ctx: Context,
  title: string,
  asks: boolean,
  changes: readonly { site: Site; change: Pick<Change<unknown>, 'diagnostics'> }[],
  progress: FleetProgress,
): Pick<Change<unknown>, 'question' | 'diagnostics'> {
  const cannot = progress.failed.map(({ item, error }) => ({ site: item, messages: [error.message] }))
  return {
    question: asks ? `${title}${cannot.length > 0 ? `, and not on ${cannot.length} that failed` : ''}?` : undefined,
    diagnostics: [
      ...mergeDiagnostics(changes.map(({ site, change }) => ({ site, diagnostics: change.diagnostics }))),
      ...warnOfSkipped(progress),
      ...asWarnings(asks && !ctx.api.client.options.dryRun ? mergeSiteMessages(cannot) : []),
    ],
  }
}

/** Joins the diagnostics that several sites have in common, and names the sites in each. */
function mergeDiagnostics(sites: readonly { site: Site; diagnostics: Diagnostic[] | undefined }[]): Diagnostic[] {
  return (['inconclusive', 'warning', 'info'] as const).flatMap((level) => {
    const messages = mergeSiteMessages(
      sites.map(({ site, diagnostics }) => ({ site, messages: listMessages(diagnostics, level) })),
    )
    return messages.map((message) => ({ level, message }))
  })
}

/** Combines the sites' failures into one error. `isPartial` means that a failed site got part of its change. */
export function summarizeFailures(
  failed: readonly SiteFailure[],
  total: number,
  isPartial: boolean = false,
): AstraError | undefined {
  const gotSomewhere = failed.length < total || isPartial
  const error = combineSiteErrors(failed, total, gotSomewhere)
  return error && gotSomewhere
    ? error.withHint(advice`To try only those again, name each with ${option('site')}.`)
    : error
}

/** Repeats an action that makes one write, whose failure is thrown. Firewall changes use `combineIntoOneRun` instead. */
export function repeatOnEachSite<Input extends Subject, Data, Preview, Subject>(
  single: Action<Input, Data, Preview, Subject>,
): Action<FleetInput<Input>, FleetChanges> {
  return action({
    command: single.command,
    async plan(ctx, { fleet, inputFor, waits }: FleetInput<Input>): Promise<ActionPlan<FleetChanges>> {
      // A pattern can match sites that have no plugin yet. They are skipped, unless no matched site has a plugin.
      const maySkip = fleet.byPattern && fleet.sites.some(isSetUp)
      const planned = await readSites(ctx, fleet.sites, async (site): Promise<ActionPlan<unknown> | Skip> => {
        const input = await inputFor(site)
        if (input instanceof Skip) return input
        if (maySkip && !isSetUp(site) && single.refusal?.(input)) return new Skip('It has no plugin yet.')
        return planAction(ctx, single, input)
      })
      const before: FleetProgress = { changed: [], unchanged: [], skipped: [], failed: planned.failed }
      const changes: SiteChange[] = []
      for (const { item: site, result } of planned.done) {
        if (result instanceof Skip) before.skipped.push({ site, reason: result.reason })
        else if (isChange(result)) changes.push({ site, change: result })
        else before.unchanged.push({ site, report: result })
      }
      const total = fleet.sites.length - before.skipped.length
      const progressWith = (changed: SiteReport[]): FleetProgress => ({ ...before, changed })
      const previews = changes.map(({ site, change }) => ({ site, report: change.preview }))
      const preview = buildFleetReport(progressWith(previews), combineSiteErrors(before.failed, total), false)
      if (changes.length === 0) return addDiagnostics(preview, warnOfSkipped(before))

      const title = `Run ${single.command} on ${plural(changes.length, 'site')}`
      const asks = changes.some(
        ({ change }) => change.question !== undefined || (fleet.sites.length > 1 && change.writes !== null),
      )
      return inSteps({
        title,
        ...buildFleetConsent(ctx, title, asks, changes, before),
        preview,
        // The failures of individual sites are handled here, so the runner is given a single step.
        steps: [title],
        name: () => title,
        repeatable: false,
        make: {
          all: async (watcher) => ({
            done: [{ item: title, result: await makeAll(ctx, changes, watcher, { title, waits }) }],
            failed: [],
          }),
        },
        report({ done }) {
          const changed = done.flatMap(({ result }) => result.changed)
          const failed = [...before.failed, ...done.flatMap(({ result }) => result.failed)]
          return buildFleetReport({ ...progressWith(changed), failed }, summarizeFailures(failed, total), true)
        },
      })
    },
  })
}
