import { serveSelfDescription } from '../engine/self-description'
import type { Service } from '../engine/service'
import { serveAccount } from './account'
import { serveBilling } from './billing'
import { serveFrontDoor } from './front-door'
import { serveSignIn } from './sign-in'
import { serveTeams } from './teams'
import { serveTwoFactor } from './two-factor'

export const account: Service = {
  routes: [serveSignIn, serveAccount, serveTwoFactor, serveTeams, serveBilling, serveFrontDoor, serveSelfDescription],
  clocks: [],
}
