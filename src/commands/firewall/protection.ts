import { plural } from '../../base/text'
import { changeReport, runWithProgress } from '../../cli/bulk'
import { tableResult, viewCommand, writeCommand } from '../../cli/command'
import { choice, required } from '../../cli/input'
import { sitePath, SITES_PATH } from '../../core/dashboard'
import { PROTECTION_LEVELS, protectionStatuses, setProtection } from '../../core/firewall/protection'
import { siteName } from '../../core/names'
import { PROTECTION_MEANS, protectionColumns, protectionLabel } from '../../present/firewall/sites'
import { firstOf, indented, muted, success, warning } from '../../present/kit/document'
import { severalSites, sitesOf } from '../targets'
import { noSync, pushNotices } from './shared'

const status = viewCommand({
  name: 'status',
  summary: 'Show whether sites are protected',
  details: 'The JSON is one record, or an array when --site is repeated or "-", or with --all-sites.',
  examples: ['astra protection status --site shop.example.com', 'astra protection status --all-sites'],
  inputs: severalSites,
  async web(ctx, input) {
    const [only, other] = await sitesOf(ctx, input)
    return only && !other ? sitePath(only.id, 'settings') : SITES_PATH
  },
  async load(ctx, input) {
    const rows = (await protectionStatuses(ctx, await sitesOf(ctx, input))).map(({ status }) => status)
    // The shape follows the flags, so that a script never meets the other one by chance.
    const several = input.allSites || input.site.length > 1 || input.site.includes('-')
    return tableResult(several ? rows : rows[0], rows, protectionColumns)
  },
})

const set = writeCommand({
  name: 'set',
  summary: 'Turn protection off, or on in monitoring or blocking mode',
  details: 'Monitoring records attacks and blocks nothing, not even the addresses that you have blocked.',
  examples: [
    'astra protection set blocking --site shop.example.com',
    'astra protection set monitoring --all-sites --yes',
  ],
  inputs: { level: required(choice('<level>', 'The protection', PROTECTION_LEVELS)), ...severalSites, noSync },
  async plan(ctx, { level, noSync, ...where }) {
    const all = await protectionStatuses(ctx, await sitesOf(ctx, where))
    const toChange = all.filter(({ status }) => status.protection !== level)
    const same = all.filter(({ status }) => status.protection === level)
    const unchanged = same.map(({ status }) => status)
    const already = firstOf(same, ({ site }) => `${siteName(site)} is already ${level}.`)
    if (toChange.length === 0) return { data: { changed: [], unchanged, failed: [] }, text: already }
    return {
      route: 'sites.set-settings',
      question:
        level === 'off' || all.length > 1
          ? `Set protection to ${level} on ${plural(toChange.length, 'site')}?`
          : undefined,
      preview: {
        data: { changed: toChange.map(({ status }) => ({ ...status, to: level })), unchanged, failed: [] },
        text: firstOf(toChange, ({ site, status }) =>
          indented(`${siteName(site)}  `, protectionLabel(status.protection), muted(' → '), protectionLabel(level)),
        ),
      },
      async apply() {
        const outcome = await runWithProgress(ctx, 'Changing', toChange, ({ site }) => setProtection(ctx, site, level))
        const changed = outcome.done.map(({ item }) => item.site)
        return {
          text: [
            ...firstOf(outcome.done, ({ item }) => success(`Protection of ${siteName(item.site)} is now ${level}.`)),
            ...already,
          ],
          notices: [
            ...(level !== 'blocking' && changed.length > 0 ? [warning(PROTECTION_MEANS[level])] : []),
            ...(await pushNotices(ctx, changed, noSync)),
          ],
          ...changeReport(
            outcome,
            unchanged,
            ({ site }) => ({ id: site.id, domain: site.domain }),
            ({ site }) => siteName(site),
          ),
        }
      },
    }
  },
})

export const commands = [status, set]
