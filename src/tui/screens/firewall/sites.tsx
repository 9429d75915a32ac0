import { useCallback, useMemo, type ReactElement } from 'react'
import { addSite } from '../../../actions/firewall/sites'
import type { Site } from '../../../api/firewall/sites'
import { ALL_THREATS_PATH } from '../../../core/dashboard'
import { siteDetail } from '../../../present/firewall/sites'
import { toned } from '../../../present/kit/document'
import { buildAttackColumn } from '../../../present/status/attacks'
import { siteHealthBlocks, siteHealthColumns } from '../../../present/status/columns'
import { fetchCachedQuery, useData, useSeed } from '../../data'
import { actionKey, defineKeys } from '../../keys'
import { siteQuery, sitesQuery } from '../../queries'
import { useSize, useUi } from '../../ui'
import { ListScreen, restrictToOneRow } from '../../widgets/list-screen'
import { useStatus } from '../status/status-query'
import { allSitesQuery, readLastDay } from './attack-queries'
import { AddSite, homeOf, PROTECTION_KEY, ProtectionMenu, SITE_KEYS, createSiteHandlers } from './site-actions'
import { ALL_THREATS_KEY } from './threats'

const KEYS = defineKeys('Firewall', 'Sites', {
  protection: PROTECTION_KEY,
  add: actionKey(addSite, '+', 'Add a site', 'add', 'add-site'),
  threats: ALL_THREATS_KEY,
  ...SITE_KEYS,
})

/** On a terminal narrower than this, these columns are dropped before the domain or the attack count is cut short. */
const NARROW = { width: 80, optional: ['Protection', 'Malware'] }

export function SitesScreen(): ReactElement {
  const ui = useUi()
  const seed = useSeed()
  // On a narrow terminal the list takes more of the width, so that domains are not truncated.
  const { width } = useSize()
  const isNarrow = width < NARROW.width
  const { status, isWhole, error } = useStatus('sites')
  const pending = isWhole || error ? 'Unknown' : '…'
  const day = useData({
    key: ['attacks of the last day'],
    load: async (ctx) => readLastDay(ctx, await fetchCachedQuery(ui, allSitesQuery)),
  })
  const columns = useMemo(() => {
    const attacks = buildAttackColumn(day.data, status.items, day.error ? 'Unknown' : '…')
    return siteHealthColumns(status.sites, pending, attacks).map((column) =>
      isNarrow && NARROW.optional.includes(column.header) ? { ...column, optional: true as const } : column,
    )
  }, [status, pending, day.data, day.error, isNarrow])
  const attacked = useMemo(
    () => new Set(status.items.flatMap(({ attack, site }) => (attack && site ? site.id : []))),
    [status],
  )
  const attackedFirst = useCallback(
    (a: Site, b: Site) => Number(attacked.has(b.id)) - Number(attacked.has(a.id)),
    [attacked],
  )
  return (
    <ListScreen
      title="Sites"
      facts={[attacked.size > 0 && toned(`${attacked.size} under attack`, 'danger')]}
      query={sitesQuery}
      columns={columns}
      order={attacked.size > 0 ? attackedFirst : undefined}
      share={width < 120 ? 0.74 : 0.66}
      preview={(site, format) => [
        ...siteDetail(site, format),
        ...status.sites.filter(({ id }) => id === site.id).flatMap((health) => siteHealthBlocks(health, format)),
      ]}
      empty="No sites yet. Press + to add one, or Tab for your pentests."
      command={['sites', 'list']}
      web={(site) => site && homeOf(site)}
      onOpen={(site) => {
        seed(siteQuery(site.id), site)
        ui.go(homeOf(site))
      }}
      keys={KEYS}
      bulk
      actions={(marks) => {
        const [site] = marks.rows
        return {
          protection: site && (() => ui.open(<ProtectionMenu site={site} marks={marks} />)),
          add: () => ui.open(<AddSite />),
          threats: site && (() => ui.go(ALL_THREATS_PATH)),
          ...restrictToOneRow(marks.rows, createSiteHandlers(ui, site)),
        }
      }}
    />
  )
}
