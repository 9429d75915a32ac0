import { ACCOUNT_PATH, GROUND_CONTROL_PATH } from '../../core/guards'
import { seesGroundControl } from '../../core/roles'
import { plainPage, type Area } from '../pages'
import { AccountScreen } from './account/information'
import { firewallPages } from './firewall'
import { GroundControl } from './ground-control'
import { pentestPages } from './pentest'

/** Every screen there is. Menus, numbers, the command bar and `astra ui PATH` all follow from this. */
export const AREAS: Area[] = [
  { title: 'Firewall', about: 'site', pages: firewallPages },
  { title: 'Pentest', about: 'project', pages: pentestPages },
  {
    title: 'Ground Control',
    isFor: seesGroundControl,
    pages: [plainPage(GROUND_CONTROL_PATH, GroundControl, { title: 'Audits', command: 'gc' })],
  },
  { title: 'Account', pages: [plainPage(ACCOUNT_PATH, AccountScreen, { title: 'Information', command: 'account' })] },
]
