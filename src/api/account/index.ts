import { News } from '../inbox/news'
import { Notifications } from '../inbox/notifications'
import { Tickets } from '../inbox/tickets'
import { Alerts } from './alerts'
import { Auth } from './auth'
import { Billing } from './billing'
import { Organizations, Teams } from './teams'
import { TwoFactor } from './two-factor'
import { Users } from './users'

export const account = {
  auth: Auth,
  users: Users,
  notifications: Notifications,
  tickets: Tickets,
  news: News,
  alerts: Alerts,
  twoFactor: TwoFactor,
  teams: Teams,
  organizations: Organizations,
  billing: Billing,
}
