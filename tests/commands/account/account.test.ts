import { describe, expect, it } from 'vitest'
import { chooseChecklistName } from '../../../src/core/inbox/checklist'
import { setUp } from '../../support/cli'
import { codeFor } from '../../support/sign-in'
import { ignoreWrites, rewrite, standInBrowser } from './support'

describe('account', () => {
  it('changes the name and the time zone, in its proper spelling', async () => {
    const { astra } = await setUp()
    expect((await astra('account update --first-name " Zoë " --timezone america/new_york')).code).toBe(0)
    expect((await astra('account view --json')).json).toMatchObject({ firstName: 'Zoë', timezone: 'America/New_York' })
    expect((await astra('account update --timezone Asia/Kolkata --json')).json.timezone).toBe('Asia/Kolkata')
  })

  it.each([
    ['account update', 'nothing to change'],
    ['account update --timezone berlin', 'Europe/Berlin'],
    ['account update --timezone Mars/Olympus', 'not a time zone'],
    ['account update --last-name " "', 'is empty'],
    ['account alerts --on vulns', 'vuln.status'],
    ['account alerts --on vuln --off vuln', 'both'],
    ['teams invite nobody', 'not a valid email'],
    ['2fa enable --otp 12', '6 or 8 digits'],
    ['subscriptions set-state 1 "a b" --yes', 'cannot be a state'],
    ['open nowhere', 'threats'],
    ['open threats --project Storefront', 'not a page of a project'],
    ['login --google --microsoft', 'cannot be used with'],
  ])('%s is refused before anything is sent', async (line, says) => {
    const { astra, writes } = await setUp()
    const { code, stderr } = await astra(line)
    expect([code, writes()]).toEqual([2, []])
    expect(stderr).toContain(says)
  })

  it('verifies an account once', async () => {
    const { astra, writes } = await setUp({ as: 'newcomer' })
    expect((await astra('account verify --json')).json.isVerified).toBe(true)
    expect((await astra('account verify')).stdout).toContain('already')
    expect(writes()).toHaveLength(1)
  })

  it.each(['demo', 'newcomer'] as const)('sets alerts, whether or not %s has any stored', async (as) => {
    const { astra } = await setUp({ as })
    expect((await astra('account alerts --on updates --off vuln,scan.auth')).code).toBe(0)
    const { rows } = await astra('account alerts')
    expect(rows).toHaveLength(13)
    expect(Object.fromEntries(rows)).toMatchObject({
      updates: 'true',
      vuln: 'false',
      'scan.auth': 'false',
      'vuln.status': as === 'demo' ? 'true' : '',
    })
  })
})

describe.each([
  ['account update --timezone UTC', 'demo', false],
  ['account verify', 'newcomer', false],
  ['account alerts --on updates', 'demo', false],
  ['2fa enable --otp 123456', 'demo', false],
  ['2fa disable --otp 4821-7730', 'totp', true],
  ['teams update --name Other', 'demo', false],
  ['teams invite new@example.com', 'demo', false],
  ['orgs invite new@example.com', 'demo', false],
  ['teams remove member@example.com', 'demo', true],
  ['subscriptions create --plan scanner-monthly', 'demo', true],
  ['subscriptions set-state 1 cancel', 'demo', true],
] as const)('%s', (line, as, needsConsent) => {
  it('is stopped by --dry-run, --read-only and a lack of consent, and a 200 alone does not confirm it', async () => {
    const { astra, sandbox, writes } = await setUp({ as })
    expect((await astra(`${line} --dry-run`)).code).toBe(0)
    expect((await astra(`${line} --yes --read-only`)).code).toBe(3)
    if (needsConsent) expect((await astra(`${line} --json`)).error.code).toBe('consent_required')
    expect(writes()).toEqual([])
    ignoreWrites(sandbox)
    expect((await astra(`${line} --yes --json`)).error.code).toBe('unconfirmed')
  })
})

describe('2fa', () => {
  it('is turned on over two runs, and off with a backup code', async () => {
    const { astra } = await setUp()
    const first = await astra('2fa enable --json')
    expect([first.code, first.json.uri]).toEqual([3, expect.stringContaining(first.json.secret)])
    expect((await astra(`2fa enable --otp ${codeFor({ totpSecret: 'A'.repeat(32) })}`)).code).toBe(2)
    const { backupCodes } = (await astra(`2fa enable --json --otp ${codeFor({ totpSecret: first.json.secret })}`)).json
    expect((await astra('2fa status --json')).json).toMatchObject({ enabled: true, backupCodesLeft: 8 })
    expect((await astra('2fa disable --yes --json')).error.code).toBe('code_required')
    expect((await astra(`2fa disable --yes --json --otp ${backupCodes[0]}`)).json.enabled).toBe(false)
  })

  it('shows the backup codes even when the change cannot be read back', async () => {
    const { astra, sandbox } = await setUp()
    const { secret } = (await astra('2fa enable --json')).json
    rewrite(sandbox, '/api/2fa/options', () => ({ methods: [] }))
    const { code, stdout } = await astra(`2fa enable --otp ${codeFor({ totpSecret: secret })}`)
    expect(code).toBe(6)
    expect(stdout).toContain(sandbox.state.users[0].backupCodes![7])
    expect(stdout).not.toContain('is on')
  })

  it('does not report an unreadable reply as "off"', async () => {
    const { astra, sandbox } = await setUp({ as: 'totp' })
    rewrite(sandbox, '/api/2fa/options', ({ methods }) => ({ factors: methods }))
    expect((await astra('2fa status')).code).toBe(5)
  })
})

describe('teams and organizations', () => {
  it('invites once, and removes by email, name or piped id', async () => {
    const { astra, writes } = await setUp()
    const emails = async () => (await astra('teams members')).rows.map((row) => row[1])
    const { json } = await astra('teams invite New@Example.com --json')
    expect((await astra('teams invite new@example.com')).stdout).toContain('already')
    expect([writes().length, (await emails())[0]]).toEqual([1, 'new@example.com'])
    expect((await astra('teams remove - "team member" SSO@example.com --yes', { stdin: json.id })).code).toBe(0)
    expect((await emails()).sort()).toEqual(
      ['demo', 'emailcode', 'owner', 'totp8', 'totp'].map((name) => `${name}@example.com`),
    )
  })

  it('reports a removal that the server refuses, and does the rest', async () => {
    const { astra } = await setUp()
    const { code, json } = await astra('teams remove owner@example.com member@example.com --yes --json')
    expect([code, json.removed.length, json.failed[0].reason]).toEqual([7, 1, expect.stringContaining('owner')])
  })

  it('never removes a member of another team when the server ignores filters', async () => {
    const { astra, sandbox, writes } = await setUp({ quirks: { ignoreFilters: true } })
    expect((await astra('teams remove newcomer@example.com --yes')).code).toBe(4)
    for (const row of sandbox.state.teamMembers) if (row.team === '2') row.team = undefined as never
    expect((await astra('teams remove newcomer@example.com --yes')).code).toBe(6)
    expect(writes()).toEqual([])
  })

  it('asks which team when there are several', async () => {
    const { astra, sandbox } = await setUp()
    sandbox.state.teamMembers.push({ id: '99', team: '2', member: '1', role: 'member', createdAt: '' })
    expect((await astra('teams view --json')).error).toMatchObject({
      code: 'ambiguous',
      hint: expect.stringContaining('New Company'),
    })
    expect((await astra('teams update --team "new company" --name Renamed --json')).json).toMatchObject({
      id: '2',
      name: 'Renamed',
    })
  })

  it("lists an organization's members, and only its own projects", async () => {
    const { astra, sandbox } = await setUp({ quirks: { ignoreFilters: true } })
    await astra('orgs invite sso@example.com')
    expect((await astra('orgs members')).rows).toHaveLength(4)
    sandbox.state.teams[1].organization = '2'
    sandbox.state.projects[0].team = '2'
    const names = (await astra('orgs projects --jq .[].name')).stdout
    expect(names).toContain('Mobile API')
    expect(names).not.toContain('Storefront')
  })
})

describe('billing', () => {
  it('subscribes, pauses, resumes and cancels', async () => {
    const { astra } = await setUp()
    const { json } = await astra('subscriptions create --plan Scanner --yes --json')
    expect(json).toMatchObject({ status: 'trialing', trialDaysRemaining: 7, plan: { slug: 'scanner-monthly' } })
    for (const [state, status] of [
      ['pause', 'paused_billing'],
      ['active', 'active'],
      ['cancel', 'deleted'],
    ])
      expect((await astra(`subscriptions set-state ${json.id} ${state} --yes --json`)).json.status).toBe(status)
    expect((await astra(`subscriptions set-state ${json.id} resume --yes`)).code).toBe(2)
    expect((await astra('subscriptions list --status deleted')).rows.map(([id]) => id)).toEqual([json.id])
    expect((await astra('subscriptions receipts Storefront --json')).json).toMatchObject([
      { amount: 5000, currency: 'USD' },
    ])
  })

  it('does not subscribe twice when the reply is lost', async () => {
    const { astra, sandbox, writes } = await setUp()
    sandbox.intercept = async (request, next) => (request.method === 'POST' ? (await next(), 'drop') : next())
    expect((await astra('subscriptions create --plan expert-yearly --yes --json')).json.status).toBe('pending_payment')
    expect(writes()).toHaveLength(1)
  })

  it('sends the payment to the browser, after consent', async () => {
    const { astra, dir, sandbox } = await setUp()
    const browser = standInBrowser(dir)
    expect((await astra('checkout --plan expert-yearly')).code).toBe(2)
    await astra('checkout --plan expert-yearly --upgrade 2 --yes', { env: browser.env, columns: 80 })
    await expect.poll(browser.opened).toBe(`${sandbox.url}/sandbox/payment?plan=expert-yearly`)
  })

  it('offers the upgrade to the owner alone', async () => {
    const { astra, sandbox, writes } = await setUp({ as: 'member' })
    expect((await astra('checkout --plan expert-yearly --upgrade 2 --yes')).code).toBe(3)
    expect(writes()).toEqual([])
    expect((await astra('subscriptions view 2')).stdout).not.toContain('upgrade')
    expect((await astra('subscriptions view 2', { env: { ASTRA_TOKEN: sandbox.tokenFor('demo') } })).stdout).toContain(
      '--upgrade 2',
    )
  })

  it.each(['file:///tmp/page.html', 'page.html', null])('does not hand %s to the browser', async (url) => {
    const { astra, sandbox } = await setUp()
    rewrite(sandbox, '/api/checkout', () => ({ url }))
    expect(await astra('checkout --plan expert-yearly --yes')).toMatchObject({ code: 5, stdout: '' })
  })
})

describe('navigation', () => {
  it.each([
    ['open', '/'],
    ['open security', '/my-account/security'],
    ['open threats -s shop.example.com', '/waf/1/threats'],
    ['open -p "mobile api"', '/vapt/2/web-scan'],
    ['open issues --audit 13', '/vapt/1/vulnerabilities?audit=13'],
    ['open https://elsewhere.example/waf/2/settings', '/waf/2/settings'],
    ['notifications open 11', '/vapt/1/vulnerabilities/41#Comments'],
  ])('%s', async (line, path) => {
    const env = { ASTRA_DASHBOARD_URL: 'http://127.0.0.1:9' }
    expect((await (await setUp()).astra(line, { env })).stdout).toBe(`http://127.0.0.1:9${path}\n`)
  })

  it('opening a notification reads it, unless it is pinned', async () => {
    const { astra } = await setUp()
    const state = async (id: number) => (await astra(`notifications open ${id} --json`)).json.notification.state
    expect([await state(11), await state(4)]).toEqual(['closed', 'pinned'])
  })

  it('signs in to the support portal', async () => {
    const { astra, sandbox } = await setUp()
    expect((await astra('tickets portal')).stdout).toBe(`${sandbox.url}/sandbox/support?user=1\n`)
  })

  it('shows the whole posts, without a sign-in, whatever lies between them', async () => {
    const { astra, sandbox } = await setUp({ as: null })
    rewrite(sandbox, '/api/beamer/posts', (posts) => [null, { translations: 'none' }, ...posts])
    expect((await astra('whats-new --json')).json.map(({ id }: any) => id)).toEqual(['1', '2', '4'])
    expect((await astra('whats-new')).stdout).toContain('A lightning scan is short')
  })
})

describe('checklist', () => {
  it.each([
    ['Storefront', 'vulnerability resolution compliance vetted-scan rescan report'],
    ['"Mobile API"', 'vulnerability resolution compliance vetted-scan report'],
    ['"Cloud Account"', 'vetted-scan'],
  ])('of %s', async (project, available) => {
    const { json } = await (await setUp()).astra(`checklist -p ${project} --json`)
    expect(json.steps.flatMap((step: any) => (step.available ? [step.id] : [])).join(' ')).toBe(available)
  })

  it('says why a tour has to wait', async () => {
    const { astra, sandbox } = await setUp()
    expect(await astra('checklist vetted-scan -p "Partner Portal"')).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('is running'),
    })
    sandbox.state.projects[0].currentAudit = '13'
    expect((await astra('checklist certificate -p Storefront')).code).toBe(0)
  })

  it.each([
    ['employee', '2025-01-01T00:00:00Z', 0],
    ['demo', '2021-12-31T23:00:00Z', 0],
    ['demo', '2022-01-01T00:00:00Z', 7],
  ] as const)('%s, made on %s, gets %i tours', async (as, createdAt, count) => {
    const { astra, sandbox } = await setUp({ as })
    for (const user of sandbox.state.users) user.createdAt = createdAt
    expect((await astra('checklist -p 1 --json')).json.steps).toHaveLength(count)
  })

  it.each([
    ['pentest-yearly', '2021-06-01', 'pentest-old'],
    ['pentest-yearly', '2024-06-01', 'pentest-one'],
    ['pentest-two', '2024-06-01', 'pentest-two'],
    ['expert-monthly-5', '2021-06-01', 'expert-monthly-5'],
    ['scanner-monthly', '2021-06-01', 'scanner-old'],
    [null, null, 'scanner'],
  ])('for %s of %s is %s', (slug, createdAt, name) => expect(chooseChecklistName(slug, createdAt)).toBe(name))
})
