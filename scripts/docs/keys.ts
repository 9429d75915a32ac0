import { formatKeyLabel, keyTables, SECTIONS, type KeyTable } from '../../src/tui/keys'
import { listKeyActions } from '../../src/tui/keys/catalog'
import { listMenuEntries } from '../../src/tui/router'
import { AREAS } from '../../src/tui/screens'

function code(text: string): string {
  return `\`${text}\``
}

function markdownTable(header: string[], rows: string[][]): string {
  return [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n')
}

function formatKeyTable(table: KeyTable): string[] {
  const header = ['Key', 'What it does', 'Command', 'Setting']
  const actions = listKeyActions().filter((action) => action.table === table)
  const rows = actions.map(({ name, spec }) => [
    spec.keys.length > 0 ? formatKeyLabel(spec).split(' ').map(code).join(' ') : '',
    spec.does,
    spec.command ? code(`:${spec.command}`) : '',
    spec.fixed ? '' : code(`keys.${name}`),
  ])
  const dropEmptyColumns = (cells: string[]): string[] => cells.filter((_, index) => rows.some((row) => row[index]))
  return [`### ${table.title}`, markdownTable(dropEmptyColumns(header), rows.map(dropEmptyColumns))]
}

/** Generates docs/keys.md from the key tables that the interface uses. */
export function keysDoc(): string {
  const screens = AREAS.flatMap((area) =>
    listMenuEntries(area, true).map(({ page, key }) => [
      area.title,
      key ? code(key) : '',
      page.title,
      code(`:${page.command}`),
      code(page.pattern.replace(':id', 'ID')),
    ]),
  )
  const chapters = SECTIONS.flatMap((section) => {
    const sortKey = ({ name }: KeyTable): string => (name === 'global' ? '' : name)
    const tables = keyTables.filter((table) => table.section === section)
    return [
      `## ${section}`,
      ...tables.sort((a, b) => sortKey(a).localeCompare(sortKey(b), 'en')).flatMap(formatKeyTable),
    ]
  })
  const parts = [
    '# Keys',
    'The screens and keys of the [full-screen interface](interface.md). Inside it, `?` lists those that work where you are.\nThis page is generated from the key tables by `npm run docs`.',
    'A key that has a setting can be [rebound](interface.md#changing-keys), as in `astra config set keys.global.help Z`.',
    '## Screens',
    markdownTable(['Area', 'Key', 'Screen', 'Command', 'Path for `astra ui`'], screens),
    ...chapters,
  ]
  return `${parts.join('\n\n')}\n`
}
