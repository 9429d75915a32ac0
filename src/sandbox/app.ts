import { account } from './account'
import { Router } from './engine/router'
import { firewall } from './firewall'
import { pentest } from './pentest'
import type { World } from './world'

const SERVICES = [account, firewall, pentest]

/** Nothing runs in the background: work in progress catches up with the clock before each request. */
export function catchUp(world: World): void {
  for (const { clocks } of SERVICES) for (const advance of clocks) advance(world)
}

export function createRouter(world: World): Router {
  const router = new Router(world)
  for (const { routes } of SERVICES) for (const serve of routes) serve(router)
  return router
}
