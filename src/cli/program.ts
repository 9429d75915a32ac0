import { Command as Node, CommanderError, Option } from 'commander'
import { version } from '../../package.json'
import { AstraError } from '../base/errors'
import { capitalise } from '../base/text'
import type { CommandGroup, Noun } from './command'
import { EXIT } from './exit-codes'
import { findGuessHints } from './guesses'
import type { Host } from './host'
import { describeInput, nameOf, readInputs, type InputOutline } from './input'
import { asksForJson, globalFlags, type Globals } from './input/global-flags'
import { outlinesOf, type Outline } from './outline'
import { formatRootHelp } from './root-help'

/** Parses the arguments, runs the command that they name, and returns the exit code. It never throws. */
export async function runProgram(args: string[], host: Host, areas: CommandGroup[]): Promise<number> {
  const typed = new Map<string, string[]>()
  const valuesOf = ({ syntax }: InputOutline): string[] => typed.get(syntax) ?? []
  let chosen: { noun: Noun; name: string } | undefined
  let deepest: Node

  const addFlag = (node: Node, input: InputOutline, hidden: boolean): void => {
    const option = new Option(input.syntax, describeInput(input)).hideHelp(hidden)
    node.addOption(option).on(`option:${option.name()}`, (value?: string) => {
      // With an empty $NOTE, `--note $NOTE --dry-run` would take --dry-run for the note, and make the change.
      const tookFlag = node.options.some(
        ({ long, short }) => value !== undefined && [long, short].includes(value.split('=')[0]),
      )
      if (tookFlag && !args.includes(`${option.long}=${value}`)) {
        throw new AstraError('usage', `${option.long} has no value: it is followed by ${value?.split('=')[0]}.`, {
          hint: `Is a shell variable empty? If you mean that text, write ${option.long}=TEXT.`,
        })
      }
      // commander treats --config and --no-config as one option, but emits each under its own name.
      typed.set(input.syntax, [...valuesOf(input), value ?? 'true'])
    })
  }
  const addNode = (parent: Node, name: string, summary: string): Node => {
    const node = parent.command(name).summary(summary).description(summary).helpCommand(false)
    return node.hook('preSubcommand', (_, child) => enter(child))
  }
  // Only the commands on the typed path get the global flags. Adding them to every command would cost a tenth of the
  // start-up time.
  const enter = (node: Node): void => {
    deepest = node
    for (const input of Object.values(globalFlags)) addFlag(node, input, true)
  }
  const fill = (node: Node, noun: Noun, command: Outline): void => {
    const inputs = Object.values(command.inputs)
    const positional = inputs.filter((input) => !input.syntax.startsWith('-'))
    for (const input of positional) node.argument(input.syntax, describeInput(input))
    for (const input of inputs) if (!positional.includes(input)) addFlag(node, input, false)
    node.description([command.summary, command.details].filter(Boolean).join('\n\n'))
    node.addHelpText(
      'after',
      `\nExamples:\n${command.examples.map((example) => `  ${example}\n`).join('')}\nastra --help lists the global flags, such as --json and --profile.`,
    )
    node.action(() => {
      positional.forEach((input, index) =>
        typed.set(input.syntax, [(node.processedArgs[index] as string | string[] | undefined) ?? []].flat()),
      )
      chosen = { noun, name: command.name }
    })
  }

  const root = (deepest = new Node('astra'))
    .version(version, '-V, --version', 'Print the version')
    .helpOption('-h, --help', 'Show help')
    .helpCommand(false)
    .enablePositionalOptions()
    .exitOverride()
    .configureHelp({ subcommandTerm: (node) => node.name() })
    .configureOutput({
      writeOut: (text) => host.stdout.write(text),
      writeErr: (text) => asksForJson(args) || host.stderr.write(text),
      outputError: () => undefined,
      getOutHelpWidth: () => host.stdout.columns ?? 100,
    })
  root.helpInformation = () => formatRootHelp(areas, host.stdout.columns ?? 100)
  for (const input of Object.values(globalFlags)) addFlag(root, input, false)
  for (const noun of areas.flatMap(({ nouns }) => nouns)) addNode(root, noun.name, noun.summary)
  root.hook('preSubcommand', async (_, node) => {
    enter(node)
    const noun = areas.flatMap((area) => area.nouns).find(({ name }) => name === node.name())
    if (!noun) return
    const commands = await outlinesOf(noun)
    if (!Array.isArray(commands)) return fill(node, noun, commands)
    for (const command of commands) fill(addNode(node, command.name, command.summary), noun, command)
  })

  const execute = async (work: (run: import('./run').Run) => Promise<number>): Promise<number> => {
    const { Run } = await import('./run')
    const nouns = areas.flatMap((area) => area.nouns)
    const named = chosen?.noun ?? args.flatMap((arg) => nouns.filter(({ name }) => name === arg))[0]
    const start = async (): Promise<Globals> => {
      await named?.prepare?.(args, host.cwd)
      return readInputs(globalFlags, valuesOf)
    }
    return Run.runGuarded(host, args, start, work)
  }
  try {
    await root.parseAsync(expandShorthands(args, root, host), { from: 'user' })
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return EXIT.ok
    // A group was named without one of its commands, and commander has printed the group's help.
    if (error instanceof CommanderError && error.code === 'commander.help' && !asksForJson(args)) return EXIT.usage
    return execute(() =>
      Promise.reject(error instanceof CommanderError ? createUsageError(error, deepest) : (error as Error)),
    )
  }
  if (!chosen) return EXIT.usage
  const { noun, name } = chosen
  return execute(async (run) => {
    const command = [(await noun.load()).commands].flat().find((one) => one.name === name)
    if (!command) throw new Error(`the outline of ${noun.name} names a command that it lacks: ${name}`)
    return command.execute(run, valuesOf)
  })
}

/** Expands two shorthands: `astra help X` means `astra X --help`, and `astra` alone on a terminal means `astra ui`. */
function expandShorthands(args: string[], root: Node, host: Host): string[] {
  if (args[0] === 'help') return [...args.slice(1), '--help']
  const takesValue = (word: string | undefined): boolean =>
    Object.values(globalFlags).some(({ syntax }) => syntax.includes('<') && nameOf(syntax) === word)
  const isGlobal = (word: string): boolean =>
    root.options.some((option) => option.long === word.split('=')[0] && word !== '--version')
  const bare = args.every((word, index) => isGlobal(word) || takesValue(args[index - 1])) && !takesValue(args.at(-1))
  return bare && host.stdin.isTTY && host.stdout.isTTY ? [...args, 'ui'] : args
}

function createUsageError(error: CommanderError, node: Node): AstraError {
  const text = error.code === 'commander.help' ? 'a command is missing' : error.message.replace(/^error: /, '')
  const [first = '', ...suggestions] = text.split('\n')
  // The value of a mistyped --flag=value may be a secret.
  const problem = first.replace(/^(unknown option '[^=]*)=.*/, "$1'").replace(/\.$/, '')
  const path = [node.parent?.parent, node.parent, node].flatMap((level) => level?.name() ?? [])
  const guessed = error.code === 'commander.unknownCommand' && findGuessHints([...path.slice(1), node.args[0] ?? ''])
  return new AstraError('usage', `${capitalise(problem)}.`, {
    hint: [...(guessed || suggestions.map((line) => line.replace(/^\(|\)$/g, ''))), `See: ${path.join(' ')} --help`],
  })
}
