import { useState, type ReactElement } from 'react'
import type { Site } from '../../../api/firewall/sites'
import { plural } from '../../../base/text'
import { loadHoldCheck } from '../../../core/firewall/ip/held'
import { planImport } from '../../../core/firewall/ip/plan'
import { noticesOf, readSources } from '../../../core/firewall/ip/sources'
import { siteName } from '../../../core/names'
import { line, muted, warning } from '../../../present/kit/document'
import { useUi } from '../../ui'
import { Form } from '../../widgets/form'
import { pathFrom } from '../../widgets/form-values'
import { defaultsFrom, ruleFields } from './rule-form'
import { propose } from './rule-plan'

export function ImportRules({ site }: { site: Site }): ReactElement {
  const ui = useUi()
  const { ctx } = ui
  const [fields] = useState(() => ruleFields(ctx.now(), { type: 'block', note: '', expires: '' }))
  return (
    <Form
      title={`Import a list into ${siteName(site)}`}
      intro={['You see the plan before anything changes.']}
      draft={`import ${site.id}`}
      fields={{
        source: { label: 'List', placeholder: 'A file, or an https URL', required: true },
        ...fields,
        column: { label: 'Column', placeholder: 'Only if several hold addresses' },
        invalid: { label: 'Bad lines', choices: { stop: 'Stop', skip: 'Skip them' } },
      }}
      onSubmit={async (values, { relabel, finish }): Promise<false> => {
        relabel('Reading the list')
        const defaults = defaultsFrom(values, ctx.now())
        const options = {
          type: defaults.type,
          column: values.column.trim() || undefined,
          skipInvalid: values.invalid === 'skip',
        }
        const lists = await readSources(ctx, [pathFrom(values.source)], options)
        const entries = lists.flatMap((list) => list.entries)
        const check = await loadHoldCheck(ctx)
        relabel('Planning')
        await propose(ui, {
          title: 'Import plan',
          label: { command: 'import', sources: lists.map((list) => list.name) },
          makePlan: () => planImport(ctx, [site], entries, defaults, check),
          intro: () =>
            lists.flatMap((list) => [
              line(muted(`${list.name}: ${plural(list.entries.length, 'network')}, read as ${list.format}`)),
              ...noticesOf(list).map(warning),
            ]),
          onDone: finish,
        })
        return false
      }}
    />
  )
}
