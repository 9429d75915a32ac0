import { spawnSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { spawn } from '@lydell/node-pty'
import { expect, it, onTestFinished } from 'vitest'
import { BIN, setUp } from '../support/cli'

it.each([
  ['bash', 'astra subs', ['subscriptions']],
  ['bash', 'astra --profile work 2fa ', ['status', 'enable', 'disable']],
  ['bash', 'astra issues list --sev', ['--severity']],
  ['bash', 'astra issues list --severity critical,h', ['critical,high']],
  ['bash', 'astra protection set --dry-run mon', ['monitoring']],
  ['bash', 'astra threats list -s sho', ['shop.example.com']],
  ['bash', 'astra sites use sho', ['shop.example.com']],
  ['bash', 'astra gate --project mob', ['Mobile\\ API']],
  ['bash', 'astra gate --project Mobile\\ A', ['Mobile\\ API']],
  ['bash', 'astra gate --project "Mobile A', ['Mobile API']],
  ['bash', 'astra gate --project=Mob', ['Mobile\\ API']],
  ['zsh', 'astra gate --project Mob', ['Mobile API']],
  ['fish', 'astra gate --project=Mob', ['--project=Mobile API']],
  ['bash', 'astra nonsense ', []],
])('%s: %s', async (shell, line, words) => {
  const { astra } = await setUp()
  expect((await astra(['completion', 'suggest', shell, '--', line])).rows.flat()).toEqual(words)
})

it('is silent when signed out, and follows --demo', async () => {
  const { astra } = await setUp({ as: null })
  const suggest = (line: string) => astra(['completion', 'suggest', 'bash', '--', line])
  expect(await suggest('astra gate -p ')).toEqual({ code: 0, stdout: '', stderr: '' })
  expect((await suggest('astra --demo gate -p Sto')).stdout).toBe('Storefront\n')
})

const SHELLS = { bash: ['--norc'], zsh: ['-f'], fish: ['--no-config'] }
for (const [shell, args] of Object.entries(SHELLS)) {
  it(`in a real ${shell}, Tab types a name so that the command gets it as it is`, async ({ skip }) => {
    skip(spawnSync(shell, ['--version']).status !== 0, `${shell} is not installed`)
    const { astra, sandbox, env, dir } = await setUp()
    sandbox.state.projects[1].name = 'Odd $(echo name) & "more"'
    writeFileSync(join(dir, 'astra'), `#!/bin/sh\nexec '${process.execPath}' '${BIN}' "$@"\n`, { mode: 0o755 })
    writeFileSync(join(dir, 'script'), (await astra(`completion ${shell}`)).stdout)
    const pty = spawn(shell, args, { cwd: dir, cols: 200, env: { ...env, TERM: 'dumb', PATH: `${dir}:${env.PATH}` } })
    onTestFinished(() => pty.kill('SIGKILL'))
    let seen = ''
    pty.onData((data) => (seen += data))
    pty.write('source ./script; printf "%s%s\\n" loa ded\r')
    await expect.poll(() => seen).toContain('loaded')
    pty.write(`astra projects view --jq '"got " + .id' Od\t\r`)
    await expect.poll(() => seen).toContain('got 2')
  })
}
