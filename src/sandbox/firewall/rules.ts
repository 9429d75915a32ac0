import { isIP } from 'node:net'
import * as z from 'zod'
import { resolveIri, shortText, validate } from '../engine/call'
import { byId, exact, partial } from '../engine/collection'
import { violation } from '../engine/errors'
import type { Router } from '../engine/router'
import { timestamp } from '../world'

function isNetwork(text: string): boolean {
  const [, address = '', prefix = '0'] = /^([^/%]+)(?:\/(\d{1,3}))?$/.exec(text) ?? []
  return isIP(address) !== 0 && Number(prefix) <= (isIP(address) === 4 ? 32 : 128)
}

const action = z.enum(['block', 'trust'])

const ipRule = z.object({
  type: action,
  ipAddress: z.string().refine(isNetwork, 'This is not a valid IP address.'),
  note: z.string().max(255, 'This value is too long. It should have 255 characters or less.').nullish(),
  expiresAt: z.iso
    .datetime({ offset: true })
    .transform((text) => timestamp(Date.parse(text)))
    .nullish(),
})
const ipRuleChanges = ipRule.partial()

const booster = z.object({
  name: shortText,
  action,
  status: z.boolean(),
  priority: z.int().min(0),
  jsonLogicFormat: z.looseObject({ rule: z.record(z.string(), z.unknown()) }),
})

export function serveRules(router: Router): void {
  router.resource('ipRules', {
    filters: { site: byId, type: exact, ipAddress: partial() },
    create: (call) => {
      const { world, body } = call
      const site = resolveIri(call, 'sites', body.site).id
      const fields = validate(ipRule, body)
      const isTaken = (): boolean =>
        world.state.ipRules.some((rule) => rule.ipAddress === fields.ipAddress && rule.site === site)
      if (world.quirks.uniqueIpRules && isTaken()) throw violation('ipAddress', 'This value is already used.')
      return world.insert('ipRules', { site, ...fields })
    },
    update: ({ body }) => validate(ipRuleChanges, body),
    delete: true,
  })

  router.resource('boosters', {
    filters: { site: byId },
    create: (call) => {
      const site = resolveIri(call, 'sites', call.body.site).id
      return call.world.insert('boosters', { site, ...validate(booster, call.body) })
    },
    update: ({ body }) => validate(booster.partial(), body),
    delete: true,
  })

  router.resource('wafRules', {})
}
