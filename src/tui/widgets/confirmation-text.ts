// Builds a confirmation dialog's text from a plan's title, preview and question, which would otherwise repeat each
// other.
import { textOf, type Block } from '../../present/kit/document'

export interface ConfirmationText {
  title: string
  preview: Block[]
  question: string
}

function readText(block: Block): string {
  if (typeof block === 'string') return block
  return block.kind === 'text' ? block.spans.map(textOf).join('') : ''
}

/** Removes what the title and the preview repeat, so that the dialog does not keep giving the same count. */
export function removeRepeats({ title, preview, question }: ConfirmationText): ConfirmationText {
  // In a title such as "Remove IP rules: 5 to remove", the summary is the part after the colon.
  const [, action = title, summary] = /^(.+): (\d[\d,]* .+)$/.exec(title) ?? []
  const counts = summary?.match(/\d[\d,]*/g) ?? []
  const isInQuestion = question === `${title}?` || (counts.length === 1 && question.split(/[ ?]/).includes(counts[0]))
  const shortTitle = summary ? action : title.replace(/ \d[\d,]*(?= [a-zA-Z])/, '')
  // The title and the question are always visible, but the preview scrolls, so the preview's copy is the one to drop.
  const repeats = [`${title}:`, ...(summary ? [`${summary}.`] : [])]
  return {
    title: isInQuestion ? shortTitle : title,
    preview: preview.filter((block) => !repeats.includes(readText(block))),
    question,
  }
}
