import { Auth } from '../resources/auth'
import { Notifications } from '../resources/notifications'
import { Tickets } from '../resources/tickets'
import { Users } from '../resources/users'

export const account = {
  auth: Auth,
  users: Users,
  notifications: Notifications,
  tickets: Tickets,
}
