// A flag that another flag or a mode makes ineffective is refused, and nothing is changed.
import { expect, test } from 'vitest'
import { setUp } from '../support/cli'

test.each([
  ['issues list -p 1 --severity critical --web', '--severity'],
  ['issues list -p 1 --all-audits --web', '--all-audits'],
  ['issues list --subscription 1 --web -p 1', '--subscription'],
  ['issues view 41 --comments --web', '--comments'],
  ['sites list --limit 1 --web', '--limit'],
  ['gc list -p 1 --web', '--project'],
  ['malware status -s 1 --fail-on high --web', '--fail-on'],
  ['comments list --rule 1 -p 1 --web', '--rule'],
  ['firewall history --prune 1d --web --yes', '--web'],
  ['ip-rules history --prune 1d --limit 1 --yes', '--limit'],
  ['issues view 41 --markdown --json', '--markdown'],
  ['issues view 41 --markdown --fields id', '--markdown'],
  ['issues create --template --draft', '--draft'],
  ['issues create --template --audit 17', '--audit'],
  ['comments add --rule 40001 -p 1 --audit 16 -m Hello', '--audit'],
  ["boosters update 'Block AQ' -s 1 --add --name Other", '--add'],
  ['threats watch -s 1 --once --since 1h --interval 1m', '--interval'],
  ['gate -p 1 --no-config --config-from HEAD', '--config-from'],
  ['mcp --fields id', '--fields'],
  ['whoami --demo --api-url http://127.0.0.1:9', '--api-url'],
])('%s is refused', async (line, flag) => {
  const { astra, writes } = await setUp()
  const { code, stdout, stderr } = await astra(line)
  expect([code, stdout, writes()]).toEqual([2, '', []])
  expect(stderr).toMatch(/cannot be used with|needs a condition|no file to read/)
  expect(stderr).toContain(flag)
})

test.each([
  ['issues list -p 1 --standing', /\/vapt\/1\/vulnerabilities$/],
  ['compliance view gdpr --audit 18', /compliances\/gdpr\?audit=18$/],
  ['threats list --site 1', /\/waf\/1\/threats$/],
  ['findings list 41 -p 1', /vulnerabilities\/41/],
])('--web takes the flags that choose the page: %s', async (line, url) => {
  const { astra } = await setUp()
  expect((await astra(`${line} --web --json`)).json.url).toMatch(url)
})

test('--fields chooses the columns of an export as CSV', async () => {
  const { astra } = await setUp()
  const { stdout } = await astra('ip-rules export -s 1 --format csv --fields ipAddress')
  expect(stdout).toMatch(/^ipAddress\n([\d./:a-f]+\n)+$/)
})
