import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { DIALECTS } from '../../src/sandbox'
import { serve } from './support'

test('each context lists every field that its rows show', async () => {
  const { as } = await serve()
  const lists = Object.entries<string>((await as('demo')('GET', '/api')).json).filter(([key]) => !key.startsWith('@'))
  expect(lists.length).toBeGreaterThan(30)
  for (const [name, path] of lists) {
    const call = as(name === 'user' ? 'admin' : 'demo')
    const { json } = await call('GET', `${path}?pagination=false`)
    const known = ['@id', '@type', 'id', ...Object.keys((await call('GET', json['@context'])).json['@context'])]
    expect(
      json['hydra:member'].flatMap(Object.keys).filter((key: string) => !known.includes(key)),
      path,
    ).toEqual([])
  }
})

test('the docs give filters, bodies and words in the dialect, and no transition', async () => {
  const { call } = await serve({ quirks: { dialect: DIALECTS.renamed } })
  const { json } = await call('GET', '/api/docs.json?spec_version=3')
  const { schemas } = json.components
  expect(json.paths['/api/issues'].get.parameters.map(({ name }: any) => name)).toContain('labels.slug[]')
  expect(schemas['IssueComment.jsonld-issuecomment.write_issuecomment.create'].required).toEqual(['comment'])
  expect(schemas['Issue-issue.write'].properties.severity.enum).toContain('Critical')
  const text = JSON.stringify(json)
  expect(text).not.toMatch(/wait_for_review|help_wanted|dueAt|\/vapt/)
  for (const [, name] of text.matchAll(/#\/components\/schemas\/([^"]+)/g)) expect(schemas[name], name).toBeDefined()
})

test.each([
  ['/api/vapt/issues?audit=16&labels.slug=compliance_hipaa', ['41', '42', '46']],
  ['/api/vapt/issues?audit=13&order[securityScoreNumeric]=asc', ['33', '32', '31']],
  ['/api/vapt/issues?audit=13&order[title]=asc', ['31', '32', '33']],
  ['/api/vapt/audits?auditors.userAccount.firstName=anal', ['13', '16']],
  ['/api/vapt/projects?team.organization=1', ['1', '2', '3', '4', '5']],
  ['/api/vapt/projects?team.organization=2', []],
  ['/api/subscriptions?provider[]=none&plan.product=vapt', ['2']],
  ['/api/subscriptions?plan.product=waf', []],
])('%s gives %j', async (path, ids) => {
  expect((await (await serve()).call('GET', path)).ids).toEqual(ids)
})

test('chart data, user data and a single auditor are served', async () => {
  const call = (await serve()).as('demo')
  expect((await call('GET', '/api/vapt/audits/15/severity-chart-data')).json).toEqual({
    critical: 0,
    high: 0,
    medium: 0,
    low: 1,
    info: 1,
  })
  expect((await call('GET', '/api/user-data/1')).json).toEqual({ id: '1', timezone: 'UTC', noOfLogins: 0 })
  const { json } = await call('POST', '/api/vapt/auditor/2', { role: 'ROLE_ANALYST', userAccount: '/api/users/1' })
  expect((await call('GET', `/api/vapt/auditor/${json.id}`)).json).toMatchObject({
    audit: '/api/vapt/audits/16',
    userAccount: { id: '1' },
  })
})

const samples = process.env.ASTRA_TEST_SAMPLES

describe.skipIf(!samples)('beside recordings of API Platform', () => {
  const RECORDED = [
    ['a', 'spec'],
    ['b', 'renamed'],
    ['b-docsadmin', 'docs-refused'],
    ['b-closed', 'closed'],
  ] as const
  const keys = (value: any) => Object.keys(value).sort()

  test.each(RECORDED)('%s is answered alike by %s', async (folder, name) => {
    const read = (file: string) => readFileSync(join(samples!, 'api-platform', folder, file), 'utf8')
    const call = (await serve({ quirks: { dialect: DIALECTS[name] } })).as('demo')
    const ours = (text: string) => text.replace(/0{8}-[\w-]{27}/, '999').replace(/\w{8}-[\w-]{27}/, '41')
    for (const line of read('index.tsv').trim().split('\n')) {
      const [id, path, flags, status, headers] = line.split('\t')
      if (id === 'docs-hydra' && status === '200') continue
      const [, type, data] = /Content-Type: (\S+) -d (.*)/.exec(flags) ?? []
      const method = /-X (\w+)/.exec(flags)?.[1] ?? (data ? 'POST' : 'GET')
      const sent = {
        ...(type && { 'content-type': type }),
        ...(id === '401-bad-token' && { authorization: 'Bearer x' }),
      }
      const reply = await call(method, ours(path), data && JSON.parse(ours(data)), sent)
      expect.soft(reply.status, id).toBe(Number(status))
      expect
        .soft(reply.headers.get('allow')?.split(', ').sort(), id)
        .toEqual(/Allow: ([^|]+)/.exec(headers)?.[1].split(', ').sort())
      if (id === '401-bad-token') continue

      const recorded = JSON.parse(read(`${id}.json`))
      const paths = (body: any) => body.violations?.map(({ propertyPath }: any) => propertyPath)
      expect.soft(paths(reply.json), id).toEqual(paths(recorded))
      if (Array.isArray(recorded)) expect.soft(reply.json.slice(0, 4), id).toEqual(recorded.slice(0, 4))
      else if (reply.status >= 400 || /list|docs/.test(id)) expect.soft(keys(reply.json), id).toEqual(keys(recorded))
      if (typeof recorded['@context'] === 'string') expect.soft(reply.json['@context'], id).toBe(recorded['@context'])
      else if (name === 'spec' && /context-(issue|comment|iprule|notification|auditor)/.test(id))
        expect.soft(keys(reply.json['@context']), id).toEqual(keys(recorded['@context']))
    }
  })
})
