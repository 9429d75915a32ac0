// The attacks on one site or on all sites, as they happen. Any attacker can be blocked or trusted from the row.
import { useMemo, type ReactElement } from 'react'
import type { Threat } from '../../../api/firewall/attacks'
import type { Site } from '../../../api/firewall/sites'
import { advice, astra } from '../../../base/advice'
import { keysOf } from '../../../base/json'
import { parseDuration, SECOND } from '../../../base/time'
import { ALL_THREATS_PATH, sitePath, SITES_PATH } from '../../../core/dashboard'
import { listThreats, type ThreatsWanted } from '../../../core/firewall/attacks'
import { parseCountry } from '../../../core/firewall/countries'
import { parseNetwork } from '../../../core/firewall/ip/network'
import { siteName } from '../../../core/names'
import { BLOCKING_LEGEND, threatColumns, threatDetail } from '../../../present/firewall/attacks'
import { line, muted, toned, type Column } from '../../../present/kit/document'
import { useData } from '../../data'
import { defineKeys, type KeySpec } from '../../keys'
import { useRemembered, useSize, useUi } from '../../ui'
import { Form } from '../../widgets/form'
import { ListScreen } from '../../widgets/list-screen'
import { WIDE } from '../../widgets/panel'
import { Select } from '../../widgets/picker'
import { allSitesQuery, offerStagedAttack } from './attack-queries'
import { offerBlock } from './block-attacker'
import { showReference } from './check-address'
import { ADDRESS_KEYS, createAddressHandlers } from './rule-form'

export const ALL_THREATS_KEY: KeySpec = { keys: ['T'], does: 'Follow the threats of all sites', hint: 'all threats' }

const KEYS = defineKeys('Firewall', 'Threats', {
  stage: { keys: ['A'], does: 'In the demo, stage an attack', hint: 'stage attack', command: 'attack' },
  ...ADDRESS_KEYS,
  all: ALL_THREATS_KEY,
  period: { keys: ['d'], does: 'Choose the period, from 15 minutes to 90 days', hint: 'period', command: 'period' },
  narrow: {
    keys: ['f'],
    does: 'Show only one network, country, path or user agent',
    hint: 'narrow',
    command: 'narrow',
  },
  reference: {
    keys: ['r'],
    does: "Find the attack behind a block page's reference",
    hint: 'ref',
    command: 'reference',
  },
})

const FOLLOW_MS = 5 * SECOND

const PERIODS: Record<string, string> = {
  '15m': '15 minutes',
  '1h': 'hour',
  '6h': '6 hours',
  '24h': '24 hours',
  '7d': '7 days',
  '14d': '14 days',
  '30d': '30 days',
  '90d': '90 days',
}

/** The default filters, named after the flags of `threats list`. An empty string means no filter. */
const EVERYTHING = { since: '7d', ip: '', country: '', path: '', 'user-agent': '', ref: '' }
type View = typeof EVERYTHING

function useView(site: Site | undefined): ReturnType<typeof useRemembered<View>> {
  return useRemembered(`threats ${site?.id ?? 'of all sites'}`, EVERYTHING)
}

/** Returns a function that opens the site's threats, filtered to one attacker. */
export function useThreatsFrom(site: Site): (ip: string, days: number) => void {
  const { go } = useUi()
  const [, setView] = useView(site)
  return (ip, days) => {
    setView(() => ({ ...EVERYTHING, ip: parseNetwork(ip).text, since: `${days}d` }))
    go(sitePath(site.id, 'threats'))
  }
}

function buildFilter(site: Site | undefined, view: View): ThreatsWanted {
  if (view.ref) return { site: site?.id, ref: view.ref }
  return {
    site: site?.id,
    sinceMs: parseDuration(view.since, 'The period'),
    ip: view.ip ? parseNetwork(view.ip) : undefined,
    country: view.country || undefined,
    path: view.path || undefined,
    userAgent: view['user-agent'] || undefined,
  }
}

function NarrowForm({ site }: { site: Site | undefined }): ReactElement {
  const [view, setView] = useView(site)
  const network = (text: string): string => text.trim() && parseNetwork(text.trim()).text
  const countryCode = (text: string): string => text.trim() && parseCountry(text)
  return (
    <Form
      title="Show only"
      fields={{
        ip: { label: 'Network', placeholder: '203.0.113.7 or 203.0.113.0/24', initial: view.ip, check: network },
        country: { label: 'Country', placeholder: 'A name or a code', initial: view.country, check: countryCode },
        path: { label: 'Path', placeholder: 'A part of it, such as /login', initial: view.path },
        agent: { label: 'User agent', placeholder: 'A part of it, such as sqlmap', initial: view['user-agent'] },
      }}
      onSubmit={({ ip, country, path, agent }) => {
        const typed = { ip: network(ip), country: countryCode(country), path: path.trim(), 'user-agent': agent.trim() }
        return Promise.resolve(setView(({ since }) => ({ ...typed, since, ref: '' })))
      }}
    />
  )
}

/** Adds a Site column after the time. The site is more useful than the payload, so the payload gives way first. */
function addSiteColumn(nameSite: (threat: Threat) => string): Column<Threat>[] {
  const columns = threatColumns.map((column): Column<Threat> =>
    column.header === 'Payload' ? { ...column, optional: true } : column,
  )
  return columns.toSpliced(2, 0, { header: 'Site', value: nameSite, shrinkTo: 18 })
}

/** Without `site`, the screen shows the threats of all sites. */
export function ThreatsScreen({ site }: { site?: Site }): ReactElement {
  const ui = useUi()
  const { width } = useSize()
  const { data: allSites, error } = useData(site ? undefined : allSitesQuery)
  const { findSite, nameSite, columns } = useMemo(() => {
    const byId = new Map(allSites?.map((one) => [one.id, one]))
    const find = (threat: Threat): Site | undefined => site ?? byId.get(threat.site?.id ?? '')
    const name = (threat: Threat): string => {
      const found = find(threat)
      return found ? siteName(found) : threat.site ? `site ${threat.site.id}` : 'Unknown'
    }
    return { findSite: find, nameSite: name, columns: site ? threatColumns : addSiteColumn(name) }
  }, [site, allSites])
  const [view, setView] = useView(site)
  const { ref, since } = view
  const inForce = keysOf(view).filter((name) => (ref ? name === 'ref' : view[name] !== ''))
  const narrowed = inForce.filter((name) => name !== 'since').map((name) => `${name} ${view[name]}`)

  const askReference = (): void =>
    ui.open(
      <Form
        title="Find by reference"
        fields={{ ref: { label: 'Reference', placeholder: 'As the block page shows it', required: true } }}
        onSubmit={async (values) => {
          if (!(await showReference(ui, values.ref))) setView((now) => ({ ...now, ref: values.ref.trim() }))
        }}
      />,
    )
  const askPeriod = (): void =>
    ui.open(
      <Select
        title="Period"
        options={Object.entries(PERIODS).map(([value, label]) => [`Last ${label}`, value] as const)}
        now={since}
        onChoose={(chosen) => setView((now) => ({ ...now, since: chosen }))}
      />,
    )
  return (
    <ListScreen
      title={site ? 'Threats' : 'All threats'}
      // On a wide terminal, the preview explains the status.
      notice={width < WIDE ? BLOCKING_LEGEND : undefined}
      facts={
        ref
          ? [toned(`reference ${ref}, d for all`, 'accent')]
          : [muted(`last ${PERIODS[since] ?? since}`), ...narrowed.map((text) => toned(text, 'accent'))]
      }
      query={{
        key: ['threats', site?.id ?? null, view],
        load: (ctx, paging) => listThreats(ctx, buildFilter(site, view), paging),
        every: () => !ref && FOLLOW_MS,
        isLog: true,
      }}
      staysOnTop
      columns={columns}
      share={site ? undefined : 0.66}
      preview={(threat, format) => [...(site ? [] : [line(muted(nameSite(threat)))]), ...threatDetail(threat, format)]}
      empty={
        ref && !site
          ? 'No attack has that reference.'
          : ref
            ? ui.formatAdvice(
                advice`No attack on this site has that reference. To look at every site: ${astra('threats list', { ref })}`,
              )
            : narrowed.length > 0
              ? 'No such attacks in this time. Press f or d to widen it.'
              : 'No attacks in this time. Press d to change it.'
      }
      command={[
        'threats',
        'list',
        ...(site ? ['--site', site.id] : ['--all-sites']),
        ...inForce.flatMap((name) => [`--${name}`, view[name]]),
      ]}
      web={(threat) => (site ? undefined : threat?.site ? sitePath(threat.site.id, 'threats') : SITES_PATH)}
      bulk
      keys={KEYS}
      actions={({ rows, unmark }) => {
        const attackers = rows.map((threat) => ({ ipAddress: threat.ipAddress, site: findSite(threat) }))
        const onOneSite = attackers.every((one) => one.site === attackers[0]?.site)
        const actions = createAddressHandlers(ui, site ?? (onOneSite ? attackers[0]?.site : undefined), rows)
        const block = offerBlock(ui, { attackers, scope: site ? 'here' : 'attacked', onDone: () => unmark(rows) })
        return {
          ...actions,
          block: block ?? actions.block ?? error?.message,
          trust: actions.trust ?? (onOneSite ? undefined : 'Mark threats of one site only, to trust their addresses.'),
          all: site && (() => ui.go(ALL_THREATS_PATH)),
          period: ref ? () => setView((now) => ({ ...now, ref: '' })) : askPeriod,
          narrow: () => ui.open(<NarrowForm site={site} />),
          reference: askReference,
          stage: offerStagedAttack(ui, site),
        }
      }}
    />
  )
}
