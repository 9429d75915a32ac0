// Without an OAuth client, the password form signs in through the dashboard's own form in a hidden browser.
import { describe, expect, test } from 'vitest'
import { hasChromium } from '../../../support/browser'
import { setUpCustomer } from '../../../support/customer'
import { codeFor } from '../../../support/sign-in'
import { inTerminal } from '../../../support/terminal'

describe.skipIf(!hasChromium)('a one-time code without an OAuth client', () => {
  async function reachCodeDialog() {
    const customer = await setUpCustomer()
    const { email, password } = customer.sandbox.accounts.totp
    const terminal = inTerminal([], { env: customer.env, dir: customer.dir })
    await terminal.answer('▸ Email', email)
    await terminal.answer('▸ Password', password)
    await terminal.waitFor('▸ Authenticator code')
    return { ...customer, terminal }
  }

  test('is checked for its length, asked for again after a refusal, and signs in', async () => {
    const { terminal, sandbox, astra } = await reachCodeDialog()
    terminal.press('000\r')
    await terminal.waitFor('The code must be 6 digits.')
    terminal.press(' 000\r')
    await terminal.waitFor('The dashboard refused the code')
    terminal.press(`${codeFor(sandbox.accounts.totp)}\r`)
    await terminal.waitFor('Signed in as totp@example.com')
    expect((await astra('whoami --jq .email')).stdout).toBe('totp@example.com\n')
  })

  test('Esc returns to the password form and closes the browser', async () => {
    const { terminal, browser } = await reachCodeDialog()
    await terminal.key('esc', 'No code was entered')
    expect(browser.listProfilesLeft()).toEqual([])
  })
})
