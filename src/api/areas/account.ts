import { Alerts } from '../resources/alerts'
import { Auth } from '../resources/auth'
import { Billing } from '../resources/billing'
import { News } from '../resources/news'
import { Notifications } from '../resources/notifications'
import { Organizations, Teams } from '../resources/teams'
import { Tickets } from '../resources/tickets'
import { TwoFactor } from '../resources/two-factor'
import { Users } from '../resources/users'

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
