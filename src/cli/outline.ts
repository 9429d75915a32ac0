import type { Command, Noun } from './command'
import type { InputOutline } from './input'

/** What help and the parser need of a command. It is plain data. */
export type Outline = Omit<Command, 'inputs' | 'execute'> & { inputs: Record<string, InputOutline> }

/** The build stores each noun's answer, and reads that in place of this, so that help loads no command. */
export async function outlinesOf(noun: Noun): Promise<Outline | Outline[]> {
  return (await noun.load()).commands
}
