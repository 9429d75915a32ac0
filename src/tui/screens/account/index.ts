import { ACCOUNT_PATH } from '../../../core/guards'
import { plainPage, type Page } from '../../pages'
import { AccountScreen } from './information'

/** In the order of the menu. */
export const accountPages: Page[] = [
  plainPage(ACCOUNT_PATH, AccountScreen, { title: 'Information', command: 'account' }),
]
