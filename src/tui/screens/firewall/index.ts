import { SITES_PATH } from '../../../core/dashboard'
import { plainPage, sitePage, type Page } from '../../pages'
import { IpRulesScreen } from './ip-rules'
import { SiteOverview } from './overview'
import { SitesScreen } from './sites'

/** In the order of the menu. */
export const firewallPages: Page[] = [
  plainPage(SITES_PATH, SitesScreen, { title: 'Sites', command: 'sites' }),
  sitePage('dashboard', SiteOverview, { title: 'Overview', command: 'site' }),
  sitePage('ip-rules', IpRulesScreen, { title: 'IP rules', command: 'ip-rules' }),
]
