import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it, test } from 'vitest'
import { allCommands } from '../../scripts/docs/command-tree'
import { areas } from '../../src/commands'
import { setUp, user } from '../support/cli'

const commands = await allCommands(areas)

describe('help', () => {
  it.each(commands)('of $path has an example of it, and needs no config or server', async ({ path, command }) => {
    const result = await user({ ASTRA_API_URL: 'nonsense' }).astra(`${path} --help`)
    expect([result.code, result.stderr]).toEqual([0, ''])
    expect(result.stdout).toContain(command.examples[0])
    expect(command.examples.join('\n')).toMatch(new RegExp(`astra (--demo )?${path}`))
  })

  it('opens with the main commands, and names every noun once, within 80 columns', async () => {
    const { stdout } = await user().astra('--help', { columns: 80 })
    expect(stdout).toMatch(/Start here:\n {2}login .*\n {2}status /)
    const listed = stdout.slice(stdout.indexOf('Start here'), stdout.indexOf('Global flags'))
    const [ordinary, rare] = listed.split('Also:')
    const names = [...ordinary.match(/(?<=^ {2})\S+/gm)!, ...rare.match(/[\w-]+/g)!]
    expect(names.sort()).toEqual(areas.flatMap(({ nouns }) => nouns.map(({ name }) => name)).sort())
    expect(stdout.split('\n').filter((line) => line.length > 80)).toEqual([])
  })

  it('is also "astra help", and a missing command is a usage error', async () => {
    const { astra } = user()
    expect((await astra('help issues list')).stdout).toContain('Usage: astra issues list')
    expect(await astra('issues')).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining('reject-fix') })
    expect(await astra([])).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining('astra --demo') })
    expect((await astra('--version')).stdout).toMatch(/^\d+\.\d+\.\d+\n$/)
  })
})

describe('bad usage', () => {
  it.each([
    ['vulnerabilities list', 'astra issues list'],
    ['scan', 'astra audits start'],
    ['retest 41', 'astra audits reaudit'],
    ['issues close 41', 'astra issues resolve ISSUE --as solved'],
    ['issues comment 41 -m Fixed', 'astra comments add'],
    ['sites list --quiet --verbose', 'cannot be used with'],
    ['isues list', 'Did you mean issues?'],
    ['issues list --severty high', 'Did you mean --severity?'],
    ['issues list --severity hihg', 'critical, high, medium, low, info'],
    ['issues list --status ,', 'unsolved'],
    ['issues list --limit 0', '1 or more'],
    ['issues list --timeout 30', '90s, 20m'],
    ['issues list -p 1 -p 2', 'more than once'],
    ['issues list --format csv --jq .', 'cannot be used with'],
    ['issues list --config a.yml --no-config', 'cannot be used with'],
    ['issues resolve 41 --comment --dry-run', '--comment has no value'],
    ['issues resolve 41 -m --read-only', '--comment has no value'],
    ['issues resolve 41 -m --profile=staging', '--comment has no value'],
    ['protection status -s 1 --config nope.yml', 'no such file'],
    ['issues view', 'astra issues view --help'],
    ['sites list extra', 'Too many arguments'],
    ['sites view ""', 'shell variable'],
    ['protection set on -s 1', 'off, monitoring, blocking'],
    ['auditors assign --audit 17', 'one of --to, --file and --balance'],
    ['findings set 9', '--state is required'],
  ])('%s exits 2 before any request', async (line, words) => {
    const { astra, sandbox } = await setUp()
    const result = await astra(line)
    expect([result.code, result.stdout, sandbox.requests]).toEqual([2, '', []])
    expect(result.stderr).toContain(words)
  })

  it.each([
    'isues --json',
    'issues --json',
    'sites list --bogus --json',
    'sites list --bogus --format=json',
    'sites list --bogus --jq .',
  ])('%s is reported as JSON', async (line) => {
    const result = await user().astra(line)
    expect(JSON.parse(result.stderr)).toEqual({
      error: { code: 'usage', message: expect.any(String), hint: expect.stringContaining('--help') },
    })
  })

  it('does not echo the value of an unknown flag', async () => {
    expect((await user().astra('login --password=hunter2secret')).stderr).not.toContain('hunter2secret')
  })
})

describe('global flags', () => {
  it.each(['--json sites view 1', 'sites --json view 1', 'sites view --json 1', 'sites view 1 --json'])(
    'work in any place: %s',
    async (line) => {
      expect((await (await setUp()).astra(line)).json.id).toBe('1')
    },
  )

  it("are not taken from another flag's value", async () => {
    const { astra, sandbox } = await setUp()
    expect((await astra('issues resolve 41 --comment=--read-only')).code).toBe(0)
    expect(sandbox.state.comments.at(-1)!.content).toBe('--read-only')
  })
})

describe('exit codes', () => {
  it.each([
    [400, 2],
    [409, 2],
    [422, 2],
    [401, 3],
    [403, 3],
    [404, 4],
    [418, 5],
    [500, 5],
  ])('a %i exits %i', async (status, code) => {
    const { astra, sandbox } = await setUp()
    sandbox.intercept = async () => Response.json({ detail: 'Not Found' }, { status })
    const result = await astra('issues view 41 --json')
    expect([result.code, result.stdout]).toEqual([code, ''])
    expect(JSON.parse(result.stderr).error).toEqual({
      code: expect.any(String),
      message: expect.any(String),
      hint: expect.any(String),
    })
  })
})

describe('every write', () => {
  const writesToServer = [
    'protection set off -s 1',
    'issues resolve 41 --as solved',
    'issues reopen 45',
    'issues reject-fix 44',
    'auditors assign --audit 17 --to me',
    'tickets create --subject Help --description Please',
    'notifications read 11',
    'notifications read-all',
    'api -X DELETE /api/waf/ip-rules/1',
    'api /api/vapt/issues/41/mark-all-findings-as-solved',
    'logout --everywhere',
  ]

  it.each(writesToServer)('%s sends nothing under --dry-run or --read-only', async (line) => {
    const { astra, writes } = await setUp()
    expect(await astra(`${line} --dry-run`)).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/\w/),
      stderr: expect.stringContaining('Dry run'),
    })
    expect((await astra(`${line} --dry-run --json`)).json).toBeTypeOf('object')
    expect(await astra(`${line} --read-only`)).toMatchObject({ code: 3, stderr: expect.stringContaining('read-only') })
    expect(writes()).toEqual([])
    expect((await astra(`${line} --yes`)).code).toBe(0)
    expect(writes()).not.toEqual([])
  })

  it.each([
    'protection set off -s 1',
    'protection set monitoring --all-sites',
    'issues resolve 41 42',
    'api -X DELETE /api/waf/ip-rules/1',
  ])('%s needs --yes without a terminal', async (line) => {
    const { astra, writes } = await setUp()
    const result = await astra(`${line} --json`, { stdin: 'y\n' })
    expect([result.code, JSON.parse(result.stderr).error.code, writes()]).toEqual([2, 'consent_required', []])
  })

  it('is stopped by a read-only role in its own area alone', async () => {
    const firewall = await setUp({ as: 'waf-readonly' })
    expect([(await firewall.astra('protection set off -s 1 --yes')).code, firewall.writes()]).toEqual([3, []])
    const pentest = await setUp({ as: 'vapt-readonly' })
    expect([(await pentest.astra('issues resolve 41 --as solved')).code, pentest.writes()]).toEqual([3, []])
    expect((await pentest.astra('protection set off -s 1 --yes')).code).toBe(0)
  })
})

test.each([
  ['1', true],
  ['yes', true],
  ['0', false],
  ['', false],
])('ASTRA_READ_ONLY="%s" stops writes: %s', async (value, stops) => {
  const { astra, writes } = await setUp()
  const { stderr } = await astra('boosters disable 1 -s 1', { env: { ASTRA_READ_ONLY: value } })
  expect([stderr.includes('read-only'), writes().length === 0]).toEqual([stops, stops])
})

it.each([
  'gate --project -',
  'audits watch -',
  'certificates verify -',
  'checklist report --project -',
  'malware status --site - --fail-on high',
  'firewall export --site -',
  'ip-rules sync list.txt --tag drop --check --site -',
])('%s exits 2 on an empty stdin, since a 0 would be its answer', async (line) => {
  const { astra, dir } = await setUp()
  writeFileSync(join(dir, 'list.txt'), '198.51.100.7')
  expect(await astra(line)).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining('stdin is empty') })
})
