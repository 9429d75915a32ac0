import { get, patch, post, SIGN_IN, WRITES, type Route } from './route'

export const account = {
  'auth.token': post('/oauth/v2/token', 'seen', { ...SIGN_IN, note: 'The `backup_code` type is a guess' }),
  'auth.email-code': post('/api/auth/email-code', 'named', SIGN_IN),
  'auth.login': post('/api/auth/login', 'named', SIGN_IN),
  'auth.google': post('/api/auth/google', 'named', SIGN_IN),
  'auth.microsoft-check': get('/api/auth/microsoft/check', 'named', SIGN_IN),
  'auth.revoke-all': get('/api/users/{id}/revoke-all-access-tokens', 'named', WRITES),

  'users.me': get('/api/me', 'named'),
  'users.verify': get('/api/users/{id}/verify', 'named', WRITES),
  'users.auditors': get('/api/users/{id}/all-auditors', 'named'),
  'notifications.list': get('/api/notifications', 'named'),
  'notifications.view': get('/api/notifications/{id}', 'guess'),
  'notifications.update': patch('/api/notifications/{id}', 'named'),
  'notifications.read-all': post('/api/notifications/mark-all-read', 'named'),
  'tickets.create': post('/api/waf/users/{id}/ticket', 'named', { note: 'The wording of `type` is a guess' }),
} satisfies Record<string, Route>
