// Renders a report as one HTML file with no script or outside resource. React is slow to load, so import this lazily.
import type { ReactElement } from 'react'
import { renderToStaticMarkup } from 'react-dom/server'
import { escapeControls } from '../../base/text'
import { ColumnChart } from './chart'
import type { ReportBlock, ReportCell, ReportDocument, DocumentSection, ReportTable } from './document'
import { STYLES } from './styles'

/** A table with up to this many rows is not split across printed pages. */
const MAX_UNBROKEN_ROWS = 10

function Cell({ cell }: { cell: ReportCell }): ReactElement {
  const { text, tone, anchor } = typeof cell === 'string' ? { text: cell } : cell
  const shown = escapeControls(text)
  if (anchor) return <a href={`#${encodeURIComponent(anchor)}`}>{shown}</a>
  return tone ? <span className={`tag ${tone}`}>{shown}</span> : <>{shown}</>
}

function Table({ table: { title, note, columns, rows } }: { table: ReportTable }): ReactElement {
  return (
    <div className={rows.length > MAX_UNBROKEN_ROWS ? 'block' : 'block unbroken'}>
      <h3>{title}</h3>
      {note && <p className="note">{note}</p>}
      <table>
        <thead>
          <tr>
            {columns.map(([header, type]) => (
              <th key={header} scope="col" className={type}>
                {header}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, at) => (
            <tr key={at}>
              {row.map((cell, column) => (
                <td key={column} className={columns[column]?.[1]}>
                  <Cell cell={cell} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  )
}

function Block({ block }: { block: ReportBlock }): ReactElement {
  if (block.kind === 'table') return <Table table={block} />
  if (block.kind === 'row')
    return (
      <div className="row unbroken">
        {block.tables.map((table) => (
          <Table key={table.title} table={table} />
        ))}
      </div>
    )
  return (
    <div className="block unbroken">
      <div className="chart-head">
        <h3>{block.title}</h3>
        <ul className="legend">
          {block.series.map(({ name, tone }) => (
            <li key={name} className={tone}>
              {name}
            </li>
          ))}
        </ul>
      </div>
      {block.note && <p className="note">{block.note}</p>}
      <ColumnChart chart={block} />
    </div>
  )
}

function Section({ section }: { section: DocumentSection }): ReactElement {
  const { anchor, category, title, callouts, figures, blocks } = section
  return (
    <section id={anchor} className={blocks.some(({ kind }) => kind === 'table') ? undefined : 'unbroken'}>
      <div className="opening unbroken">
        {category && <p className="category">{category}</p>}
        <h2>{escapeControls(title)}</h2>
        {callouts.map((text) => (
          <p key={text} className="warning">
            {text}
          </p>
        ))}
        {figures.length > 0 && (
          <dl className={figures.length === 5 ? 'figures five' : 'figures'}>
            {figures.map(({ label, value, note, tone }) => (
              <div key={label}>
                <dt>{label}</dt>
                <dd className={`value ${tone ?? ''}`}>{value}</dd>
                {note && <dd className="note">{note}</dd>}
              </div>
            ))}
          </dl>
        )}
      </div>
      {blocks.map((block, at) => (
        <Block key={at} block={block} />
      ))}
    </section>
  )
}

export function renderHtml({ title, period, subtitle, sections, methods }: ReportDocument): string {
  const page = (
    <html lang="en">
      <head>
        <meta charSet="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta httpEquiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'" />
        <title>{`${escapeControls(title)}: ${period}`}</title>
        <style>{STYLES}</style>
      </head>
      <body>
        <main>
          <header>
            <h1>{escapeControls(title)}</h1>
            <p className="period">{period}</p>
            <p>{subtitle}</p>
          </header>
          {sections.map((section) => (
            <Section key={section.anchor} section={section} />
          ))}
          <footer className="unbroken">
            <h3>About these figures</h3>
            {methods.map((note) => (
              <p key={note}>{note}</p>
            ))}
          </footer>
        </main>
      </body>
    </html>
  )
  return `<!doctype html>\n${renderToStaticMarkup(page)}\n`
}
