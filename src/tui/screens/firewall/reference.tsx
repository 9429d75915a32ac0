import { explainReference } from '../../../core/firewall/references'
import { referenceBlocks } from '../../../present/firewall/attacks'
import type { Ui } from '../../ui'
import { Reader } from '../../widgets/reader'

/** Explains a block page's reference that has no threat record. False for any other text. */
export async function showReference({ ctx, open }: Ui, typed: string): Promise<boolean> {
  const explained = await explainReference(ctx, typed)
  if (explained) open(<Reader title="Block page reference" width={100} blocks={referenceBlocks(explained)} />)
  return explained !== undefined
}
