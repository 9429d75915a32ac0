// What stops an action before it is planned, asked about or sent.
import { expect, test } from 'vitest'
import { createContext } from '../../src/core/context'
import { startDemo } from '../../src/main'
import { explainAccountRefusal } from '../../src/tui/keys'
import { allActions } from '../support/actions'
import { setUp } from '../support/cli'
import { invocations, prepared } from '../support/invocations'

/** These actions change nothing on the server, or name their route only in their plan. */
const LOCAL =
  'signIn signOut switchProfile pruneHistory openNotification sendRequest changeSetting applyRepair exportCorrections exportToGitHub'

const FOR_ANALYSTS = `updateAudit setProgress setDelivery assignAuditors issueCertificate updateCertificate
  createIssue importIssues editIssue publishIssues deleteIssues addFinding editFinding deleteFindings`

const isIn = (names: string, name: string) => names.split(/\s+/).includes(name)

test.each(allActions)('the key of $name is greyed for whoever may not use it', async ({ name, action, area }) => {
  const world = await setUp({ as: 'owner' })
  const host = { env: world.env, cwd: world.dir, signal: new AbortController().signal, startDemo }
  const ctx = await createContext(host, {})
  const readOnly = await createContext(host, { readOnly: true })
  const owner = await ctx.api.users.me()
  await Promise.all([ctx.close(), readOnly.close()])
  const refusalFor = (...roles: string[]) => explainAccountRefusal({ ctx, user: { ...owner, roles } }, action)
  const writes = !isIn(LOCAL, name)

  expect(refusalFor('ROLE_VAPT_ANALYST')).toBeUndefined()
  expect(refusalFor(...owner.roles)).toBe(isIn(FOR_ANALYSTS, name) ? 'Only analysts can do this.' : undefined)
  expect(/read-only mode/.test(explainAccountRefusal({ ctx: readOnly, user: owner }, action) ?? '')).toBe(writes)
  const viewer = { firewall: 'ROLE_WAF_ADMIN_READ_ONLY', pentest: 'ROLE_VAPT_ADMIN_READ_ONLY' }[area]
  // The CI webhook goes by its token, and not by an account.
  if (viewer && writes && name !== 'runCiScan') expect(refusalFor(viewer, 'ROLE_VAPT_ANALYST')).toMatch(`${area} area`)
})

/** The commands whose first example is destructive or bulk. */
const ASKING =
  `logout, issues publish, sites delete, ip-rules remove, ip-rules import, ip-rules sync, ip-rules undo, boosters delete,
  malware ignore, firewall apply, firewall undo, projects delete, audits cancel, audits reaudit, issues delete, issues assign,
  findings delete, comments delete, attachments delete, exceptions delete, integrations remove, auditors update,
  issues import, teams remove, subscriptions create, subscriptions set-state, checkout`.split(/,\s+/)

const withConsent = invocations.filter(({ args }) => args.at(-1) === '--yes')

test.each(withConsent)('without --yes, $path asks only if it should, and then changes nothing', async (invocation) => {
  const { sandbox, writes } = await setUp()
  const { run } = await prepared(invocation, sandbox)
  const before = writes().length
  const { stderr } = await run([...invocation.args.filter((word) => word !== '--yes'), '--json'])
  const asks = stderr.includes('"consent_required"')
  expect(asks, stderr).toBe(ASKING.includes(invocation.path))
  if (asks) expect(writes().slice(before)).toEqual([])
})
