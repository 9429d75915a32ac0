import { collect } from '../../api/listing'
import type { Audit } from '../../api/resources/audits'
import { once } from '../../base/wait'
import { hasEnded } from '../audits'
import type { Context } from '../context'
import { chooseAudits, notesOnReplaced } from './choose-audits'
import { listAudits, readAudits, type AuditList, type AuditReading, type Evidence } from './evidence'
import { judge, withStanding, type Judgement } from './judge'
import type { Policy } from './policy'
import type { Subject } from './subject'
import type { ExcuseKind } from './excuses'

/** Reads a project and judges it, as often as a wait needs. What only some verdicts need is read only for them. */
export class Examiner {
  /** Audits that had ended when they were read for their dates. A wait does not read them again. */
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
    const list = subject.audit ? { audits: [], doubt: null } : await listAudits(ctx, subject.project)
    const current = await Promise.all(
      awaited.map(async ({ id }) => list.audits.find((audit) => audit.id === id) ?? ctx.api.audits.view(id)),
    )
    const others = subject.audit ? [subject.audit] : chooseAudits(list.audits, ctx.now())
    const judged = [...current, ...others.filter((audit) => !current.some(({ id }) => id === audit.id))]
    const readings = await readAudits(ctx, judged)
    const evidence: Evidence = {
      readings,
      baseline: subject.baseline,
      doubts: list.doubt ? [list.doubt] : [],
      notes: notesOnReplaced(list.audits, judged),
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
    const known = others.flatMap((audit) => this.past.get(audit.id) ?? [])
    const fresh = await readAudits(
      this.ctx,
      others.filter((audit) => !this.past.has(audit.id)),
    )
    for (const reading of fresh) if (hasEnded(reading.audit) && !reading.doubt) this.past.set(reading.audit.id, reading)
    return { readings: [...known, ...fresh], doubt: list.doubt }
  }
}
