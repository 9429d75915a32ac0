// Where each thing that needs the user leads, and what can be done about it on the spot.
import { reconnectSite, syncSites } from '../../../actions/firewall/connection'
import { scanForMalware, updatePlugin } from '../../../actions/firewall/jobs'
import { setProtection } from '../../../actions/firewall/protection'
import { assignAuditors } from '../../../actions/pentest/auditors'
import { resolveIssues } from '../../../actions/pentest/resolve'
import type { Site } from '../../../api/firewall/sites'
import { issuePath, projectPath, sitePath } from '../../../core/dashboard'
import { CERTIFICATES_PATH } from '../../../core/pentest/certificates'
import type { Item, Subject } from '../../../core/status/items'
import type { OfferedAction } from '../../keys'
import type { Ui } from '../../ui'
import { performs } from '../../widgets/perform'
import { AuditorPicker } from '../pentest/auditor-actions'
import { ResolveMenu } from '../pentest/issue-resolve'

export function subjectPath({ site, project }: Subject): string | undefined {
  return site ? sitePath(site.id) : project ? projectPath(project.id) : undefined
}

export function itemPath(item: Item): string | undefined {
  const { kind, site, project, records, command } = item
  if (project && records?.issue) return issuePath(project.id, records.issue.id, records.issue.audit?.id)
  if (project && records?.audit) return projectPath(project.id, 'web-scan', records.audit.id)
  if (site && (kind === 'malware_found' || kind === 'never_scanned')) return sitePath(site.id, 'malware-scan')
  if (site && kind === 'plugin_not_set_up') return sitePath(site.id, 'getting-started')
  if (kind === 'certificate_ending') return `${CERTIFICATES_PATH}/${encodeURIComponent(command.args.join())}`
  return kind === 'trial_ending' ? '/my-account/subscriptions' : subjectPath(item)
}

export interface Remedy {
  /** In the imperative, and short enough for the footer. */
  label: string
  action: OfferedAction
  /** A string says why it cannot be done. */
  run: string | (() => unknown)
}

/** The rows change by themselves, so each of these asks first, and names its site. */
function siteRemedy(ui: Ui, command: string | undefined, site: Site): Remedy | undefined {
  const ask = { ask: true }
  switch (command) {
    case 'protection set': {
      const run = performs(ui, setProtection, { sites: [site], level: 'blocking' }, ask)
      return { label: 'start blocking', action: setProtection, run }
    }
    case 'sites reconnect':
      return { label: 'reconnect', action: reconnectSite, run: performs(ui, reconnectSite, { site }, ask) }
    case 'sites sync':
      return { label: 'sync', action: syncSites, run: performs(ui, syncSites, { sites: [site] }, ask) }
    case 'plugin update':
      return { label: 'update plugin', action: updatePlugin, run: performs(ui, updatePlugin, { site }, ask) }
    case 'malware scan':
    case 'malware findings': {
      const label = command === 'malware scan' ? 'scan' : 'scan again'
      return { label, action: scanForMalware, run: performs(ui, scanForMalware, { site }, ask) }
    }
    default:
      return undefined
  }
}

export function remedyFor(ui: Ui, { kind, command, records = {} }: Item): Remedy | undefined {
  const { issue, audit, site } = records
  if (issue) return { label: 'resolve', action: resolveIssues, run: () => ui.open(<ResolveMenu issues={[issue]} />) }
  if (audit && kind === 'audit_unassigned')
    return { label: 'assign', action: assignAuditors, run: () => ui.open(<AuditorPicker audit={audit} />) }
  return site && siteRemedy(ui, command.command, site)
}
