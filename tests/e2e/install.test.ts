import { execFile } from 'node:child_process'
import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import { describe, expect, it } from 'vitest'
import { tempDir } from '../support/files'

const ROOT = join(import.meta.dirname, '../..')
// npm's settings for the running script would steer the install back into this checkout.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^npm_(config_(local_|global_)?prefix|package_|lifecycle_)|^(NODE_ENV|INIT_CWD)$/i.test(name),
  ),
)
const sh = (cwd: string, program: string, ...args: string[]) => promisify(execFile)(program, args, { cwd, env })

async function expectDemoToRun(spec: string, ...flags: string[]) {
  const prefix = tempDir()
  await sh(prefix, 'npm', 'install', '--global', '--prefix', prefix, '--prefer-offline', ...flags, spec)
  const astra = (...args: string[]) =>
    promisify(execFile)(join(prefix, 'bin/astra'), args, {
      cwd: prefix,
      env: { PATH: process.env.PATH, ASTRA_CONFIG_DIR: join(prefix, 'config') },
    })
  expect(readFileSync(join(prefix, 'lib/node_modules/astra-terminal/dist/LICENSES.txt'), 'utf8')).toMatch(/^undici \d/m)
  await expect(astra('--demo', 'gate')).rejects.toMatchObject({ code: 1, stdout: expect.stringContaining('FAIL') })
  expect((await astra('--demo', 'gate', '-p', 'Mobile API', '--jq', '.verdict')).stdout).toBe('pass\n')
}

/** The checkout's files without its build, so that packing cannot disturb the other tests. */
async function copyOfCheckout() {
  const dir = tempDir()
  const { stdout } = await sh(ROOT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard')
  for (const file of stdout.split('\0'))
    if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(dir, file))
  return dir
}

describe.skipIf(!process.env.ASTRA_TEST_INSTALL)('installed outside the checkout', { timeout: 600_000 }, () => {
  it('runs from npm pack', async () => {
    const dir = await copyOfCheckout()
    await sh(dir, 'npm', 'pack')
    await expectDemoToRun(
      join(
        dir,
        readdirSync(dir).find((name) => name.endsWith('.tgz'))!,
      ),
    )
  })

  it('is a library in an empty project, where the documented examples type-check and run', async () => {
    const [dir, project] = [await copyOfCheckout(), tempDir()]
    symlinkSync(join(ROOT, 'node_modules'), join(dir, 'node_modules'))
    const tarball = (await sh(dir, 'npm', 'pack', '--silent')).stdout.trim()
    writeFileSync(join(project, 'package.json'), '{ "type": "module" }')
    await sh(project, 'npm', 'install', '--prefer-offline', '--no-audit', join(dir, tarball))

    const page = readFileSync(join(ROOT, 'docs/library.md'), 'utf8')
    const examples = [...page.matchAll(/^```ts\n([^]*?)^```/gm)].map(([, code]) => code)
    const misuse = `import type { Client } from 'astra-terminal'
      // @ts-expect-error
      export const mistyped = (client: Client) => client.gate({ failOn: 'severe' })
      // @ts-expect-error
      export const unknown = async (client: Client) => (await client.api.sites.view('1')).colour`
    for (const [at, code] of [...examples, misuse].entries()) writeFileSync(join(project, `${at}.ts`), code)
    const compilerOptions = { strict: true, module: 'nodenext', target: 'es2022', types: [], skipDefaultLibCheck: true }
    writeFileSync(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions }))
    const checking = sh(project, process.execPath, join(ROOT, 'node_modules/typescript/bin/tsc'))
    expect((await checking.catch((failure) => failure)).stdout).toBe('')

    expect(examples.length).toBeGreaterThan(1)
    for (const [at, code] of examples.entries()) {
      const { stdout, stderr } = await sh(project, process.execPath, `${at}.js`)
      const shown = [...code.matchAll(/\) \/\/ (.+)/g)].map(([, line]) => line)
      expect([stdout.split('\n').filter((line) => shown.includes(line)), stderr]).toEqual([shown, ''])
    }
  })

  it('runs from a git URL', async () => {
    const dir = await copyOfCheckout()
    await sh(dir, 'git', 'init', '-q')
    await sh(dir, 'git', 'add', '.')
    await sh(dir, 'git', '-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '-qm', 'test')
    await expectDemoToRun(`git+${pathToFileURL(dir)}`, '--install-links')
  })
})
