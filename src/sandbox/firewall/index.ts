import type { Service } from '../engine/service'
import { serveAttacks } from './attacks'
import { advancePlugins, servePlugin } from './plugin'
import { serveRules } from './rules'
import { serveSites } from './sites'
import { advanceAttacks } from './staged-attack'

export const firewall: Service = {
  routes: [serveSites, serveRules, serveAttacks, servePlugin],
  clocks: [advancePlugins, advanceAttacks],
}
