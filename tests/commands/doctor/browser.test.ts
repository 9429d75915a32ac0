import { describe, expect, it } from 'vitest'
import { DIALECTS } from '../../../src/sandbox'
import { DASHBOARD_CLIENT } from '../../../src/sandbox/account/sign-in'
import { setUpCustomer } from '../../support/customer'
import { hasChromium, typePassword } from '../../support/browser'

describe.skipIf(!hasChromium)('doctor --fix --browser', () => {
  it('learns paths from the open dashboard, shows what is unconfirmed, and stores the tokens that the page rotates', async () => {
    // Nothing but the dashboard's own calls can reveal this path.
    const paths = { '/api/vapt/comments': '/api/v9/vapt/comments' }
    const quirks = { dialect: { ...DIALECTS.closed, paths } }
    const world = await setUpCustomer('the sandbox page', { quirks, logsProtocol: true })
    const { astra, browser, sandbox, readCredentials } = world
    await world.signIn()
    const before = readCredentials().tokens
    await astra('doctor --fix --yes')
    expect((await astra('comments list 41')).code).toBe(5)

    const { seen, done } = world.start('doctor --fix --browser --yes')
    const page = await browser.findWindow()
    await page.waitForSelector('nav button')
    await expect.poll(() => seen.stderr).toContain('Not seen yet: Gate (list the projects)')
    sandbox.expireAccessTokens()
    for (const [title, lastList] of [
      ['Projects', 'audits'],
      ['Issues', 'comments'],
    ]) {
      await page.locator(`button::-p-text(${title})`).click()
      await page.waitForSelector(`li::-p-text(${lastList})`)
    }
    await expect.poll(() => seen.stderr).toContain('Not seen yet: Triage (add a comment)')
    await expect.poll(() => readCredentials().tokens.refresh).not.toBe(before.refresh)
    await page.close()
    expect((await done).stdout).toMatch(/Gate +works/)

    expect((await astra('comments list 41')).code).toBe(0)
    expect(browser.readStarts()).toHaveLength(2)
    expect(browser.readProtocol()).not.toContain(DASHBOARD_CLIENT.secret)
    expect(browser.listProfilesLeft()).toEqual([])
  })

  it('does not take over a sign-in that is made in its window', async () => {
    const { astra, browser, sandbox, signIn } = await setUpCustomer('the sandbox page')
    await signIn()
    const running = astra('doctor --fix --browser --yes')
    const page = await browser.findWindow()
    await page.waitForSelector('nav button')
    await page.goto(`${sandbox.url}/login`)
    await typePassword(page, sandbox.accounts.member)
    await page.waitForSelector('::-p-text(Signed in as member)')
    await page.close()
    await running
    expect((await astra('whoami --jq .email')).stdout).toBe('owner@example.com\n')
  })
})

it.each([
  ['doctor --browser', '--browser needs --fix'],
  ['doctor --fix --browser --har a.har', 'cannot be used with'],
])('refuses %s', async (line, cause) => {
  const { astra } = await setUpCustomer()
  expect(await astra(line)).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) })
})
