const GENERATED = '<!-- Written by `npm run docs`. Change the source, not this file. -->'

export function markdownTable(header: string[], rows: string[][]): string {
  const row = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`
  return [row(header), row(header.map(() => '---')), ...rows.map(row)].join('\n')
}

export function page(...parts: (string | undefined)[]): string {
  return `${[GENERATED, ...parts].filter(Boolean).join('\n\n')}\n`
}
