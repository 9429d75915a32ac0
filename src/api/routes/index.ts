import { account } from './account'
import { firewall } from './firewall'
import { pentest } from './pentest'

export type { Evidence, Method, Route } from './route'

/** Every path that the client knows. No other file spells one out. */
export const routes = { ...account, ...firewall, ...pentest }

export type RouteName = keyof typeof routes
