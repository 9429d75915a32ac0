import { absenceIn } from '../../api/absent'
import { collect, distinct } from '../../api/listing'
import type { Audit } from '../../api/resources/audits'
import { mapInParallel } from '../../base/parallel'
import { once } from '../../base/wait'
import { hasEnded } from '../audits'
import type { Context } from '../context'
import { chooseAudits, isUntypedScan, notesOnReplaced, withCancellations } from '../standing'
import { newestFirst } from '../time'
import {
  doubtsAboutCancelling,
  listAudits,
  readAudit,
  readAudits,
  readManyAudits,
  type AuditList,
  type AuditReading,
  type Evidence,
} from './evidence'
import type { ExcuseKind } from './excuses'
import { judge, withStanding, type Judgement } from './judge'
import type { Policy } from './policy'
import type { Subject } from './subject'

const UNTYPED_NOTE = 'The server does not give the type of some scans, so a quick one may have replaced a full one.'

/** Reads a project and judges it, as often as a wait needs. What only some verdicts need is read only for them. */
export class Examiner {
  /** Audits that had ended when they were read. A wait does not read them again. */
  private readonly past = new Map<string, AuditReading>()

  constructor(
    private readonly ctx: Context,
    private readonly subject: Subject,
    private readonly policy: Policy,
  ) {}

  /** `awaited` are judged even if the list lacks them, or a later audit has replaced them. */
  async read(awaited: readonly Audit[] = []): Promise<Evidence> {
    const { ctx, subject } = this
    // Progress is read before issues: a scan that is seen to have finished has filed them all.
    const listed = subject.audit ? { audits: [], doubt: null } : await listAudits(ctx, subject.project)
    const unlisted = awaited.filter(({ id }) => !listed.audits.some((audit) => audit.id === id))
    const known = [...listed.audits, ...(await Promise.all(unlisted.map(({ id }) => ctx.api.audits.view(id))))]
    const choose = (audits: readonly Audit[]): Audit[] =>
      distinct([
        ...audits.filter(({ id }) => awaited.some((audit) => audit.id === id)),
        ...(subject.audit
          ? [audits.find(({ id }) => id === subject.audit?.id) ?? subject.audit]
          : chooseAudits(audits, ctx.now())),
      ])
    // Nearly always the items change nothing, so the issues are read meanwhile.
    const [audits, early] = await Promise.all([
      subject.audit ? known : withCancellations(ctx, known, choose),
      readAudits(ctx, choose(known)),
      absenceIn(ctx.api.client, known, ['cancelledAt']),
    ])
    const list = { ...listed, audits }
    const judged = choose(audits)
    const isJudged = ({ id }: Audit): boolean => judged.some((audit) => audit.id === id)
    const untyped = audits.filter((audit) => isUntypedScan(audit) && !isJudged(audit)).sort(newestFirst)
    const [readings, older, cancelling] = await Promise.all([
      mapInParallel(judged, async (audit) => ({
        ...(early.find((reading) => reading.audit.id === audit.id) ?? (await readAudit(ctx, audit))),
        audit,
      })),
      this.policy.allowUntypedScans ? [] : this.readEnded(untyped),
      doubtsAboutCancelling(ctx, subject.audit ? judged : audits, judged),
    ])
    const evidence: Evidence = {
      readings,
      untyped: older,
      baseline: subject.baseline,
      doubts: [...(list.doubt ? [list.doubt] : []), ...cancelling],
      notes: [
        ...notesOnReplaced(audits, judged),
        ...(this.policy.allowUntypedScans && untyped.length > 0 ? [UNTYPED_NOTE] : []),
      ],
    }

    if (this.hangsOn('compliance', evidence)) evidence.labelSlugs = await this.labelSlugs()
    if (this.hangsOn('grace', evidence))
      evidence.history = await this.history(subject.audit ? await listAudits(ctx, subject.project) : list, judged)
    return evidence
  }

  judge(evidence: Evidence): Judgement {
    return judge(evidence, this.policy, this.ctx.now())
  }

  private hangsOn(excuse: ExcuseKind, evidence: Evidence): boolean {
    return withStanding(this.judge(evidence).rulings, 'unsure').some(({ by }) => by === excuse)
  }

  /** A label that a short list lacks stays unknown, so a short list can excuse nothing. */
  private readonly labelSlugs = once(async () => {
    const { rows } = await collect(this.ctx.api.labels.list())
    return new Map(rows.map((label) => [label.id, label.slug]))
  })

  private async history(list: AuditList, judged: readonly Audit[]): Promise<Evidence['history']> {
    const others = list.audits.filter((audit) => !judged.some(({ id }) => id === audit.id))
    return { readings: await this.readEnded(others), doubt: list.doubt }
  }

  /** In the order of `audits`. */
  private async readEnded(audits: readonly Audit[]): Promise<AuditReading[]> {
    const fresh = await readManyAudits(
      this.ctx,
      audits.filter((audit) => !this.past.has(audit.id)),
    )
    const byId = new Map([...this.past, ...fresh.map((reading) => [reading.audit.id, reading] as const)])
    for (const reading of fresh) if (hasEnded(reading.audit) && !reading.doubt) this.past.set(reading.audit.id, reading)
    return audits.flatMap(({ id }) => byId.get(id) ?? [])
  }
}
