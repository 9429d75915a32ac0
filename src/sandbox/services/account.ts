import { serveAccount } from '../areas/account'
import { serveBilling } from '../areas/billing'
import { serveFrontDoor } from '../areas/front-door'
import { serveSelfDescription } from '../areas/self-description'
import { serveSignIn } from '../areas/sign-in'
import { serveTeams } from '../areas/teams'
import { serveTwoFactor } from '../areas/two-factor'
import type { Service } from './service'

export const account: Service = {
  routes: [serveSignIn, serveAccount, serveTwoFactor, serveTeams, serveBilling, serveFrontDoor, serveSelfDescription],
  clocks: [],
}
