import type { World } from '../world'
import type { Router } from './router'

export interface Service {
  routes: ((router: Router) => void)[]
  /** Each brings its work in progress up to the present time. */
  clocks: ((world: World) => void)[]
}
