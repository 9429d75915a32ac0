// The examples in docs/ci.md, taken from the page itself.
import { spawnSync } from 'node:child_process'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { setUp } from '../support/cli'
import { hasTool } from './support'

const page = readFileSync(join(import.meta.dirname, '../../docs/ci.md'), 'utf8')

/** The first code block under a heading. */
function example(heading: string) {
  return /```\w+\n([^]*?)```/.exec(page.slice(page.indexOf(`# ${heading}\n`)))![1]!
}

test.skipIf(!hasTool('actionlint'))('actionlint accepts the GitHub Actions recipe', () => {
  const lint = (input: string) => spawnSync('actionlint', ['-'], { input, encoding: 'utf8' })
  const workflow = example('GitHub Actions')
  expect(lint(workflow)).toMatchObject({ status: 0, stdout: '' })
  expect(lint(workflow.replace('steps.gate.', 'steps.other.')).status).toBe(1)
})

test('the GitLab recipe is YAML with a script', () => {
  expect(parse(example('GitLab CI'))['security-gate'].script).toHaveLength(2)
})

test.each(['GitHub Actions', 'GitLab CI', 'Jenkins'])(
  'the built program runs the %s recipe, signing in unattended',
  async (name) => {
    const { built, sandbox, dir } = await setUp({ as: null, scanSeconds: 0 })
    const { email, password, totpSecret } = sandbox.accounts.totp
    const recipe = example(name)
    const line = /astra (gate [^'\n]*)/.exec(recipe)![1]!
    const env = { ASTRA_PROJECT_ID: '2', ASTRA_EMAIL: email, ASTRA_PASSWORD: password, ASTRA_TOTP_SECRET: totpSecret }
    expect(await built(line, { env })).toMatchObject({ code: 0, stdout: expect.stringContaining('PASS Mobile API') })
    for (const [, file] of line.matchAll(/=(\S+)/g)) {
      expect(existsSync(join(dir, file!))).toBe(true)
      expect(recipe.replace(line, '')).toContain(file)
    }
  },
)

test('the example .astra.yml is valid', async () => {
  const { astra, dir } = await setUp()
  writeFileSync(join(dir, '.astra.yml'), example('`.astra.yml`'))
  expect((await astra('gate --json')).json).toMatchObject({ verdict: 'fail', waivers: [{ issue: '42' }] })
})
