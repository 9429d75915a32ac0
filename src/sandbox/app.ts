import { serveAccount } from './areas/account'
import { serveAttacks } from './areas/attacks'
import { serveIssues } from './areas/issues'
import { servePentest } from './areas/pentest'
import { advancePlugins, servePlugin } from './areas/plugin'
import { serveRules } from './areas/rules'
import { advanceScans, serveScans } from './areas/scans'
import { serveSignIn } from './areas/sign-in'
import { serveSites } from './areas/sites'
import { Router } from './engine/router'
import type { World } from './world'

const AREAS = [
  serveSignIn,
  serveAccount,
  serveSites,
  serveRules,
  serveAttacks,
  servePlugin,
  servePentest,
  serveScans,
  serveIssues,
]

/** Nothing runs in the background: work in progress catches up with the clock before each request. */
export function catchUp(world: World): void {
  advanceScans(world)
  advancePlugins(world)
}

export function createRouter(world: World): Router {
  const router = new Router(world)
  for (const serve of AREAS) serve(router)
  return router
}
