import '../../src/tui/app'
import { keyLabel, keyTables, SECTIONS, type KeySpec, type KeyTable } from '../../src/tui/keys'
import { menuOf } from '../../src/tui/router'
import { AREAS } from '../../src/tui/screens'

function code(text: string): string {
  return `\`${text}\``
}

function markdownTable(header: string[], rows: string[][]): string {
  return [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n')
}

function keyRow(spec: KeySpec): string[] {
  const keys = spec.keys.length > 0 ? keyLabel(spec).split(' ').map(code).join(' ') : ''
  return [keys, spec.does, spec.command ? code(`:${spec.command}`) : '']
}

function tableText({ section, title, keys }: KeyTable): string[] {
  const rows = Object.values(keys).map(keyRow)
  const columns = rows.some((row) => row[2]) ? 3 : 2
  const table = markdownTable(
    ['Key', 'What it does', 'Command'].slice(0, columns),
    rows.map((row) => row.slice(0, columns)),
  )
  return title === section ? [table] : [`### ${title}`, table]
}

/** The text of docs/keys.md, from the tables that the interface itself runs on. */
export function keysDoc(): string {
  const screens = AREAS.flatMap((area) =>
    menuOf(area, true).map(({ page, key }) => [
      area.title,
      key ? code(key) : '',
      page.title,
      code(`:${page.command}`),
      code(page.pattern.replace(':id', 'ID')),
    ]),
  )
  const chapters = SECTIONS.flatMap((section) => {
    const sortKey = ({ title }: KeyTable): string => (title === section ? '' : title)
    const tables = keyTables.filter((table) => table.section === section)
    return [`## ${section}`, ...tables.sort((a, b) => sortKey(a).localeCompare(sortKey(b), 'en')).flatMap(tableText)]
  })
  const parts = [
    '# Keys',
    'The screens and keys of the [full-screen interface](interface.md). Inside it, `?` lists those that work where you are.\nThis page is generated from the key tables by `npm run docs`.',
    '## Screens',
    markdownTable(['Area', 'Key', 'Screen', 'Command', 'Path for `astra ui`'], screens),
    ...chapters,
  ]
  return `${parts.join('\n\n')}\n`
}
