import { ACCOUNT_PATH } from '../../../core/guards'
import { plainPage, type Page } from '../../pages'
import { AlertsScreen } from './alerts'
import { PlansScreen, RECEIPTS_PATH, ReceiptsScreen, SUBSCRIPTIONS_PATH, SubscriptionsScreen } from './billing'
import { ChecklistScreen, NewsScreen } from './getting-started'
import { AccountScreen } from './information'
import { MEMBERS_PATH, OrganizationScreen, TeamScreen } from './members'
import { SecurityScreen } from './security'

/** In the order of the menu. */
export const accountPages: Page[] = [
  plainPage(ACCOUNT_PATH, AccountScreen, { title: 'Information', command: 'account' }),
  plainPage('/my-account/security', SecurityScreen, { title: 'Security', command: 'security' }),
  plainPage(SUBSCRIPTIONS_PATH, SubscriptionsScreen, { title: 'Subscriptions', command: 'subscriptions' }),
  plainPage(RECEIPTS_PATH, ReceiptsScreen, { title: 'Receipts' }),
  plainPage('/my-account/communication', AlertsScreen, { title: 'Communication', command: 'alerts' }),
  plainPage(MEMBERS_PATH, TeamScreen, { title: 'Members', command: 'members' }),
  plainPage('/my-account/organization', OrganizationScreen, { title: 'Organization', command: 'organization' }),
  plainPage('/checkout', PlansScreen, { title: 'Plans', command: 'plans' }),
  plainPage('/getting-started', ChecklistScreen, { title: 'Getting started', command: 'checklist' }),
  plainPage('/whats-new', NewsScreen, { title: 'What’s new', command: 'whats-new' }),
]
