import { setProtection } from '../../actions/firewall/protection'
import { actionCommand, tableResult, viewCommand } from '../../cli/command'
import { choice, required } from '../../cli/input'
import { combineSiteErrors, readSites } from '../../core/firewall/fleet'
import { PROTECTION_LEVELS, loadProtectionStatus } from '../../core/firewall/protection'
import { protectionColumns } from '../../present/firewall/sites'
import { resolveFleetInput, prefetchForSite, severalSites, resolveSitesInput } from '../targets'
import { noSync, sitePage } from './shared'

const status = viewCommand({
  name: 'status',
  summary: 'Show whether sites are protected',
  details: 'The JSON is one record, or an array when --site is repeated, a glob or "-", or with --all-sites.',
  examples: ['astra protection status --site shop.example.com', 'astra protection status --all-sites'],
  inputs: severalSites,
  web: sitePage('settings'),
  async load(ctx, input) {
    const { sites, only } = await resolveFleetInput(ctx, input)
    const { done, failed } = await readSites(ctx, sites, (site) => loadProtectionStatus(ctx, site))
    const rows = done.map(({ result }) => result)
    const several = !only || input.site.length > 1 || input.site.includes('-')
    return {
      ...tableResult(several ? rows : rows[0], rows, protectionColumns),
      error: combineSiteErrors(failed, sites.length),
    }
  },
})

const set = actionCommand({
  name: 'set',
  summary: 'Turn protection off, or on in monitoring or blocking mode',
  details: 'Monitoring records attacks and blocks nothing, not even the addresses that you have blocked.',
  examples: [
    'astra protection set blocking --site shop.example.com',
    'astra protection set monitoring --all-sites --yes',
  ],
  inputs: { level: required(choice('<level>', 'The protection', PROTECTION_LEVELS)), ...severalSites, noSync },
  async run(ctx, input, perform) {
    // This read only makes the plan. The engine reads the settings again, under the lock, before it writes.
    await prefetchForSite(ctx, input, (id) => ctx.api.sites.settings(id))
    return perform(setProtection, { ...input, sites: await resolveSitesInput(ctx, input) })
  },
})

export const commands = [status, set]
