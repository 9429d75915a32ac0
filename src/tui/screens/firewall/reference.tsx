import { explainReference } from '../../../core/firewall/references'
import type { Ui } from '../../ui'
import { Reader } from '../../widgets/reader'

/** Explains a block page's reference that has no threat record. False for any other text. */
export async function showReference({ ctx, open, spell }: Ui, typed: string): Promise<boolean> {
  const explained = await explainReference(ctx, typed)
  if (!explained) return false
  open(<Reader title="Block page reference" width={100} blocks={[explained.message, ...explained.hint.map(spell)]} />)
  return true
}
