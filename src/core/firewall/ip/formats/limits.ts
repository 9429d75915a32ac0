import { withCommas } from '../../../../base/text'
import { NotAList } from './row'

export const MAX_ENTRIES = 1_000_000
export const MAX_LINES = 3_000_000
/** For a table's row or a line of configuration, which is split whole. */
export const LONGEST_ROW = 1_000_000

export function pastLimit(limit: number, things: string): NotAList {
  return new NotAList(
    `has more than the limit of ${withCommas(limit)} ${things}`,
    'Check that it is the right list, or split it.',
  )
}

/** Counting is far quicker than reading, so a list that is past a limit is refused at once. `pattern` is global. */
export function refuseMoreThan(limit: number, things: string, text: string, pattern: RegExp): void {
  for (let count = 1; pattern.test(text); count++) if (count > limit) throw pastLimit(limit, things)
}
