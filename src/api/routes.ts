export type Method = 'GET' | 'POST' | 'PATCH' | 'PUT' | 'DELETE'

/**
 * How sure we are of a route. `seen`: in Astra's public plugin or CI script. `named`: the dashboard is known to
 * make the call, and the path follows the seen conventions. `guess`: only a page or a family of paths is known.
 */
export type Evidence = 'seen' | 'named' | 'guess'

export interface Route {
  method: Method
  path: string
  evidence: Evidence
  /** Retries, `--dry-run` and the read-only guards go by this mark, never by the method: some GETs write. */
  writes: boolean
  /** Sent without a bearer token. */
  public?: true
  /** Part of signing in, which read-only mode always allows. */
  signIn?: true
  note?: string
}

type Marks = Partial<Pick<Route, 'writes' | 'public' | 'signIn' | 'note'>>

function route(method: Method): (path: string, evidence: Evidence, marks?: Marks) => Route {
  return (path, evidence, marks) => ({ method, path, evidence, writes: method !== 'GET', ...marks })
}

const [get, post, patch, del] = [route('GET'), route('POST'), route('PATCH'), route('DELETE')]
const SIGN_IN: Marks = { public: true, signIn: true, writes: true }
const WRITES: Marks = { writes: true }

export const routes = {
  // Sign-in
  'auth.token': post('/oauth/v2/token', 'seen', { ...SIGN_IN, note: 'The `backup_code` type is a guess' }),
  'auth.email-code': post('/api/auth/email-code', 'named', SIGN_IN),
  'auth.login': post('/api/auth/login', 'named', SIGN_IN),
  'auth.google': post('/api/auth/google', 'named', SIGN_IN),
  'auth.microsoft-check': get('/api/auth/microsoft/check', 'named', SIGN_IN),
  'auth.revoke-all': get('/api/users/{id}/revoke-all-access-tokens', 'named', WRITES),

  // Firewall
  'sites.list': get('/api/waf/sites', 'named'),
  'sites.view': get('/api/waf/sites/{id}', 'seen'),
  'sites.create': post('/api/waf/sites', 'named'),
  'sites.update': patch('/api/waf/sites/{id}', 'seen'),
  'sites.delete': del('/api/waf/sites/{id}', 'named'),
  'sites.settings': get('/api/waf/sites/{id}/settings', 'seen'),
  'sites.set-settings': post('/api/waf/sites/{id}/settings', 'named'),
  'sites.set-state': patch('/api/waf/sites/{id}/state', 'seen'),
  'sites.gatekeeper': get('/api/waf/sites/{id}/gatekeeper', 'named'),
  'sites.sync-check': get('/api/waf/sites/{id}/sync-check', 'named'),
  'sites.sync': post('/api/waf/sites/{id}/sync', 'named'),
  'sites.top-attackers': get('/api/waf/sites/{id}/top-attackers', 'named', { note: 'The row shape is a guess' }),
  'sites.attack-origin': get('/api/waf/sites/{id}/attack-origin', 'named', { note: 'The row shape is a guess' }),
  'ip-rules.list': get('/api/waf/ip-rules', 'seen'),
  'ip-rules.view': get('/api/waf/ip-rules/{id}', 'named'),
  'ip-rules.create': post('/api/waf/ip-rules', 'named'),
  'ip-rules.update': patch('/api/waf/ip-rules/{id}', 'named'),
  'ip-rules.delete': del('/api/waf/ip-rules/{id}', 'named'),
  'threats.list': get('/api/waf/threats', 'guess', { note: 'The fields are seen' }),
  'threats.view': get('/api/waf/threats/{id}', 'guess'),
  'logins.list': get('/api/waf/logins', 'guess', { note: 'The fields are seen' }),
  'boosters.list': get('/api/waf/boosters', 'seen'),
  'boosters.view': get('/api/waf/boosters/{id}', 'guess'),
  'boosters.create': post('/api/waf/boosters', 'guess'),
  'boosters.update': patch('/api/waf/boosters/{id}', 'guess'),
  'boosters.delete': del('/api/waf/boosters/{id}', 'guess'),
  'waf-rules.list': get('/api/waf/rules', 'seen'),
  'malware-scans.list': get('/api/waf/plugins/scanner/scans', 'guess', { note: 'The names of the states are guesses' }),
  'malware-scans.view': get('/api/waf/plugins/scanner/scans/{id}', 'guess'),
  'malware-scans.create': post('/api/waf/plugins/scanner/scans', 'guess'),
  'malware-findings.list': get('/api/waf/plugins/scanner/issues', 'guess', { note: 'The fields are seen' }),
  'update-jobs.list': get('/api/waf/client/update-jobs', 'named'),
  'update-jobs.view': get('/api/waf/client/update-jobs/{id}', 'guess'),
  'update-jobs.create': post('/api/waf/client/update-jobs', 'named'),
  'plugin.versions': get('/api/waf/client/versions', 'named'),

  // Pentest
  'projects.list': get('/api/vapt/projects', 'named'),
  'projects.view': get('/api/vapt/projects/{id}', 'named'),
  'projects.bounty-and-loss': get('/api/vapt/projects/{id}/total-bounty-and-loss', 'named', {
    note: '`{totalBounty, totalLoss}` is a guess',
  }),
  'projects.score': get('/api/vapt/projects/{id}/security-score', 'named', { note: '`{score}` is a guess' }),
  'audits.list': get('/api/vapt/audits', 'named', {
    note: '`automatedScanType`, `deliveryStatus`, `dueAt` are guesses',
  }),
  'audits.view': get('/api/vapt/audits/{id}', 'named'),
  'audits.create': post('/api/vapt/audits', 'named'),
  'audits.update': patch('/api/vapt/audits/{id}', 'named'),
  'audits.score': get('/api/vapt/audits/{id}/security-score', 'named', { note: '`{score}` is a guess' }),
  'audits.set-delivery': patch('/api/vapt/audits/{id}/state-audit-delivery', 'named', {
    note: '`{state: "cancelled"}` is a guess',
  }),
  'issues.list': get('/api/vapt/issues', 'named'),
  'issues.view': get('/api/vapt/issues/{id}', 'named'),
  'issues.set-state': patch('/api/vapt/issues/{id}/state', 'named'),
  'issues.mark-solved': get('/api/vapt/issues/{id}/mark-all-findings-as-solved', 'named', WRITES),
  'issues.email': get('/api/vapt/issues/{id}/email', 'named', WRITES),
  'labels.list': get('/api/vapt/labels', 'named'),
  'findings.list': get('/api/vapt/findings', 'named'),
  'comments.list': get('/api/vapt/comments', 'named'),
  'comments.create': post('/api/vapt/comments', 'named', { note: '`content` is a guess' }),
  'auditors.list': get('/api/vapt/auditor', 'named'),
  'auditors.assign': post('/api/vapt/audit-auditors', 'named'),
  'verification.verify': get('/api/vapt/verification/{id}/verify', 'named', WRITES),
  'verification.verify-manually': get('/api/vapt/manual/{id}/verify', 'named', WRITES),

  // Account and inbox
  'users.me': get('/api/me', 'named'),
  'users.verify': get('/api/users/{id}/verify', 'named', WRITES),
  'users.auditors': get('/api/users/{id}/all-auditors', 'named'),
  'notifications.list': get('/api/notifications', 'named'),
  'notifications.view': get('/api/notifications/{id}', 'guess'),
  'notifications.update': patch('/api/notifications/{id}', 'named'),
  'notifications.read-all': post('/api/notifications/mark-all-read', 'named'),
  'tickets.create': post('/api/waf/users/{id}/ticket', 'named', { note: 'The wording of `type` is a guess' }),

  // CI webhook
  'ci.start': post('/webhooks/integrations/ci-cd', 'seen', { public: true }),
  'ci.status': post('/webhooks/integrations/ci-cd/scan-status', 'seen', { public: true, writes: false }),
} satisfies Record<string, Route>

export type RouteName = keyof typeof routes
