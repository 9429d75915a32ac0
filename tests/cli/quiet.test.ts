import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { setUp } from '../support/cli'
import { inTerminal } from '../support/terminal'

describe('--quiet', () => {
  it('prints only the result of a sync that changes something, and nothing for one that does not', async () => {
    const { astra, dir } = await setUp()
    // The private network is held back, which causes a warning on every run.
    writeFileSync(join(dir, 'feed.txt'), '203.0.113.7\n10.0.0.0/8\n')
    const sync = 'ip-rules sync feed.txt --tag nightly -s 1 --yes'
    expect(await astra(`${sync} --quiet`)).toMatchObject({ code: 0, stdout: expect.stringContaining('✓'), stderr: '' })
    const { stdout, stderr } = await astra(sync)
    expect(stdout + stderr).not.toBe('')
    expect(await astra(`${sync} --quiet`)).toMatchObject({ code: 0, stdout: '', stderr: '' })
    expect((await astra(`${sync} --quiet --json`)).json).toMatchObject({ failed: [] })
  })

  it('prints nothing for a sync that changes nothing while a disconnected site still misses its push', async () => {
    const { astra } = await setUp()
    const sync = (flags: string) =>
      astra(`ip-rules sync - --tag nightly --all-sites --yes ${flags}`, { stdin: '203.0.113.7' })
    expect((await sync('--quiet')).stdout).toContain('✓')
    expect(await sync('--quiet')).toMatchObject({ code: 0, stdout: '', stderr: '' })
    expect((await sync('--no-color')).stderr).toContain('Not pushed to support.example.com')
  })

  it('still prints what changes the exit code, errors, and the results of reads', async () => {
    const { astra } = await setUp()
    const drift = await astra('ip-rules sync - --tag nightly -s 1 --check --quiet', { stdin: '203.0.113.7' })
    expect([drift.code, drift.stdout]).toEqual([1, expect.stringContaining('203.0.113.7')])
    expect(await astra('sites view nowhere --quiet')).toMatchObject({ code: 4, stderr: expect.stringContaining('✗') })
    expect((await astra('api /api/me --quiet')).stdout).toContain('demo@example.com')
  })

  it('shows the plan before it asks for consent', async () => {
    const terminal = inTerminal('issues resolve 41 42 --as solved --quiet', await setUp())
    await terminal.answer(/SQL injection[^]*y\/N/, 'n')
    expect(await terminal.exited).toBe(2)
  })
})
