import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { keyTables } from '../../src/tui/keys'
import { keysDoc } from '../../scripts/docs/keys'
import { AREAS } from '../../src/tui/screens'

test('docs/keys.md is up to date (npm run docs)', () => {
  expect(readFileSync(new URL('../../docs/keys.md', import.meta.url), 'utf8')).toBe(keysDoc())
})

const tablesOf = (...sections: string[]) => keyTables.filter((table) => sections.includes(table.section))
const specsOf = (tables: typeof keyTables) => tables.flatMap((table) => Object.values(table.keys))

test('every table has its own short name, because the name is part of a public setting', () => {
  const names = keyTables.map(({ name }) => name)
  expect(names).toEqual([...new Set(names)])
  expect(names.filter((name) => !/^[a-z]+(-[a-z]+){0,2}$/.test(name))).toEqual([])
})

test('no table binds a key twice', () => {
  for (const table of keyTables) {
    const keys = specsOf([table]).flatMap((spec) => spec.keys)
    expect(keys, table.title).toEqual([...new Set(keys)])
  }
})

test('no screen hides a key that is promised everywhere, or the name of a page', () => {
  const promised = [...specsOf(tablesOf('Everywhere')).flatMap((spec) => spec.keys), ...'jkgGoyY/']
  const pages = AREAS.flatMap((area) => area.pages.flatMap((page) => page.command ?? []))
  expect(pages).toEqual([...new Set(pages)])
  const screens = keyTables.filter(
    ({ section }) => !['Everywhere', 'Lists and pages', 'Dialogs', 'Sign-in'].includes(section),
  )
  expect(screens.length).toBeGreaterThan(0)
  for (const table of screens) {
    const hiding = specsOf([table]).filter(
      (spec) => spec.keys.some((key) => promised.includes(key)) || pages.includes(spec.command ?? ''),
    )
    expect(hiding, table.title).toEqual([])
  }
})
