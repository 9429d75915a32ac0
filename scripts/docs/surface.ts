import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { routes } from '../../src/api/wire'
import type { PlacedCommand } from '../../src/cli/command-tree'
import { EXIT, EXIT_OF_ERROR } from '../../src/cli/exit-codes'
import type { Input } from '../../src/cli/input'
import { globalFlags } from '../../src/cli/input/global-flags'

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
    ...Object.keys(routes).map((name) => `route ${name}`),
  ]
}
