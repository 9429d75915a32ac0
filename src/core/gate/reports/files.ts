import { existsSync, lstatSync, readFileSync, realpathSync } from 'node:fs'
import { mkdir, writeFile } from 'node:fs/promises'
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path'
import { invalid, messageOf, systemCode } from '../../../base/errors'
import { redact } from '../../../base/secrets'
import type { Context } from '../../context'
import { inertInLog } from '../../log-text'
import { safeJsonText } from '../../text'
import type { ReportKind, ReportRequest } from '../policy'
import { gateJson, resultOfNoRun, type GateResult } from '../result'
import { junitReport } from './junit'
import { markdownReport } from './markdown'
import { sarifReport } from './sarif'

const JSON_FORMAT_VERSION = 1

const WRITERS: Record<ReportKind, (result: GateResult) => string> = {
  sarif: sarifReport,
  junit: junitReport,
  markdown: markdownReport,
  json: (result) =>
    `${safeJsonText(JSON.stringify(redact({ version: JSON_FORMAT_VERSION, ...gateJson(result) }), null, 2))}\n`,
}

/** The reports to write, with full paths: the flags', else those of `.astra.yml`. */
export async function findReports(ctx: Context, flags: readonly ReportRequest[]): Promise<ReportRequest[]> {
  const reports =
    flags.length > 0
      ? flags.map(({ kind, file }) => ({ kind, file: resolve(ctx.cwd, file) }))
      : await fromProjectFile(ctx)
  const clash = reports.find(({ kind, file }) => reports.some((other) => other.file === file && other.kind !== kind))
  if (clash) throw invalid(`Two reports would be written to ${clash.file}.`, 'Give each report its own file.')
  return reports
}

/** A pull request can edit the file and add links, so what it names has to stay in its own folder. */
async function fromProjectFile(ctx: Context): Promise<ReportRequest[]> {
  const { path, gate } = await ctx.projectFile()
  if (!path || !gate?.report) return []
  const folder = realpathSync(dirname(path))
  return gate.report.map(({ kind, file }) => {
    const target = resolve(folder, file)
    const within = relative(folder, target)
    const [top] = within.split(sep)
    const hint = 'Name such a file with --report.'
    if (top === '..' || top === '.git' || isAbsolute(within) || passesLink(target, folder))
      throw invalid(`${path} puts a report outside its folder, in .git or behind a link: ${file}`, hint)
    if (holdsOtherText(target)) throw invalid(`${path} would write a report over ${file}, which is not one.`, hint)
    return { kind, file: target }
  })
}

/** How each kind of report starts. */
const REPORT_START =
  /^(\{\n {2}"(\$schema": "[^"]*sarif|version": \d+,\n {2}"verdict")|<\?xml.*\n<testsuites name="astra|## \S+ Astra gate)/

function holdsOtherText(path: string): boolean {
  if (!isFile(path)) return false
  const text = readFileSync(path, 'utf8')
  return text !== '' && !REPORT_START.test(text)
}

function isFile(path: string): boolean {
  return existsSync(path) && lstatSync(path).isFile()
}

function passesLink(path: string, folder: string): boolean {
  if (path === folder) return false
  return (
    passesLink(dirname(path), folder) ||
    (isFolder(dirname(path)) && lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === true)
  )
}

function isFolder(path: string): boolean {
  return existsSync(path) && lstatSync(path).isDirectory()
}

/** Overwrites an earlier run's reports at the start, in case this run is killed before it can. */
export async function voidOldReports(reports: readonly ReportRequest[]): Promise<void> {
  const old = reports.filter(({ file }) => isFile(file))
  await writeReports(old, resultOfNoRun('It was stopped, or is still running.'))
}

/** Gives what could not be written. It never throws, since a report must not change the exit code. */
export async function writeReports(reports: readonly ReportRequest[], result: GateResult): Promise<string[]> {
  const problems: string[] = []
  for (const { kind, file } of reports) {
    try {
      await mkdir(dirname(file), { recursive: true })
      // Pipelines print their reports.
      await writeFile(file, inertInLog(WRITERS[kind](result)))
    } catch (error) {
      problems.push(`Could not write the ${kind} report to ${file} (${systemCode(error) ?? messageOf(error)}).`)
    }
  }
  return problems
}
