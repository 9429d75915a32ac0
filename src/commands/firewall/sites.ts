import { changeSettings, requireIgnored } from '../../actions/firewall/settings'
import { addSite, deleteSite, updateSite } from '../../actions/firewall/sites'
import { advice, astra } from '../../base/advice'
import { asWarnings } from '../../base/diagnostic'
import { invalid } from '../../base/errors'
import { actionCommand, detailResult, listCommand, viewCommand } from '../../cli/command'
import { choice, count, parsed, required, texts } from '../../cli/input'
import { sitePath, SITES_PATH } from '../../core/dashboard'
import { parseMinutes, SECURITY_LEVELS, loadFirewallSettings, listSettingWarnings } from '../../core/firewall/settings'
import { CMS_NAMES, parseSiteName, parseSiteUrl } from '../../core/firewall/sites'
import { siteName } from '../../core/names'
import { settingsColumns } from '../../present/firewall/site-setup'
import { siteColumns, siteDetail } from '../../present/firewall/sites'
import { resolveSiteInput, useCommand } from '../targets'
import { performOn, viewEach } from './fleet'
import { resolveNamedFleet, resolveNamedSite, noSync, oneSite, someSites } from './shared'
import { credentials, reconnect, setup, sync } from './sites-plugin'

const list = listCommand({
  name: 'list',
  summary: 'List sites',
  examples: ['astra sites list', "astra sites list --jq '.[].domain'"],
  noun: 'sites',
  columns: siteColumns,
  web: () => SITES_PATH,
  load: (ctx) => ctx.api.sites.list({ shows: ['options'] }),
})

const view = viewCommand({
  name: 'view',
  summary: 'Show a site',
  examples: ['astra sites view shop.example.com'],
  inputs: oneSite,
  web: async (ctx, input) => sitePath((await resolveNamedSite(ctx, input)).id),
  load: async (ctx, input) => detailResult(await resolveNamedSite(ctx, input), siteDetail),
})

const use = useCommand({
  key: 'site',
  variable: 'ASTRA_SITE',
  example: 'shop.example.com',
  find: resolveSiteInput,
  name: siteName,
})

const name = parsed('--name <name>', 'What to call the site', parseSiteName)
const cms = choice('--cms <cms>', 'What the site is built on', CMS_NAMES)

const add = actionCommand({
  name: 'add',
  summary: 'Add a site, and show how to install its plugin',
  examples: ['astra sites add store.example.com --cms wordpress --name Store'],
  inputs: { url: required(parsed('<url>', "The site's domain or home page", parseSiteUrl)), cms: required(cms), name },
  run: (_, input, perform) => perform(addSite, input),
})

const update = actionCommand({
  name: 'update',
  summary: 'Rename a site, or change its address or CMS',
  examples: ["astra sites update shop.example.com --name 'Main shop'"],
  inputs: { ...oneSite, name, url: parsed('--url <url>', "The site's domain or home page", parseSiteUrl), cms },
  run: async (ctx, input, perform) => perform(updateSite, { ...input, site: await resolveNamedSite(ctx, input) }),
})

const remove = actionCommand({
  name: 'delete',
  summary: 'Delete a site, with its rules and history',
  details: 'The site must be named: the default site is never deleted.',
  examples: ['astra sites delete staging.example.com'],
  inputs: oneSite,
  async run(ctx, input, perform) {
    if ((input.named ?? input.site) === undefined)
      throw invalid('Name the site to delete.', advice`See: ${astra('sites list')}`)
    return perform(deleteSite, { site: await resolveNamedSite(ctx, input) })
  },
})

const settings = actionCommand({
  name: 'settings',
  summary: "Show a site's settings, or change those that are given",
  details: 'To turn protection on or off, see astra protection set.',
  examples: [
    'astra sites settings shop.example.com',
    'astra sites settings --login-failures 3 --login-block 2h',
    'astra sites settings blog.example.com --ignore-file wp-includes/version.php',
    "astra sites settings '*.example.com' --security-level high",
  ],
  inputs: {
    ...someSites,
    securityLevel: choice('--security-level <level>', 'How strict the firewall is', SECURITY_LEVELS),
    uploadScanner: choice('--upload-scanner <state>', 'Scan uploaded files', ['on', 'off']),
    loginFailureThreshold: count('--login-failures <n>', 'Failed logins before an address is blocked'),
    loginBlockDuration: parsed('--login-block <duration>', 'How long that block lasts', parseMinutes),
    attackThreshold: count('--attacks <n>', 'Attacks before an address is blocked'),
    attackBlockDuration: parsed('--attack-block <duration>', 'How long that block lasts', parseMinutes),
    ignoreFile: texts(
      '--ignore-file <path>',
      "Ignore a file's contents in malware scans: a finding's path, or the MD5 of the contents; may be repeated",
    ),
    ignorePath: texts(
      '--ignore-path <path>',
      "Ignore one file's path in malware scans: a finding's path, or its MD5; may be repeated",
    ),
    unignore: texts(
      '--unignore <path>',
      'Remove an ignored entry, or those of the finding at this path; may be repeated',
    ),
    noSync,
  },
  async run(ctx, { named, site, allSites, noSync, ...given }, perform) {
    const fleet = await resolveNamedFleet(ctx, { named, site, allSites })
    if (
      !fleet.only &&
      Object.values(given)
        .flat()
        .every((value) => value === undefined)
    ) {
      const shown = await viewEach(ctx, fleet, (one) => loadFirewallSettings(ctx, one), settingsColumns)
      const warnings = shown.data.flatMap((one) =>
        listSettingWarnings(one).map((text) => advice`${one.site.domain ?? one.site.id}: ${text}`),
      )
      return { ...shown, diagnostics: ctx.isJson && shown.error ? [] : asWarnings(warnings) }
    }
    const { ignoreFile, ignorePath, unignore, uploadScanner, ...values } = given
    if (!fleet.only) await requireIgnored(ctx, fleet.sites, unignore)
    return performOn(perform, changeSettings, {
      fleet,
      noSync,
      inputFor: (one) => ({
        site: one,
        values: { ...values, uploadScanner: uploadScanner && uploadScanner === 'on' },
        ignoredFiles: { add: ignoreFile, remove: unignore },
        ignoredPaths: { add: ignorePath, remove: unignore },
        isOneOfSeveral: !fleet.only,
        noSync,
      }),
    })
  },
})

export const commands = [list, view, use, add, update, remove, setup, settings, credentials, sync, reconnect]
