// How a next step is typed. Only the faces call this: below them, a step is data.
import type { NextStep, Options, Spell } from '../../base/advice'
import { shellQuote } from '../../base/text'

function optionWords(options: Options): string[] {
  return Object.entries(options).flatMap(([name, value]) => {
    const flag = `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`
    return [value ?? []].flat().flatMap((one) => (one === true ? [flag] : [flag, shellQuote(String(one))]))
  })
}

/** `account` are the options that chose the account. Without them, a pasted command would act on another one. */
export function commandLine({ command, args, options }: NextStep, account: Options): string {
  const own = [...args.map(shellQuote), ...optionWords(options)]
  if (command === undefined) return own.join(' ')
  const chosen = command.startsWith('sandbox ')
    ? {}
    : Object.fromEntries(Object.entries(account).filter(([name]) => !(name in options)))
  return ['astra', ...optionWords(chosen), command, ...own].filter(Boolean).join(' ')
}

export function spelling(spellStep: (step: NextStep) => string): Spell {
  return (message) => {
    if (typeof message === 'string') return message
    const parts = 'parts' in message ? message.parts : [message]
    return parts.map((part) => (typeof part === 'string' ? part : spellStep(part))).join('')
  }
}
