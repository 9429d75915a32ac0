import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import ts from 'typescript'
import { routes } from '../../src/api/wire'
import type { PlacedCommand } from './command-tree'
import { EXIT, EXIT_OF_ERROR } from '../../src/cli/exit-codes'
import type { Input } from '../../src/cli/input'
import { globalFlags } from '../../src/cli/input/global-flags'
import { GATE_OPTIONS } from '../../src/core/pentest/gate/options'
import { THEME_NAMES } from '../../src/store/profiles'
import { listKeyActions } from '../../src/tui/keys/catalog'

/** The variables that the source names, found in the source so that none can be forgotten. */
export function variablesInSource(): string[] {
  const root = join(import.meta.dirname, '../../src')
  const files = readdirSync(root, { recursive: true, encoding: 'utf8' }).filter(
    (file) => /\.tsx?$/.test(file) && !file.endsWith('variables.ts'),
  )
  return [
    ...new Set(files.flatMap((file) => readFileSync(join(root, file), 'utf8').match(/\bASTRA_[A-Z_]+[A-Z]\b/g) ?? [])),
  ]
}

function inputFacts(owner: string, inputs: Input<unknown>[]): string[] {
  const positional = inputs.filter(({ syntax }) => !syntax.startsWith('-'))
  return inputs.flatMap((input) => {
    const place = positional.indexOf(input)
    const takes = place === -1 && input.syntax.includes('<') ? ' VALUE' : ''
    const names = place === -1 ? (input.syntax.split(/ [<[]/)[0]?.split(', ') ?? []) : [`ARGUMENT${place + 1}`]
    return names.flatMap((name) => [
      `${owner} ${name}${takes}`,
      ...(input.choices ?? []).map((value) => `${owner} ${name}=${value}`),
    ])
  })
}

/** The files that declare what each entry of the package exports. */
const PUBLIC_FILES = {
  'astra-terminal': { entry: 'index.ts', members: ['library/types.ts', 'library/error.ts'] },
  'astra-terminal/sandbox': { entry: 'sandbox/public.ts', members: ['sandbox/public.ts'] },
}

function parsed(file: string): ts.SourceFile {
  const text = readFileSync(join(import.meta.dirname, '../../src', file), 'utf8')
  return ts.createSourceFile(file, text, ts.ScriptTarget.Latest)
}

function exportsOf({ statements }: ts.SourceFile): string[] {
  return statements.flatMap((statement) => {
    if (ts.isExportDeclaration(statement) && statement.exportClause && ts.isNamedExports(statement.exportClause))
      return statement.exportClause.elements.map(({ name }) => name.text)
    const isDeclared = ts.isFunctionDeclaration(statement) || ts.isInterfaceDeclaration(statement)
    const isExported = isDeclared && statement.modifiers?.some(({ kind }) => kind === ts.SyntaxKind.ExportKeyword)
    return isExported && statement.name ? [statement.name.text] : []
  })
}

/** Such as `Api.issues.list.severity`. */
function membersOf(node: ts.Node, above: string[] = []): string[] {
  if (ts.isFunctionDeclaration(node)) return []
  const isOwner = ts.isInterfaceDeclaration(node) || ts.isClassDeclaration(node)
  const isMember = ts.isPropertySignature(node) || ts.isMethodSignature(node) || ts.isPropertyDeclaration(node)
  const path = (isOwner || isMember) && node.name && ts.isIdentifier(node.name) ? [...above, node.name.text] : above
  const found = isMember && above.length > 0 ? [path.join('.')] : []
  if (!ts.isConstructorDeclaration(node)) node.forEachChild((child) => void found.push(...membersOf(child, path)))
  return found
}

function exportFacts(): string[] {
  return Object.entries(PUBLIC_FILES).flatMap(([name, { entry, members }]) =>
    [...exportsOf(parsed(entry)), ...members.flatMap((file) => membersOf(parsed(file)))].map(
      (fact) => `export ${name} ${fact}`,
    ),
  )
}

/** What scripts may rely on, one fact a line. */
export function surfaceOf(commands: PlacedCommand[]): string[] {
  return [
    ...commands.flatMap(({ path, command }) => [
      `command ${path}`,
      ...inputFacts(`command ${path}`, Object.values(command.inputs)),
    ]),
    ...inputFacts('global', Object.values(globalFlags)),
    ...variablesInSource().map((name) => `variable ${name}`),
    ...Object.entries(EXIT).map(([name, code]) => `exit ${name}=${code}`),
    ...Object.entries(EXIT_OF_ERROR).map(([name, code]) => `error ${name}=${code}`),
    ...exportFacts(),
    // These members of the library's type are derived, so its source does not name them.
    ...Object.keys(GATE_OPTIONS).map((name) => `export astra-terminal GateOptions.${name}`),
    ...Object.keys(routes).map((name) => `route ${name}`),
    ...THEME_NAMES.map((name) => `setting theme=${name}`),
    ...listKeyActions().flatMap(({ name, spec }) => (spec.fixed ? [] : [`setting keys.${name}`])),
  ]
}
