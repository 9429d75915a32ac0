import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { setUp } from '../support/cli'
import { inTerminal } from '../support/terminal'

test('a first run offers the demo, which follows the stored theme, mouse and keys and then restores the terminal', async () => {
  const world = await setUp({ as: null })
  cpSync(join(import.meta.dirname, '../fixtures/interface-settings'), world.env.ASTRA_CONFIG_DIR!, { recursive: true })
  const app = inTerminal([], { ...world, env: { ...world.env, NO_COLOR: undefined } })
  const { buffer } = app.terminal
  await app.waitFor('Ctrl-D opens a demo')
  await app.key('ctrl-d', /demo +\d+ unread[^]*Z help/)
  expect(app.terminal.modes.mouseTrackingMode).toBe('vt200')
  expect(buffer.active.getLine(23)!.getCell(79)!.getBgColor()).toBe(231)

  await app.key(`\x1b[<0;${app.screen().indexOf('Firewall') + 1};1M`, 'Sites · ')
  await app.key('/', 'Words, field:value')
  await app.key('語', '/ 語')
  const row = app
    .screen()
    .split('\n')
    .findIndex((line) => line.includes('/ 語'))
  expect([buffer.active.cursorX, buffer.active.cursorY]).toEqual([6, row])

  app.press('\x03')
  expect(await app.exited).toBe(130)
  expect(app.terminal.modes.mouseTrackingMode).toBe('none')
  expect(buffer.active.type).toBe('normal')
})

test("an empty account's first steps open the demo", async () => {
  const app = inTerminal([], await setUp({ as: 'newcomer' }))
  await app.waitFor('Try the demo')
  await app.key('G', /▸ +Try the demo/)
  await app.key('enter', /demo +\d+ unread[^]*Storefront/)
})
