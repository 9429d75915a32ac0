// Matches issue transitions with the server's transitions by their target status, never by name.
import { asList } from '../../api/http/hydra'
import { fillPath, resolveRoutePath } from '../../api/http/paths'
import { extractIdFromIri } from '../../api/records/source'
import { ISSUE_STATUSES, TRANSITION_TARGETS, type IssueStatus, type IssueTransition } from '../../api/vocabulary'
import { resources, type Field } from '../../api/wire'
import { wireName, wireWord, type Corrections, type PlacedField } from '../../api/wire/corrections'
import { Translator } from '../../api/wire/translate'
import { mapInParallel } from '../../base/async'
import { isRecord, keysOf, valueAt } from '../../base/json'
import { succeeded } from './recording'
import { isWord, wordKey } from './learn-words'
import type { Lessons } from './lessons'
import { tryReadMembers, type Probe } from './probe'
import { isCallOf, type Server } from './server'

/** One of the server's transitions, with its statuses translated to astra's values. */
export interface ObservedTransition {
  name: string
  from: unknown
  to: unknown
}

const TRANSITION: PlacedField = {
  owner: 'issues',
  name: 'transition',
  field: resources.issues.fields.transition as Field,
}

/** Three transitions lead to `unsolved`, and only their starting status distinguishes them. */
const STARTS: Partial<Record<IssueTransition, IssueStatus[]>> = {
  publish: ['draft'],
  reject_fix: ['under_review'],
  reopen: ['help_wanted', 'wont_fix', 'false_positive', 'solved'],
}

function parseRecordedIssue(translator: Translator, sent: unknown): { id: string; status: unknown } {
  const issue = translator.inward('issues', sent)
  const id = [valueAt(issue, ['id']), valueAt(issue, ['@id'])].find(
    (one) => typeof one === 'string' || typeof one === 'number',
  )
  return { id: extractIdFromIri(String(id ?? '')), status: valueAt(issue, ['status']) }
}

function extractTransitions(translator: Translator, reply: unknown, from: unknown): ObservedTransition[] {
  return (tryReadMembers(reply) ?? []).flatMap((row) => {
    const step = translator.inward('transitions', row)
    const name = valueAt(step, ['name'])
    const tos = asList(valueAt(step, ['tos'])) ?? []
    // The target status is translated too, because its value may have a correction.
    const to = parseRecordedIssue(translator, translator.outward('issues', { status: tos[0] })).status
    return isWord(name) && tos.length === 1 ? [{ name, from, to }] : []
  })
}

/** Reads the transitions that the server offers for one issue of each status. */
async function readOfferedSteps(
  server: Server,
  { samples }: Probe,
  translator: Translator,
): Promise<ObservedTransition[]> {
  if (!samples.has('issues.list')) return []
  const { corrections } = translator
  const listed = (samples.get('issues.list')?.records ?? []).map((row) => parseRecordedIssue(translator, row))
  const stepsFrom = async (status: IssueStatus): Promise<ObservedTransition[]> => {
    const search = async (): Promise<typeof listed> => {
      const query = new URLSearchParams({ ...translator.query('issues', { status }), itemsPerPage: '1' })
      const { body } = await server.read(`${resolveRoutePath('issues.list', corrections)}?${query.toString()}`)
      return (tryReadMembers(body) ?? []).map((row) => parseRecordedIssue(translator, row))
    }
    const isOne = (issue: { status: unknown }): boolean => issue.status === status
    const id = (listed.find(isOne) ?? (await search()).find(isOne))?.id
    if (!id) return []
    return extractTransitions(
      translator,
      (await server.read(fillPath(resolveRoutePath('issues.state', corrections), id))).body,
      status,
    )
  }
  return (await mapInParallel(ISSUE_STATUSES, stepsFrom)).flat()
}

/** Lists each transition that the dashboard sent, with the status in which the issue was next seen. */
function listRecordedSteps(server: Server, translator: Translator): ObservedTransition[] {
  const { corrections } = translator
  const [isList, isView, isMove] = (['issues.list', 'issues.view', 'issues.set-state'] as const).map((name) =>
    isCallOf(name, corrections),
  )
  const item = resolveRoutePath('issues.view', corrections)
  const statuses = new Map<string, unknown>()
  const pending = new Map<string, Omit<ObservedTransition, 'to'>>()
  const steps: ObservedTransition[] = []
  for (const exchange of server.recording?.exchanges.filter(succeeded) ?? []) {
    const { id = '', path, reply, sent } = exchange
    if (path.startsWith(item) && !isView?.(exchange) && !isCallOf('issues.state', corrections)(exchange)) {
      // Any other call about the issue may also have changed its status, so the pending transition is discarded.
      const name = isMove?.(exchange) && valueAt(sent, [wireName(corrections, TRANSITION)])
      if (isWord(name)) pending.set(id, { name, from: statuses.get(id) })
      else pending.delete(id)
      statuses.delete(id)
    }
    const rows = isList?.(exchange)
      ? (tryReadMembers(reply) ?? [])
      : path.startsWith(item) && isRecord(reply)
        ? [reply]
        : []
    for (const issue of rows.map((row) => parseRecordedIssue(translator, row))) {
      if (issue.status === undefined) continue
      const step = pending.get(issue.id)
      if (step && step.from !== issue.status) steps.push({ ...step, to: issue.status })
      pending.delete(issue.id)
      statuses.set(issue.id, issue.status)
    }
  }
  return steps
}

export async function gatherSteps(
  server: Server,
  probe: Probe,
  corrections: Corrections,
): Promise<ObservedTransition[]> {
  const translator = new Translator(corrections)
  const offered = await readOfferedSteps(server, probe, translator)
  // The live server takes priority over a recording.
  const isNews = (step: ObservedTransition): boolean =>
    !offered.some(({ from, to }) => to === step.to && (step.from ?? from) === from)
  return [...offered, ...listRecordedSteps(server, translator).filter(isNews)]
}

/** Lists the server's transition names that are known to lead to this transition's target, and to no other status. */
function findNames(transition: IssueTransition, steps: ObservedTransition[]): string[] {
  const target = TRANSITION_TARGETS[transition]
  const fitting = steps.filter(
    ({ from, to }) => to === target && (STARTS[transition]?.some((start) => start === from) ?? true),
  )
  const names = [...new Set(fitting.map(({ name }) => name))]
  return names.filter((name) => steps.every((step) => step.name !== name || step.to === target))
}

export function learnTransitions(lessons: Lessons, steps: ObservedTransition[]): void {
  const wordFor = (status: unknown): unknown =>
    Object.values(new Translator(lessons.corrections).outward('issues', { status }))[0]
  const isNamedByTarget =
    new Set(steps.map(({ to }) => to)).size > 1 && steps.every(({ name, to }) => name === wordFor(to))
  for (const transition of keysOf(TRANSITION_TARGETS)) {
    const key = wordKey(TRANSITION, transition)
    const names = findNames(transition, steps)
    if (names.includes(wireWord(lessons.corrections, TRANSITION, transition))) continue
    if (names.length === 1 || names.includes(transition)) lessons.set(key, names.length === 1 ? names[0] : transition)
    else if (names.length > 1) lessons.askFor(key, `Which transition is ${transition}?`, names)
    else if (isNamedByTarget && !(key in lessons.corrections))
      lessons.set(key, String(wordFor(TRANSITION_TARGETS[transition])))
  }
}

/** Whether the name that astra would send leads to the intended status. Undefined if there is no evidence. */
export function leadsToTarget(
  transition: IssueTransition,
  steps: ObservedTransition[],
  corrections: Corrections,
): boolean | undefined {
  const ours = steps.filter(({ name }) => name === wireWord(corrections, TRANSITION, transition))
  if (ours.length > 0) return ours.every(({ to }) => to === TRANSITION_TARGETS[transition])
  return findNames(transition, steps).length > 0 ? false : undefined
}
