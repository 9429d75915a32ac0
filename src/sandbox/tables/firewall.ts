import type { FirewallTables } from './rows'
import { under, type Shapes } from './shape'

export const firewall: Shapes<keyof FirewallTables> = {
  sites: {
    type: 'Site',
    path: '/api/waf/sites',
    ...under('team', 'teams'),
    hidden: ['settings', 'unreachable', 'ignoresSyncs', 'attack'],
  },
  ipRules: { type: 'IpRule', path: '/api/waf/ip-rules', ...under('site', 'sites') },
  threats: { type: 'Threat', path: '/api/waf/threats', ...under('site', 'sites') },
  logins: { type: 'Login', path: '/api/waf/logins', ...under('site', 'sites') },
  boosters: { type: 'Booster', path: '/api/waf/boosters', ...under('site', 'sites') },
  wafRules: { type: 'Rule', path: '/api/waf/rules' },
  malwareScans: { type: 'Scan', path: '/api/waf/plugins/scanner/scans', ...under('site', 'sites') },
  malwareIssues: { type: 'ScanIssue', path: '/api/waf/plugins/scanner/issues', ...under('scan', 'malwareScans') },
  updateJobs: { type: 'UpdateJob', path: '/api/waf/client/update-jobs', ...under('site', 'sites') },
}
