import { useState, type ReactElement } from 'react'
import { importLists } from '../../../actions/firewall/ip-lists'
import type { Site } from '../../../api/firewall/sites'
import { pathFrom } from '../../../base/shell'
import { LIST_FORMATS } from '../../../core/firewall/ip/formats/row'
import { readSources } from '../../../core/firewall/ip/sources'
import { siteName } from '../../../core/names'
import { useUi } from '../../ui'
import { Form } from '../../widgets/form'
import { perform } from '../../widgets/perform'
import { defaultsFrom, LISTED_STEPS, ruleFields } from './rule-form'

const FORMATS = { detect: 'Detect it', ...Object.fromEntries(LIST_FORMATS.map((format) => [format, format])) }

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
        format: { label: 'Format', choices: FORMATS },
        column: { label: 'Column', placeholder: 'Only if several hold addresses' },
        invalid: { label: 'Bad lines', choices: { stop: 'Stop', skip: 'Skip them' } },
      }}
      onSubmit={async (values, running) => {
        running.relabel('Reading the list')
        const defaults = defaultsFrom(values, ctx.now())
        const options = {
          type: defaults.type,
          format: LIST_FORMATS.find((format) => format === values.format),
          column: values.column.trim() || undefined,
          skipInvalid: values.invalid === 'skip',
        }
        const lists = await readSources(ctx, [pathFrom(values.source)], options)
        running.relabel('Planning')
        return perform(ui, running, importLists, { ...defaults, lists, sites: [site], listed: LISTED_STEPS })
      }}
    />
  )
}
