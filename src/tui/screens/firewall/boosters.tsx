import type { ReactElement } from 'react'
import { addBooster, editBooster } from '../../../actions/firewall/boosters'
import { deleteBoosters, disableBoosters, enableBoosters } from '../../../actions/firewall/boosters-bulk'
import type { Site } from '../../../api/firewall/sites'
import { createListing } from '../../../api/listing'
import { loadBoosters } from '../../../core/firewall/boosters'
import { boosterColumns, boosterDetail } from '../../../present/firewall/boosters'
import { actionKey, defineKeys, deleteKey, type Handler } from '../../keys'
import { useUi } from '../../ui'
import { ListScreen, restrictToOneRow } from '../../widgets/list-screen'
import { offer, createActionHandler } from '../../widgets/perform'
import { AddBooster, EditBooster } from './booster-form'
import { UNDO_KEY, undoOn } from './undo'

const KEYS = defineKeys('Firewall', 'Boosters', {
  add: actionKey(addBooster, '+', 'Add a booster, such as a block on countries', 'add', 'add-booster'),
  edit: actionKey(editBooster, 'e', 'Edit the booster', 'edit'),
  toggle: actionKey(
    enableBoosters,
    't',
    'Turn the marked boosters, or this one, on or off. A booster that the plugin skips is repaired',
    'on/off',
    'toggle',
  ),
  remove: deleteKey(deleteBoosters, 'Delete the marked boosters, or this one'),
  undo: UNDO_KEY,
})

export function BoostersScreen({ site }: { site: Site }): ReactElement {
  const ui = useUi()
  return (
    <ListScreen
      title="Boosters"
      query={{ key: ['boosters', site.id], load: (ctx) => createListing(loadBoosters(ctx, site)) }}
      columns={boosterColumns}
      preview={boosterDetail}
      empty="No boosters on this site. Press + to block a country, a path or a user agent."
      command={['boosters', 'list', '--site', site.id]}
      bulk
      keys={KEYS}
      actions={(selection) => {
        const { rows: boosters } = selection
        const [booster] = boosters
        const change = (action: typeof enableBoosters): Handler =>
          booster && createActionHandler(ui, action, { site, boosters }, { ask: true, marks: selection })
        return {
          add: () => ui.open(<AddBooster site={site} />),
          ...restrictToOneRow(boosters, {
            edit:
              booster &&
              offer(ui, editBooster, { site, booster }, () => ui.open(<EditBooster site={site} booster={booster} />)),
          }),
          toggle: change(
            boosters.every(({ status, skipped }) => status && !skipped) ? disableBoosters : enableBoosters,
          ),
          remove: change(deleteBoosters),
          undo: undoOn(ui, site),
        }
      }}
    />
  )
}
