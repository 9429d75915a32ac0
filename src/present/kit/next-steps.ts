// How a next step is typed. Only the faces call this: below them, a step is data.
import type { NextStep, Options, Spell } from '../../base/advice'
import { quoted, shellOf, type Shell } from '../../base/shell'

/** Who is to type a command. */
export interface Typist {
  /** The options that chose the account. Without them, a pasted command would act on another one. */
  accountOptions: Options
  /** It tells which shell they use. */
  env: NodeJS.ProcessEnv
}

function optionWords(options: Options, shell: Shell): string[] {
  return Object.entries(options).flatMap(([name, value]) => {
    const flag = `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`
    return [value ?? []].flat().flatMap((one) => (one === true ? [flag] : [flag, quoted(String(one), shell)]))
  })
}

export function commandLine({ command, args, options }: NextStep, { accountOptions, env }: Typist): string {
  const shell = shellOf(env)
  const own = [...args.map((arg) => quoted(arg, shell)), ...optionWords(options, shell)]
  if (command === undefined) return own.join(' ')
  const chosen = command.startsWith('sandbox ')
    ? {}
    : Object.fromEntries(Object.entries(accountOptions).filter(([name]) => !(name in options)))
  return ['astra', ...optionWords(chosen, shell), command, ...own].filter(Boolean).join(' ')
}

export function spelling(spellStep: (step: NextStep) => string): Spell {
  return (message) => {
    if (typeof message === 'string') return message
    const parts = 'parts' in message ? message.parts : [message]
    return parts.map((part) => (typeof part === 'string' ? part : spellStep(part))).join('')
  }
}
