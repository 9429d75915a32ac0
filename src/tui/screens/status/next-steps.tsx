// For each status item, the screen that Enter opens and the action that fixes the item from Home.
import { reconnectSite, syncSites } from '../../../actions/firewall/connection'
import { repeatOnEachSite } from '../../../actions/firewall/fleet'
import { scanForMalware, updatePlugin } from '../../../actions/firewall/jobs'
import { setProtection } from '../../../actions/firewall/protection'
import { resolveIssues } from '../../../actions/pentest/resolve'
import { entryOf } from '../../../base/json'
import { issuePath, projectPath, sitePath, SITES_PATH } from '../../../core/dashboard'
import { CERTIFICATES_PATH } from '../../../core/pentest/certificates'
import type { FoldedItem } from '../../../core/status/fold'
import type { Item, StatusTarget } from '../../../core/status/items'
import { explainAccountRefusal, type Handler } from '../../keys'
import type { Ui } from '../../ui'
import { createActionHandler } from '../../widgets/perform'
import type { PickerChoice } from '../../widgets/picker'
import { offerBlock } from '../firewall/block-attacker'
import { offerAuditorPicker } from '../pentest/auditor-actions'
import { ResolveMenu } from '../pentest/issue-resolve'

export function subjectPath({ site, project }: StatusTarget): string | undefined {
  return site ? sitePath(site.id) : project ? projectPath(project.id) : undefined
}

export function findItemPath(item: FoldedItem): string | undefined {
  const { kind, site, project, records, command } = item
  if (item.members) return SITES_PATH
  if (site && kind === 'under_attack') return sitePath(site.id, 'threats')
  if (project && records?.issue) return issuePath(project.id, records.issue.id, records.issue.audit?.id)
  if (project && records?.audit) return projectPath(project.id, 'web-scan', records.audit.id)
  if (site && ['malware_found', 'never_scanned', 'scan_outdated'].includes(kind))
    return sitePath(site.id, 'malware-scan')
  if (site && kind === 'plugin_not_set_up') return sitePath(site.id, 'getting-started')
  if (kind === 'certificate_ending') return `${CERTIFICATES_PATH}/${encodeURIComponent(command.args.join())}`
  return kind === 'trial_ending' ? '/my-account/subscriptions' : subjectPath(item)
}

/** Returns a handler that opens the block dialog for the top source of an incident. */
export function offerIncidentBlock(ui: Ui, { attack, records }: Item): Handler {
  const ipAddress = attack?.topSource?.ipAddress ?? null
  return offerBlock(ui, { attackers: [{ ipAddress, site: records?.site }], scope: 'attacked' })
}

/** Returns the action that fixes an item. Labels are imperative, and short enough for the footer. */
export function findRemedy(ui: Ui, { kind, command, members, records = {} }: FoldedItem): PickerChoice | undefined {
  if (members) {
    const fleet = { sites: members.flatMap((member) => member.records?.site ?? []), only: undefined, byPattern: false }
    const scanAll = createActionHandler(
      ui,
      repeatOnEachSite(scanForMalware),
      { fleet, inputFor: (site) => ({ site }) },
      { ask: true },
    )
    return { label: `scan all ${members.length}`, choose: explainAccountRefusal(ui, scanForMalware) ?? scanAll }
  }
  const { issue, audit, site } = records
  if (issue)
    return {
      label: 'resolve',
      choose: explainAccountRefusal(ui, resolveIssues) ?? (() => ui.open(<ResolveMenu issues={[issue]} />)),
    }
  if (audit && kind === 'audit_unassigned') return { label: 'assign', choose: offerAuditorPicker(ui, audit) }
  if (!site) return undefined
  // Home's rows can move during a refresh, so each action asks for confirmation and names its site.
  const ask = { ask: true }
  const sites = [site]
  const remedies = {
    'protection set': {
      label: 'start blocking',
      choose: createActionHandler(ui, setProtection, { sites, level: 'blocking' }, ask),
    },
    'sites reconnect': { label: 'reconnect', choose: createActionHandler(ui, reconnectSite, { site }, ask) },
    'sites sync': { label: 'sync', choose: createActionHandler(ui, syncSites, { sites }, ask) },
    'plugin update': { label: 'update plugin', choose: createActionHandler(ui, updatePlugin, { site }, ask) },
    'malware scan': { label: 'scan', choose: createActionHandler(ui, scanForMalware, { site }, ask) },
    'malware findings': { label: 'scan again', choose: createActionHandler(ui, scanForMalware, { site }, ask) },
  }
  return entryOf(remedies, command.command)
}
