// Helpers for commands that work on one site or several. With several sites, each record in the output names its site.
import type { Action } from '../../actions/action'
import { repeatOnEachSite, Skip, type FleetInput } from '../../actions/firewall/fleet'
import { combineIntoOneRun } from '../../actions/firewall/fleet-run'
import type { FirewallAction, RunInput } from '../../actions/firewall/run'
import type { Site } from '../../api/firewall/sites'
import { collect, createIncompleteListError, createListing, type Listing } from '../../api/listing'
import { tableResult, type Listed, type Perform, type Result } from '../../cli/command'
import type { CliContext } from '../../cli/host'
import { combineSiteErrors, onSite, readSites, type Fleet, type OnSite, type SiteRef } from '../../core/firewall/fleet'
import { siteRowColumns, withSiteColumn } from '../../present/firewall/sites'
import type { Column } from '../../present/kit/document'

export function fleetColumns<T>(ctx: CliContext, columns: Column<T>[]): Column<T & { site: SiteRef | null }>[] {
  return withSiteColumn(columns, ctx.io.isTerminal && ctx.format === 'table')
}

/** Lists the rows of each site, grouped by site unless `order` is given. Rows that were read print before any error. */
export async function listOn<T>(
  ctx: CliContext,
  { sites, only }: Fleet,
  load: (site: Site) => Listing<T> | Promise<Listing<T>>,
  order: (a: T, b: T) => number = () => 0,
): Promise<Listing<T> | Listed<T>> {
  if (only) return load(only)
  const { done, failed } = await readSites(ctx, sites, async (site) => collect(await load(site)))
  const short = done.flatMap(({ item, result: { problem } }) =>
    problem ? [{ item, error: createIncompleteListError("this site's rows", problem) }] : [],
  )
  const rows = done.flatMap(({ item, result }) => result.rows.map((row) => onSite(item, row))).sort(order)
  const error = combineSiteErrors([...failed, ...short], sites.length, true)
  // The cast below is safe because every row now has a site.
  return {
    listing: createListing(rows, error?.message),
    columns: (usual) => fleetColumns(ctx, usual) as Column<T>[],
    error,
  }
}

/** Loads one record for each site, and returns them as an array and as a table. */
export async function viewEach<T>(
  ctx: CliContext,
  { sites }: Fleet,
  load: (site: Site) => Promise<T>,
  columns: Column<T>[],
): Promise<Result<OnSite<T>[]>> {
  const { done, failed } = await readSites(ctx, sites, load)
  const rows = done.map(({ item, result }) => onSite(item, result))
  const table = tableResult<OnSite<T>[], OnSite<T>>(rows, rows, [...siteRowColumns, ...columns])
  return { ...table, error: combineSiteErrors(failed, sites.length) }
}

export async function performOn<Input extends Subject, Data, Preview, Subject>(
  perform: Perform,
  action: Action<Input, Data, Preview, Subject> | FirewallAction<Input, Data, Preview, Subject>,
  input: FleetInput<NoInfer<Input>> & RunInput,
): Promise<Result> {
  const { only } = input.fleet
  const own = only && (await input.inputFor(only))
  if (own && !(own instanceof Skip)) return perform(action, own)
  return perform('propose' in action ? combineIntoOneRun(action) : repeatOnEachSite(action), input)
}
