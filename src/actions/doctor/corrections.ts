import { resolve } from 'node:path'
import type { Corrections } from '../../api/wire/corrections'
import { advice, astra } from '../../base/advice'
import { plural } from '../../base/text'
import { checkExportPath, storeRepair, writeExport, type Repair } from '../../core/doctor/fix'
import { success } from '../../present/kit/document'
import { changeBlocks, choiceLabel, toRepairData, unsettledBlocks, type RepairData } from '../../present/doctor/report'
import { action, type ActionPlan } from '../action'
import { oneChange } from '../plans'

/**
 * Stores the corrections that doctor learnt. `listsOpenQuestions` is set for a dry run, which has no later report to
 * list them.
 */
export const applyRepair = action({
  command: 'doctor',
  plan(ctx, { repair, listsOpenQuestions }: { repair: Repair; listsOpenQuestions: boolean }): ActionPlan<RepairData> {
    const { origin } = ctx.api.client.options
    const data = toRepairData(repair)
    const count = plural(repair.changes.length, 'correction')
    const title = `Store ${count} for ${ctx.settings.demo ? 'the demo' : origin}`
    return oneChange({
      title,
      question: `${title}?`,
      planned: data,
      would: (format) => [
        ...changeBlocks(repair, format),
        ...(listsOpenQuestions ? unsettledBlocks(repair, format) : []),
        '',
      ],
      repeatable: true,
      make: () => ctx.config.update((config) => storeRepair(config, origin, repair)),
      done: () => ({
        data,
        text: ({ formatAdvice }) => [
          success(formatAdvice(advice`Stored ${count}. To see them: ${astra('config list')}`)),
        ],
      }),
    })
  },
})

interface Export {
  file: string
  corrections: Corrections
}

export const exportCorrections = action({
  command: 'doctor',
  async plan(
    ctx,
    { file, corrections }: Export,
  ): Promise<ActionPlan<{ exported: number }, Pick<Export, 'corrections'>>> {
    const path = resolve(ctx.cwd, file)
    await checkExportPath(path)
    return oneChange({
      title: 'Export the corrections',
      planned: { corrections },
      would: Object.entries(corrections).map(([key, value]) => choiceLabel({ [key]: value })),
      repeatable: true,
      make: async () => ({ exported: Object.keys(await writeExport(path, ctx.settings.origin, corrections)).length }),
      done: ({ exported }) =>
        `Wrote ${plural(exported, 'correction')} to ${file}. To apply them, name the file in ASTRA_CORRECTIONS.`,
    })
  },
})
