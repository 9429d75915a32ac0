import { GROUND_CONTROL_PATH } from '../../../core/guards'
import { plainPage, type Page } from '../../pages'
import { GroundControl } from './audits'

/** In the order of the menu. */
export const groundControlPages: Page[] = [
  plainPage(GROUND_CONTROL_PATH, GroundControl, { title: 'Audits', command: 'gc' }),
]
