import { serveAttacks } from '../areas/attacks'
import { advancePlugins, servePlugin } from '../areas/plugin'
import { serveRules } from '../areas/rules'
import { serveSites } from '../areas/sites'
import type { Service } from './service'

export const firewall: Service = {
  routes: [serveSites, serveRules, serveAttacks, servePlugin],
  clocks: [advancePlugins],
}
