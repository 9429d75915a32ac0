import type { Router } from '../engine/router'
import type { World } from '../world'

export interface Service {
  routes: ((router: Router) => void)[]
  /** Each brings its work in progress up to the present time. */
  clocks: ((world: World) => void)[]
}
