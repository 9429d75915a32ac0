import { onTestFinished } from 'vitest'
import { createApi } from '../../src/api'
import type { HttpClientOptions } from '../../src/api/http/client'
import type { Proxies } from '../../src/api/http/connections'
import { Transport } from '../../src/api/http/transport'

/** Creates the API layer alone, with a fixed token. */
export function apiAt(
  origin: string,
  options: Partial<HttpClientOptions> & { timeoutMs?: number; proxies?: Proxies } = {},
) {
  const transport = new Transport(options.timeoutMs ?? 30_000, options.proxies)
  onTestFinished(() => transport.close())
  const tokens = { token: async () => 'test-token', renew: async () => ({ token: 'renewed-token', fresh: true }) }
  return createApi({
    origin,
    transport,
    tokens,
    userAgent: 'test',
    corrections: {},
    readOnly: false,
    dryRun: false,
    ...options,
  })
}

export function collection(members: unknown[], total: number | undefined = members.length, next?: string) {
  return { 'hydra:member': members, 'hydra:totalItems': total, ...(next && { 'hydra:view': { 'hydra:next': next } }) }
}
