import { listCommand, viewCommand } from '../../cli/command'
import { sitePath, SITES_PATH } from '../../core/dashboard'
import { siteName } from '../../core/names'
import { siteColumns, siteDetail } from '../../present/firewall/sites'
import { siteOf, useCommand } from '../targets'
import { namedSite, oneSite } from './shared'
import { add, remove, update } from './sites-manage'
import { credentials, reconnect, setup, sync } from './sites-plugin'
import { settings } from './sites-settings'

const list = listCommand({
  name: 'list',
  summary: 'List sites',
  examples: ['astra sites list', "astra sites list --jq '.[].domain'"],
  noun: 'sites',
  columns: siteColumns,
  web: () => SITES_PATH,
  load: (ctx) => ctx.api.sites.list(),
})

const view = viewCommand({
  name: 'view',
  summary: 'Show a site',
  examples: ['astra sites view shop.example.com'],
  inputs: oneSite,
  web: async (ctx, input) => sitePath((await namedSite(ctx, input)).id),
  async load(ctx, input) {
    const found = await namedSite(ctx, input)
    return { data: found, text: (format) => siteDetail(found, format) }
  },
})

const use = useCommand({
  key: 'site',
  variable: 'ASTRA_SITE',
  example: 'shop.example.com',
  find: siteOf,
  name: siteName,
})

export const commands = [list, view, use, add, update, remove, setup, settings, credentials, sync, reconnect]
