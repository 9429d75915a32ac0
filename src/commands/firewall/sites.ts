import { listCommand, viewCommand } from '../../cli/command'
import { text } from '../../cli/inputs'
import { sitePath, SITES_PATH } from '../../core/dashboard'
import { siteName } from '../../core/names'
import { siteColumns, siteDetail } from '../../present/sites'
import { eitherOf, site, siteOf, useCommand } from '../targets'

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
  inputs: { named: text('[site]', 'Id, domain, name or dashboard URL'), site },
  web: async (ctx, input) => sitePath((await siteOf(ctx, eitherOf(input.named, input.site))).id),
  async load(ctx, input) {
    const found = await siteOf(ctx, eitherOf(input.named, input.site))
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

export const commands = [list, view, use]
