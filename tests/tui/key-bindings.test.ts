import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { setUp } from '../support/cli'
import { openUi } from '../support/ui'

describe('config set keys', () => {
  test('stores a list of keys, and unset removes it', async () => {
    const { astra } = await setUp()
    expect((await astra(['config', 'set', 'keys.global.help', 'Z, Ctrl+G,comma'])).code).toBe(0)
    expect((await astra('config get keys.global.help')).stdout).toBe('Z\nctrl-g\ncomma\n')
    expect((await astra('config list')).stdout).toContain('keys.global.help')
    await astra('config unset keys.global.help')
    expect((await astra('config list')).stdout).not.toContain('keys.global.help')
  })

  test.each([
    ['keys.global.help q', 'keys.global.help and keys.global.quit would both use q'],
    ['keys.global.help й', 'keys.global.help and keys.global.quit would both use й'],
    ['keys.global.help 3', 'keys.global.page is fixed'],
    ['keys.ip-rules.block j', 'keys.ip-rules.block and keys.moving.down'],
    ['keys.issues.mine r', 'keys.issues.mine and keys.issue-actions.resolve'],
    ['keys.global.hlp Z', 'keys.global.help'],
    ['keys.global.page x', 'cannot be changed'],
    ['keys.questions.yes n', 'keys.questions.yes and keys.questions.no would both use n'],
    ['keys.questions.yes j', 'keys.questions.yes and keys.moving.down'],
    ['keys.sign-in-password.reveal ctrl-l', 'keys.sign-in-password.reveal and keys.forms.clear'],
    ['keys.first-run.demo ctrl-o', 'keys.first-run.demo and keys.sign-in-'],
    ['keys.rate-limit.stop b', 'would both use b'],
    ['keys.forms.cancel none', 'needs a key'],
    ['keys.forms.cancel q', 'types or edits text'],
    ['keys.forms.next enter', 'types or edits text'],
    ['keys.menus.down ж', 'types or edits text'],
    ['keys.typing.drop backspace', 'types or edits text'],
    ['keys.sign-in-code.resend ctrl-w', 'types or edits text'],
    ['keys.global.help ctrl-c', 'always quits'],
    ['keys.global.help alt-x', '"alt-x" is not a key'],
  ])('refuses %s and stores nothing', async (setting, message) => {
    const { astra } = await setUp()
    const { code, stderr } = await astra(`config set ${setting}`)
    expect(stderr).toContain(message)
    expect(code).toBe(2)
    expect((await astra('config list')).stdout).not.toContain('keys.')
  })

  test('allows a key of another screen or a freed key, and refuses an unset that would clash', async () => {
    const { astra } = await setUp()
    for (const setting of ['keys.ip-rules.block f', 'keys.global.quit none', 'keys.global.help q'])
      expect((await astra(`config set ${setting}`)).code, setting).toBe(0)
    expect((await astra('config unset keys.global.quit')).stderr).toContain('keys.global.quit and keys.global.help')
  })
})

test('a rebound key replaces the default in dispatch, the footer, help and instructions', async () => {
  const ui = await openUi('/waf/1/ip-rules', {
    async before({ astra, sandbox }) {
      sandbox.state.ipRules.length = 0
      await astra('config set keys.global.help Z')
      await astra('config set keys.ip-rules.block f2')
    },
  })
  await ui.see(/Press f2 to block an address, t to trust[^]*f2 block.*Z help/)
  await ui.press('?', 'b')
  expect(ui.screen()).not.toMatch(/╭ Keys|New IP rule/)
  await ui.press('Z')
  await ui.see(/f2 +Block an address/)
  await ui.press('esc', '\x1bOQ')
  await ui.see('New IP rule')
})

const bind =
  (...settings: string[]) =>
  async ({ astra }: Awaited<ReturnType<typeof setUp>>) => {
    for (const setting of settings) expect((await astra(`config set keys.${setting}`)).code, setting).toBe(0)
  }

const store =
  (keys: Record<string, string[]>) =>
  ({ env }: Awaited<ReturnType<typeof setUp>>) => {
    mkdirSync(env.ASTRA_CONFIG_DIR!, { recursive: true })
    writeFileSync(join(env.ASTRA_CONFIG_DIR!, 'config.json'), JSON.stringify({ version: 1, keys }))
  }

test('a form follows its rebound keys, and a letter that changes a choice is still text in a field', async () => {
  const ui = await openUi('/waf/1/ip-rules', { before: bind('forms.cancel ctrl-g', 'forms.next-choice l') })
  await ui.see('b block')
  await ui.press('b', 'l', 'l', 'esc')
  await ui.see(/New IP rule[^]* ll [^]*ctrl-g close/)
  await ui.press('ctrl-g')
  await ui.gone('New IP rule')
})

test('a question takes only its rebound key', async () => {
  const ui = await openUi('/waf/1/ip-rules', { before: bind('questions.yes o') })
  await ui.see('d remove')
  const before = ui.sandbox.state.ipRules.length
  await ui.press('d')
  await ui.see('o yes')
  await ui.press('y', 'n')
  await ui.gone('o yes')
  expect(ui.sandbox.state.ipRules).toHaveLength(before)
  await ui.press('d')
  await ui.see('o yes')
  await ui.press('o')
  await expect.poll(() => ui.sandbox.state.ipRules.length).toBe(before - 1)
})

test('the sign-in screen names and follows its rebound keys', async () => {
  const ui = await openUi('/', { as: null, before: bind('first-run.demo f3', 'sign-in-password.others f2') })
  await ui.see(/F3 opens a demo[^]*f2 other ways/)
  await ui.press('\x1bOQ')
  await ui.see('╭ Other ways')
})

test('a stored clash in a dialog restores the default keys of dialogs', async () => {
  const ui = await openUi('/waf/1/ip-rules', { before: store({ 'questions.yes': ['esc'], 'questions.no': ['esc'] }) })
  await ui.see(/would both use\s+esc[^]*d remove/)
  await ui.press('d')
  await ui.see(/y yes +esc no/)
})

test('an invalid stored binding is reported and ignored, and can be removed', async () => {
  const ui = await openUi('/waf/1/ip-rules', {
    before: store({ 'global.gone': ['x'], 'global.help': ['hyper-x'] }),
  })
  await ui.see(/no setting "keys\.global\.gone"[^]*\? help/)
  expect((await ui.astra('config unset keys.global.gone')).code).toBe(0)
})

test.each([
  ['Cyrillic', 'о', 'и'],
  ['Greek', 'ξ', 'β'],
])('letter keys work on a %s layout, and stay text in a field', async (_, j, b) => {
  const ui = await openUi('/vapt/1/vulnerabilities')
  await ui.see(/▸ +42 /)
  await ui.press(j)
  await ui.see(/▸ +41 /)
  await ui.press('/', j, b)
  await ui.see(`/ ${j}${b}`)
})
