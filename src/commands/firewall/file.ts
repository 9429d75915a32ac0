import { resolve } from 'node:path'
import { advice, astra } from '../../base/advice'
import { addDiagnostics, asInfo, asWarnings } from '../../base/diagnostic'
import { AstraError, invalid } from '../../base/errors'
import { readLimited, writeNamed } from '../../base/reading/input'
import { LIMITS } from '../../base/reading/limits'
import { decodeText } from '../../base/reading/decode'
import { plural } from '../../base/text'
import { refuseTogether } from '../../base/validate'
import { actionCommand, command, standaloneCommand, type Result } from '../../cli/command'
import { EXIT } from '../../cli/exit-codes'
import type { CliContext } from '../../cli/host'
import { parsed, required, text, texts, toggle } from '../../cli/input'
import type { Io } from '../../cli/io'
import type { FirewallFile } from '../../core/firewall/file/read'
import type { SavedPlan } from '../../core/firewall/file/saved-plan'
import { toSiteTexts } from '../../core/firewall/file/site-diagnostics'
import { success } from '../../present/kit/document'
import { refuseOverwrite, report, withReport } from '../report-file'
import { readSiteInputs } from '../targets'
import { allowHeld, allowMassRemoval, applying, chooseListedSteps } from './ip-rules/flags'
import { history, undo } from './runs'

const file = required(text('<file>', 'The firewall file, or - for stdin'))
const narrowing = {
  site: texts(
    '-s, --site <site>',
    "Only this site, glob or @group, or '!' and one of these to exclude it; may be repeated",
  ),
  allSites: toggle('--all-sites', 'Every site (the default)'),
}
// An empty value allows no host, so that an unset shell variable does not allow every host.
const feedHosts = parsed('--feed-hosts <a,b>', 'Fetch feeds from these hosts only', (hosts) => hosts.split(','))
const planning = {
  ...narrowing,
  prune: toggle('--prune', 'Remove the rules and boosters that the file lacks'),
  feedHosts,
  allowHeld,
}

async function read(io: Io, name: string): Promise<FirewallFile> {
  const { parseFirewallFile, readFirewallFile } = await import('../../core/firewall/file/read')
  if (name !== '-') return readFirewallFile(name, io.host.cwd)
  return parseFirewallFile(await io.readStdin(LIMITS.firewallFileBytes), 'stdin', io.host.cwd)
}

async function readSavedPlan(io: Io, name: string): Promise<SavedPlan> {
  const { parseSavedPlan } = await import('../../core/firewall/file/saved-plan')
  if (name === '-') return parseSavedPlan(await io.readStdin(LIMITS.savedPlanBytes), 'stdin')
  return parseSavedPlan(decodeText(await readLimited(resolve(io.host.cwd, name), LIMITS.savedPlanBytes)), name)
}

async function writeSavedPlan(path: string, text: string): Promise<void> {
  const cause = await writeNamed(path, () => text)
  if (cause)
    throw invalid(
      `Could not write the plan to ${path} (${cause}).`,
      'Check the path, its permissions and the free disk space.',
    )
}

function parseOutFile(name: string, flag: string): string {
  if (name.trim() !== '' && name !== '-') return name
  throw invalid(`${flag} cannot be "${name}".`, 'Give the name of a file, such as plan.json.')
}

/** Lists the files that a plan reads. An error in the firewall file is reported later, when it can go into the report. */
async function listInputs(ctx: CliContext, name: string, reading: Promise<FirewallFile>): Promise<string[]> {
  const [file, project] = await Promise.all([reading.catch(() => undefined), ctx.projectFile().catch(() => undefined)])
  const { listFeeds } = await import('../../core/firewall/file/feeds')
  const sources = file
    ? listFeeds(file).flatMap((feed) => feed.sources.map((source) => resolve(file.folder, source)))
    : []
  return [name === '-' ? '/dev/stdin' : resolve(ctx.cwd, name), ...sources, ...(project?.path ? [project.path] : [])]
}

const exportCommand = command({
  name: 'export',
  summary: 'Print the firewall of all sites as one file',
  details: 'Settings that sites share go into one entry. The file holds no secret, and is the same from run to run.',
  examples: ['astra firewall export > firewall.yml', "astra firewall export --site '*.example.com'"],
  inputs: narrowing,
  async run(ctx, input): Promise<Result> {
    const [{ exportFile }, { mergeSiteWarnings }] = await Promise.all([
      import('../../core/firewall/file/export'),
      import('../../present/firewall/file-plan'),
    ])
    const { file, text, skipped, diagnostics } = await exportFile(ctx, await readSiteInputs(ctx, input))
    const left = skipped.map(({ site, reason }) => ({ site, text: `Left out. ${reason}` }))
    const codes = new Set(skipped.flatMap(({ code }) => code ?? []))
    return {
      data: file,
      raw: text.trimEnd(),
      diagnostics: asWarnings(mergeSiteWarnings([...left, ...toSiteTexts(diagnostics)])),
      exit: codes.has('incomplete') ? EXIT.inconclusive : codes.size > 0 ? EXIT.partial : EXIT.ok,
    }
  },
})

const plan = command({
  name: 'plan',
  summary: 'Show how the sites differ from a firewall file',
  details: 'It changes nothing. It exits 6 when a site could not be read.',
  examples: [
    'astra firewall plan firewall.yml',
    'astra firewall plan firewall.yml --feed-hosts feeds.example.com --report markdown=plan.md',
    'astra firewall plan firewall.yml --check',
    'astra firewall plan firewall.yml --out plan.json',
  ],
  inputs: {
    file,
    ...planning,
    check: toggle('--check', 'Exit 1 if the sites differ from the file'),
    out: parsed('--out <file>', 'Save the plan, for apply --plan', parseOutFile),
    report,
  },
  async run(ctx, input): Promise<Result> {
    const { io } = ctx
    const [{ planReport }, { hasDrift }, { UNFINISHED_PLAN }, { formatUnfinishedReport }, { toCommandResult }] =
      await Promise.all([
        import('../../actions/firewall/file'),
        import('../../core/firewall/file/plan'),
        import('../../core/firewall/file/saved-plan'),
        import('../../present/firewall/file-report'),
        import('../../cli/perform'),
      ])
    const reading = read(io, input.file)
    const reportPath = input.report && resolve(ctx.cwd, input.report)
    const outPath = input.out && resolve(ctx.cwd, input.out)
    await refuseOverwrite([reportPath, outPath], await listInputs(ctx, input.file, reading))
    const [{ markdown, ...planned }, publish] = await withReport(
      reportPath,
      (reason) => formatUnfinishedReport(input.file, reason),
      async () => {
        if (outPath) await writeSavedPlan(outPath, UNFINISHED_PLAN)
        const sites = await readSiteInputs(ctx, input)
        const { savedPlan, ...result } = await planReport(ctx, { ...input, file: await reading, sites })
        if (outPath) await writeSavedPlan(outPath, savedPlan())
        return result
      },
    )
    const unwritable = await publish(() => markdown(io.formatAdvice))
    if (unwritable) throw unwritable
    const saved = input.out
      ? [advice`Saved. To apply it: ${astra('firewall apply', { plan: input.out, allowHeld: input.allowHeld })}`]
      : []
    return {
      ...toCommandResult(ctx, addDiagnostics(planned, asInfo(saved))),
      ...(input.check && hasDrift(planned.data) && { exit: EXIT.no }),
    }
  },
})

const apply = actionCommand({
  name: 'apply',
  summary: 'Make the sites match a firewall file, or apply a saved plan',
  details:
    'It plans, asks, applies, reads back, and pushes once to each changed site. If it is stopped, running it again finishes it.',
  examples: [
    'astra firewall apply firewall.yml',
    'astra firewall apply firewall.yml --prune --checksum "$CHECKSUM" --yes',
    'astra firewall apply --plan plan.json --site @canary',
  ],
  inputs: {
    file: text('[file]', 'The firewall file, or - for stdin'),
    plan: text('--plan <file>', 'Apply the changes that plan --out saved, in place of a firewall file'),
    ...planning,
    allowMassRemoval,
    checksum: text('--checksum <checksum>', 'Change nothing unless the plan has this checksum'),
    ...applying,
  },
  async run(ctx, input, perform) {
    const { file: name, plan: planName, ...options } = input
    refuseTogether({ 'A firewall file': name, '--plan': planName })
    // A saved plan has already fixed what is pruned and what the feeds contain.
    refuseTogether({ '--plan': planName, '--feed-hosts': input.feedHosts })
    refuseTogether({ '--plan': planName, '--prune': input.prune })
    async function readSource(): Promise<{ file: FirewallFile } | { savedPlan: SavedPlan }> {
      if (planName !== undefined) return { savedPlan: await readSavedPlan(ctx.io, planName) }
      if (name !== undefined) return { file: await read(ctx.io, name) }
      throw new AstraError('usage', 'There is nothing to apply.', {
        hint: 'Name a firewall file, or a saved plan with --plan.',
      })
    }
    const [{ applyFile }, source] = await Promise.all([import('../../actions/firewall/file'), readSource()])
    return perform(applyFile, {
      ...options,
      ...source,
      sites: await readSiteInputs(ctx, input),
      listed: chooseListedSteps(ctx),
    })
  },
})

const validate = standaloneCommand({
  name: 'validate',
  summary: 'Check a firewall file, without signing in',
  details: 'It reads local sources too. It fetches nothing, and does not check that the sites exist.',
  examples: ['astra firewall validate firewall.yml'],
  inputs: { file, feedHosts },
  async run({ io }, input): Promise<Result> {
    const [{ checkSources }, { listFileWarnings }, file] = await Promise.all([
      import('../../core/firewall/file/feeds'),
      import('../../core/firewall/file/policy'),
      read(io, input.file),
    ])
    const { now } = io.format
    const warnings = [...listFileWarnings(file, now), ...(await checkSources(file, input.feedHosts, now))]
    return {
      data: { valid: true, entries: file.entries.length, warnings },
      text: [success(`${file.name} is valid: ${plural(file.entries.length, 'entry', 'entries')}.`)],
      diagnostics: asWarnings(warnings),
    }
  },
})

export const commands = [exportCommand, plan, apply, history, undo, validate]
