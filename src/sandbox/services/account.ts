import { serveAccount } from '../areas/account'
import { serveSignIn } from '../areas/sign-in'
import type { Service } from './service'

export const account: Service = {
  routes: [serveSignIn, serveAccount],
  clocks: [],
}
