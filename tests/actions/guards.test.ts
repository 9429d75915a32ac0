// Guards that no test of a whole job meets. `npm run test:guards` finds those that have none.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { createClient } from '../../src'
import { DIALECTS } from '../../src/sandbox'
import { withFile } from '../commands/firewall/file/support'
import { hosts, refusal, withRules } from '../commands/firewall/ip-rules/support'
import { rewrite } from '../commands/pentest/support'
import { setUp } from '../support/cli'
import { inTerminal } from '../support/terminal'
import { openUi } from '../support/ui'

type World = Awaited<ReturnType<typeof withRules>>

/** Imitates a server that ignores the filter, and omits the field that names the owner of a record. */
function without(field: string, world: Pick<World, 'sandbox'>, path: RegExp) {
  rewrite(
    world as World,
    path,
    (body) => void [body, ...(body['hydra:member'] ?? [])].forEach((row) => delete row[field]),
  )
}

test.each([
  ['sites update 1', 'Nothing was given to change'],
  ["sites settings 1 --ignore-path ' '", 'A path to ignore is empty'],
  ['projects update 1', 'Nothing was given to change'],
  ["projects update 1 --name ' '", 'A project needs a name'],
  ['projects update 1 --url shop', 'not a web address'],
  ['audits update 17', 'Nothing was given to change'],
  ["audits update 17 --name ' '", 'An audit needs a name'],
  ['certificates update 1', 'Nothing was given to change'],
  ["certificates update 1 --issued-to ' ' --expires 2099-01-01", 'The name on the certificate is empty'],
  ["integrations add ' ' -p 1", 'needs a type and a name'],
  ['integrations add slack -p 1 --url slack', 'not a web address'],
  [`findings add 55 --url https://example.com/${'a'.repeat(2048)}`, 'at most 2048 characters'],
  ['projects setup 5 --file setup.yml --dry-run', 'Cannot read'],
  ['doctor --export setup.yml', 'is not a corrections file'],
])('refuses bad input (%#): $1', async (line, why) => {
  const { astra, file, dir, writes } = await withRules()
  const setup = 'login-recording: { file: missing.json }'
  file('setup.yml', setup)
  expect(await astra(`${line} --yes`)).toMatchObject({ code: 2, stderr: expect.stringContaining(why) })
  expect([writes(), readFileSync(join(dir, 'setup.yml'), 'utf8')]).toEqual([[], setup])
})

test.each([
  ['audits reaudit 16', 'audits reaudit 16', 'is already being re-audited'],
  [
    "auditors assign --audit 16 --to 'Analyst Beta' --add",
    "auditors update 'Analyst Alpha' --audit 16 --to 'Analyst Beta'",
    'is already an auditor',
  ],
])('after %s, %s is refused', async (first, second, why) => {
  const { astra, writes } = await setUp()
  expect((await astra(`${first} --yes`)).code).toBe(0)
  expect(await astra(`${second} --yes`)).toMatchObject({ code: 2, stderr: expect.stringContaining(why) })
  expect(writes()).toHaveLength(1)
})

test('doctor --fix stores nothing without consent', async () => {
  const { astra } = await setUp({ quirks: { dialect: DIALECTS.renamed } })
  const before = (await astra('config list')).stdout
  expect((await astra('doctor --fix --json')).error.code).toBe('consent_required')
  expect((await astra('config list')).stdout).toBe(before)
})

test('2fa enable says so when the server sends no secret', async () => {
  const { astra, sandbox } = await setUp()
  sandbox.intercept = async ({ method }, next) => (method === 'GET' ? next() : Response.json({}))
  expect(await astra('2fa enable')).toMatchObject({ code: 5, stderr: expect.stringContaining('sent no secret') })
})

test.each(['ip-rules add -', 'ip-rules sync - --tag feed'])(
  '%s takes no more rules than a run can hold',
  async (line) => {
    const { astra, writes } = await withRules({ extraSites: 995 })
    const { code, stderr } = await astra(`${line} --all-sites --yes`, { stdin: hosts(500).join('\n') })
    expect([code, writes()]).toEqual([2, []])
    expect(stderr).toContain('one run takes at most 500,000')
  },
)

describe('a record that the server does not place on the site is left alone', () => {
  test.each(['update 1 --name Other', 'enable 1', 'disable 1', 'delete 1'])('boosters %s', async (line) => {
    const world = await withRules()
    without('site', world, /boosters/)
    const { code, stderr } = await world.astra(`boosters ${line} --yes`)
    expect([code, world.writes()]).toEqual([4, []])
    expect(stderr).toContain('so it is left alone')
  })

  test('boosters of several sites', async () => {
    const world = await withRules()
    await world.astra('boosters add --country BV --name Both -s 1 -s 2 --yes --no-sync')
    const sent = world.writes().length
    without('site', world, /boosters/)
    const { code, stderr } = await world.astra('boosters delete Both -s 1 -s 2 --yes')
    expect([code, world.writes().length]).toEqual([4, sent])
    expect(stderr).toContain('so it is left alone')
  })

  test.each(['e', 'd'])('an IP rule, with the key %s', async (key) => {
    const ui = await openUi('/waf/1/ip-rules', { before: (world) => without('site', world, /ip-rules/) })
    await ui.see('The server gave no site')
    await ui.press(key)
    await ui.see(/does not say that .* belongs to this site/)
    expect(ui.writes()).toEqual([])
  })
})

test('a member whom the server does not place in the team is not removed', async () => {
  const world = await withRules()
  rewrite(world, /members/, (body) => {
    for (const row of body['hydra:member']?.slice(1) ?? []) delete row.team
  })
  const last = (await world.astra('teams members --json')).json.at(-1)
  const { code, stderr } = await world.astra(`teams remove ${last.member.email} --yes`)
  expect([code, world.writes()]).toEqual([2, []])
  expect(stderr).toContain('The server does not say that')
})

test('an update of several rules needs consent', async () => {
  const { astra, seed, writes } = await withRules()
  for (const address of hosts(2)) seed(address)
  const { error } = await astra(`ip-rules update ${hosts(2).join(' ')} --note Scraper --json`)
  expect([error.code, writes()]).toEqual(['consent_required', []])
})

test('a removal by tag stops where the server has no notes', async () => {
  const world = await withRules()
  rewrite(world, /ip-rules|IpRule/i, (body) => JSON.parse(JSON.stringify(body).replaceAll('"note"', '"remark"')))
  world.seed('192.0.2.1', { note: '[feed]' })
  expect((await world.astra('ip-rules remove 192.0.2.1 --tag feed --yes --json')).error.code).toBe('unknown_field')
})

test('an edit of a rule that has been removed meanwhile says so', async () => {
  const ui = await openUi('/waf/1/ip-rules')
  await ui.see('ADDRESS')
  await ui.press('e', 'right')
  ui.sandbox.state.ipRules.length = 0
  await ui.press('enter')
  await ui.see('the rule has been removed')
})

test('a site of a fleet that refuses every step gets no push', async () => {
  const { astra, sandbox, writes } = await withRules()
  await astra('boosters add --country BV --name Both -s 1 -s 2 --yes')
  const sent = writes().length
  const own = sandbox.state.boosters.findLast(({ site }) => site === '2')!.id
  sandbox.intercept = async ({ method, url }, next) => (method === 'PATCH' && url.endsWith(own) ? refusal(422) : next())
  const { code, json } = await astra('boosters disable Both -s 1 -s 2 --yes --json')
  expect([code, json.pushes.map(({ site }: any) => site.id)]).toEqual([7, ['1']])
  expect(
    writes()
      .slice(sent)
      .filter(({ path }) => path.includes('/2/')),
  ).toEqual([])
})

describe('when another run comes between a plan and its making', () => {
  async function clientOf({ sandbox, dir, configDir, env }: World) {
    const client = await createClient({ apiUrl: sandbox.url, cwd: dir, configDir, token: env.ASTRA_TOKEN })
    onTestFinished(() => client.close())
    return client
  }

  test('a sync makes no change that was not shown', async () => {
    const world = await withRules()
    const plan = await (
      await clientOf(world)
    ).ipRules.planSync({ site: '1', tag: 'feed', addresses: hosts(3), allowMassRemoval: true })
    await world.astra('ip-rules add 192.0.2.1 --tag feed')
    await expect(plan.apply()).rejects.toThrow('Another run has changed shop.example.com')
    expect(world.addresses()).toEqual(['192.0.2.1'])
  })

  test('an apply makes no change that was not shown', async () => {
    const world = await withFile()
    const plan = await (
      await clientOf(world)
    ).firewall.plan({ file: world.policy({ block: hosts(3) }), prune: true, allowMassRemoval: true })
    await world.astra('ip-rules add 192.0.2.1')
    await expect(plan.apply()).rejects.toThrow('Another run has changed shop.example.com')
    expect(world.addresses()).toEqual(['192.0.2.1'])
  })

  test('a plan that the other run has made needless still sends the push that the run missed', async () => {
    const world = await withRules()
    const plan = await (await clientOf(world)).ipRules.planImport({ site: '1', addresses: hosts(1) })
    world.sandbox.intercept = async ({ url }, next) => (url.endsWith('/sync') ? refusal(422) : next())
    await world.astra(`ip-rules add ${hosts(1)}`)
    world.sandbox.intercept = undefined
    expect(await plan.apply()).toMatchObject({ add: [], pushes: [{ site: { id: '1' } }] })
  })

  test('the library shows a lock-out on the plan, and refuses one that appears later', async () => {
    const world = await withRules()
    const client = await clientOf(world)
    const planBlock = () => client.ipRules.planImport({ site: '2', addresses: ['192.0.2.0/24'] })
    const harmless = await planBlock()
    expect(harmless.preview.impact?.lockedOut).toEqual([])
    await world.astra('protection set blocking -s 2 --no-sync')
    await expect(harmless.apply()).rejects.toThrow('would now lock out 192.0.2.10')
    expect(world.addresses('2')).toEqual([])

    const { preview, warnings } = await planBlock()
    expect(preview.impact?.lockedOut).toMatchObject([{ ipAddress: '192.0.2.10', username: 'editor' }])
    expect(warnings.join()).toContain('Would lock out 192.0.2.10')
  })

  test('turning on blocking does not lock out a user whom the question did not name', async () => {
    const world = await withRules()
    const terminal = inTerminal('protection set blocking -s 2 -s 4', world)
    await terminal.waitFor('on 2 sites?')
    await world.astra('ip-rules add 192.0.2.0/24 -s 2 --no-sync')
    await terminal.answer('on 2 sites?', 'y')
    expect([await terminal.exited, world.sandbox.state.sites[1]!.options]).toMatchObject([
      6,
      { protectionMode: 'monitoring' },
    ])
  })

  test('a deleted site does not stop an apply from the library, which still rejects', async () => {
    const world = await withFile()
    const file = world.policy({ match: ['shop.example.com', 'gone.example.com'], block: hosts(1) })
    const plan = await (await clientOf(world)).firewall.plan({ file })
    expect(plan.preview.unmatched).toEqual(['gone.example.com'])
    await expect(plan.apply()).rejects.toMatchObject({ code: 'not_found' })
    expect(world.addresses()).toEqual(hosts(1))
  })

  test('an apply holds the new plan to the checksum too', async () => {
    const world = await withFile()
    const file = world.policy({ block: hosts(3) })
    const plan = await (await clientOf(world)).firewall.plan({ file, checksum: (await world.plan()).checksum })
    await world.astra(`ip-rules add ${hosts(1)}`)
    await expect(plan.apply()).rejects.toThrow('not the plan that was reviewed')
  })
})

describe('an undo', () => {
  test('of a firewall file brings back no block that is held back by now', async () => {
    const { astra, policy, apply, undo, seed, addresses } = await withFile()
    for (const address of hosts(3)) seed(address)
    policy({ block: hosts(2) })
    await apply('--prune')
    await astra(`config set neverBlock ${hosts(1, 2)}`)
    expect([(await undo()).held.length, addresses()]).toEqual([1, hosts(2)])
  })

  test('of IP rules does not take half of an apply that was stopped and finished', async () => {
    const { astra, policy, apply, stored, sandbox, addresses } = await withFile()
    policy({ block: hosts(2) })
    await apply()
    const path = stored('/1.ndjson')[0]!
    writeFileSync(path, readFileSync(path, 'utf8').replace('"status":"done"', '"status":"interrupted"'))
    sandbox.state.ipRules.pop()
    await apply()
    expect(await astra('ip-rules undo --yes')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('finished run 1'),
    })
    expect(addresses()).toEqual(hosts(2))
  })
})
