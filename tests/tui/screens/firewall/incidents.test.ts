import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { addAttacks } from '../../../support/attacks'
import { openUi } from '../../../support/ui'

type Ui = Awaited<ReturnType<typeof openUi>>

const DAY = 86_400_000
const ALL_THREATS = '/waf/my-websites/threats'

/** One address attacks the docs and the shop, and another address of its network attacks the blog. */
function attack({ sandbox }: Pick<Ui, 'sandbox'>) {
  sandbox.state.threats.length = 0
  sandbox.state.logins.length = 0
  sandbox.state.ipRules.length = 0
  addAttacks(sandbox, '2', 3, { ipAddress: '203.0.113.9', newestMs: 600_000 })
  addAttacks(sandbox, '5', 3, { newestMs: 600_000 })
  addAttacks(sandbox, '1', 40)
}

const rules = ({ sandbox }: Ui) => sandbox.state.ipRules.map(({ site, ipAddress }) => `${site} ${ipAddress}`).sort()

describe('the block dialog', () => {
  test.each([
    ['the address on the sites that it attacked', [], ['1', '5'], '203.0.113.66'],
    ['the network on the sites that it attacked', ['right'], ['1', '2', '5'], '203.0.113.0/24'],
    ['the address on all sites', ['tab', 'right'], ['1', '2', '3', '4', '5', '6'], '203.0.113.66'],
  ])('blocks %s, with an expiry', async (_, keys, sites, blocked) => {
    const ui = await openUi(ALL_THREATS, { before: attack })
    await ui.see(/All threats · 46[^]*▸ .*shop\.example\.com/)
    await ui.press('b')
    await ui.see(/203\.0\.113\.66 attacked shop\.example\.com, docs\.example\.com[^]*0\/24 also attacked blog/)
    await ui.press(...keys, 'enter')
    await ui.see('Add IP rules')
    expect(rules(ui)).toEqual([])
    await ui.press('y')
    await expect.poll(() => rules(ui)).toEqual(sites.map((site) => `${site} ${blocked}`))
    expect(Math.round((Date.parse(String(ui.sandbox.state.ipRules[0].expiresAt)) - Date.now()) / DAY)).toBe(7)
  })

  test('still blocks on this site when the attacks on other sites cannot be read', async () => {
    const ui = await openUi('/waf/1/threats', { before: attack })
    await ui.see('Threats · 40')
    ui.sandbox.intercept = async (request, next) =>
      /threats\?(?!.*site=)/.test(request.url) ? Response.json({ detail: 'No.' }, { status: 403 }) : next()
    await ui.press('b')
    await ui.see('More sites may have been attacked')
    await ui.press('enter')
    await expect.poll(() => rules(ui)).toEqual(['1 203.0.113.66'])
  })
})

test('Sites charts the last day, and marks the site that is under attack', async () => {
  const ui = await openUi('/waf/my-websites', { before: attack, size: [80, 24] })
  await ui.see(/shop\.example\.com .*▁{7}█ 40 !/)
  expect(ui.screen()).toMatch(/docs\.example\.com .*▁{7}▃ 3 /)
  await ui.press('T')
  await ui.see('Stopped request refused  Blocked address banned')
})

test('Sites lists the site that is under attack first, with its whole domain and count at 60 columns', async () => {
  const ui = await openUi('/waf/my-websites', { before: attack, size: [60, 18] })
  await ui.see(/DOMAIN.*\n.*shop\.example\.com .*█ 40 !/)
})

describe('Home', () => {
  test('shows an attack with no key pressed', async () => {
    vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] })
    onTestFinished(() => void vi.useRealTimers())
    const ui = await openUi('/')
    await ui.see('in 6 sites')
    addAttacks(ui.sandbox, '2', 40, { blockingStatus: 'monitored' })
    vi.advanceTimersByTime(15_000)
    await ui.see(/critical +blog\.example\.com +Under attack: 40/)
  })

  test('forgets its filter on leaving and in the next run, and ignores a stored filter', async () => {
    const ui = await openUi('/')
    await ui.see('in 6 sites')
    await ui.press('/')
    await ui.paste('never')
    await ui.press('enter')
    await ui.see('/never')
    expect(ui.screen()).not.toContain('critical')
    await (await openUi('/', { world: ui })).see(/in 6 sites[^]*critical/)
    await ui.press('tab')
    await ui.see('Sites · 6')
    await ui.press('~')
    await ui.see(/Needs you[^]*critical/)
    await ui.ctx.profile.update((here) => (here.lists = { '/': { filter: 'never' } }))
    await (await openUi('/', { world: ui })).see(/in 6 sites[^]*critical/)
  })

  test('r on a folded row scans all of its sites, after one question', async () => {
    const ui = await openUi('/', { extraSites: 3 })
    await ui.see(/in 9 sites[^]*5 sites have never/)
    const before = ui.sandbox.state.malwareScans.length
    await ui.press('/')
    await ui.paste('"have never"')
    await ui.press('enter')
    await ui.see('r scan all 5')
    await ui.press('r')
    await ui.see('on 5 sites?')
    await ui.press('y')
    await expect.poll(() => ui.sandbox.state.malwareScans.length).toBe(before + 5)
  })

  test('offers an empty account the first steps', async () => {
    const ui = await openUi('/', {
      as: 'newcomer',
    })
    await ui.see(/First steps[^]*Add a site[^]*Add a project[^]*Try the demo/)
    await ui.press('g', 'enter')
    await ui.see('Built on')
  })
})
