import { existsSync, readFileSync, truncateSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { DIALECTS } from '../../../src/sandbox'
import { user } from '../../support/cli'
import { samples } from '../../support/files'
import { serveHandlers } from '../../support/server'
import { jobsOf, meet, type Dialect } from './support'

/** Sets up a server whose transitions and comments cannot be read, so that only a recording reveals their names. */
async function secretive() {
  const dialect: Dialect = {
    ...DIALECTS.closed,
    transitions: {
      wait_for_review: 'submit',
      ask_for_help: 'escalate',
      reopen: 'again',
      reject_fix: 'bounce',
      publish: 'release',
    },
  }
  const world = await meet(dialect)
  world.sandbox.intercept = async ({ method, url }, next) =>
    method === 'GET' && url.endsWith('/state') ? new Response('', { status: 405 }) : next()
  return world
}
const LEARNT = {
  'fields.comments.content': 'comment',
  'values.issues.transition.wait_for_review': 'submit',
  'values.issues.transition.ask_for_help': 'escalate',
  'values.issues.transition.reopen': 'again',
  'values.issues.transition.reject_fix': 'bounce',
  'values.issues.transition.publish': 'release',
}

describe('doctor --fix --har', { timeout: 60_000 }, () => {
  it('learns what the server does not tell, and keeps no record, id or secret', async () => {
    const { sandbox, configDir, dir, fix, record, stored } = await secretive()
    const har = await record()
    sandbox.state.comments.length = 0
    expect((await fix()).json).toMatchObject({ next: expect.stringContaining('--browser') })
    expect(Object.keys(stored())).not.toContain('values.issues.transition.reopen')

    const { json, stdout } = await fix('--har visit.har --export out.json')
    expect([stored(), jobsOf(json).triage]).toMatchObject([LEARNT, 'works'])
    const kept = [
      stdout,
      ...[join(configDir, 'config.json'), join(dir, 'out.json')].map((file) => readFileSync(file, 'utf8')),
    ].join()
    const token = har.log.entries
      .at(-1)!
      .request.headers.find(({ name }) => name === 'authorization')!
      .value.slice(7)
    const { demo, analyst2 } = sandbox.accounts
    for (const secret of [
      token,
      demo.password,
      demo.email,
      `/${analyst2.id}/`,
      sandbox.client.secret,
      '203.0.113',
      'staging',
      'Storefront',
    ])
      expect(kept).not.toContain(secret)
    expect(Object.values(stored()).filter((value) => /\d/.test(value))).toEqual([])
    expect(stdout).not.toContain('127.0.0.1')
  })

  it('reads a byte-order mark, base64 and cut bodies, and never contacts the origin of the recording', async () => {
    const { sandbox, dir, fix, record, stored } = await secretive()
    const elsewhere = await serveHandlers()
    const har = await record()
    for (const { request, response } of har.log.entries) {
      request.url = request.url.replace(sandbox.url, elsewhere.url)
      const { text = '' } = response.content
      const body = request.method === 'GET' && request.url.includes('audits') ? text.slice(0, 50) : text
      Object.assign(response.content, { size: 0, encoding: 'base64', text: Buffer.from(body).toString('base64') })
    }
    writeFileSync(
      join(dir, 'visit.har'),
      `\uFEFF${JSON.stringify({ log: { entries: [null, {}, ...har.log.entries] } })}`,
    )
    const { json, stderr } = await fix('--har visit.har')
    expect(stored()).toMatchObject(LEARNT)
    expect(stderr).toContain(`The recording is of ${elsewhere.url}`)
    expect(json.notes).toEqual([
      expect.stringContaining('another API origin'),
      expect.stringContaining('missing or truncated'),
    ])
    expect(elsewhere.requests).toEqual([])
  })

  it('learns a field from a recorded refusal', async () => {
    const { sandbox, fix, record, stored } = await meet(DIALECTS.closed)
    await record(({ log }) => {
      const post = log.entries.find(({ request }) => request.method === 'POST' && request.url.endsWith('comments'))!
      post.request.postData!.text = '{}'
      Object.assign(post.response, {
        status: 422,
        content: { mimeType: 'application/ld+json', text: '{"violations":[{"propertyPath":"comment"}]}' },
      })
      log.entries = [post]
    })
    sandbox.state.comments.length = 0
    await fix('--har visit.har')
    expect(stored()['fields.comments.content']).toBe('comment')
  })

  it.each([
    ['{"log":{"entries":[', 'truncated'],
    ['{}', 'not a HAR file'],
    ['{"log":{"entries":[]}}', 'no request to the API'],
    [64 * 1024 * 1024 + 1, 'limit of 64 MiB'],
  ])('refuses %s before any request', async (content, cause) => {
    const { astra, dir, sandbox } = await meet({})
    writeFileSync(join(dir, 'bad.har'), String(content))
    if (typeof content === 'number') truncateSync(join(dir, 'bad.har'), content)
    expect(await astra('doctor --fix --har bad.har')).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) })
    expect(await astra('doctor --har bad.har')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('needs --fix'),
    })
    expect(sandbox.requests).toEqual([])
  })

  it.skipIf(!samples).each(['chrome', 'chrome-post-bom', 'firefox', 'safari'])(
    'opens the real %s.har',
    async (name) => {
      const { astra, dir, fix, record, stored } = await secretive()
      const file = join(samples, 'har', `${name}.har`)
      expect((await astra(['doctor', '--fix', '--har', file])).stderr).toContain('holds no request to the API')
      const real = JSON.parse(readFileSync(file, 'utf8').replace(/^\uFEFF/, ''))
      real.log.entries.push(...(await record()).log.entries)
      writeFileSync(join(dir, 'visit.har'), JSON.stringify(real))
      await fix('--har visit.har')
      expect(stored()).toMatchObject(LEARNT)
      expect(Object.values(stored()).filter((value) => /\d|\./.test(value))).toEqual([])
    },
  )
})

describe('doctor --export', { timeout: 60_000 }, () => {
  it('lets a colleague skip the first doctor run', async () => {
    const { astra, env, dir, sandbox, fix } = await meet(DIALECTS.renamed)
    await astra('config set routes.labels.list /api/labels')
    await fix()
    sandbox.requests.length = 0
    await astra('doctor --export out.json --dry-run')
    expect(existsSync(join(dir, 'out.json'))).toBe(false)
    for (const time of ['new', 'replaced']) expect((await astra('doctor --export out.json')).code, time).toBe(0)
    expect(sandbox.requests).toEqual([])
    const colleague = user({
      ASTRA_API_URL: sandbox.url,
      ASTRA_TOKEN: env.ASTRA_TOKEN,
      ASTRA_CORRECTIONS: join(dir, 'out.json'),
    })
    expect((await colleague.astra('doctor --json')).json).toMatchObject({ ok: true, next: null })
  })

  it('replaces no other file', async () => {
    const { astra, dir } = user()
    writeFileSync(join(dir, 'notes.txt'), 'mine')
    expect((await astra('doctor --export notes.txt')).code).toBe(2)
    expect(readFileSync(join(dir, 'notes.txt'), 'utf8')).toBe('mine')
  })

  it('reads a version 1 file in full', async () => {
    const sample = join(import.meta.dirname, '../../fixtures/corrections/version-1.json')
    const { astra, dir } = user({ ASTRA_CORRECTIONS: sample })
    expect((await astra('doctor --export again.json')).code).toBe(0)
    expect(JSON.parse(readFileSync(join(dir, 'again.json'), 'utf8'))).toEqual(JSON.parse(readFileSync(sample, 'utf8')))
  })
})
