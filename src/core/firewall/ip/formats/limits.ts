import { withCommas } from '../../../../base/text'
import { NotAList } from './row'

export const MAX_ENTRIES = 1_000_000
/** For a table's row or a line of configuration, which is split whole. */
export const LONGEST_ROW = 1_000_000

export function tooManyEntries(): NotAList {
  return new NotAList(
    `has more than the limit of ${withCommas(MAX_ENTRIES)} entries`,
    'Check that it is the right list, or split it.',
  )
}
