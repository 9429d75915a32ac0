// A site's `astraWhitelist`, which the plugin trusts as it does a trust rule.
import { isList, isRecord } from '../../../base/json'
import { readNetwork, type Network } from './network'

export interface Whitelist {
  networks: Network[]
  /** An entry that is no address or network to us. The plugin may make more of it, so it could let anyone through. */
  unclear: string | undefined
}

export function readWhitelist(sent: unknown): Whitelist {
  // PHP writes a list with gaps as an object.
  if (!isList(sent) && !isRecord(sent)) return { networks: [], unclear: sent ? JSON.stringify(sent) : undefined }
  const entries = Object.values(sent).filter((entry) => entry !== null && entry !== '')
  const read = entries.map((entry) => (typeof entry === 'string' ? readNetwork(entry) : 'not text'))
  const unclear = entries.find((_, index) => typeof read[index] === 'string')
  return {
    networks: read.filter((network) => typeof network !== 'string'),
    unclear: unclear === undefined ? undefined : JSON.stringify(unclear),
  }
}

export function unclearWarning(site: string, { unclear }: Whitelist): string[] {
  return unclear === undefined
    ? []
    : [
        `Astra's whitelist for ${site} holds ${unclear.slice(0, 80)}, which cannot be read and may let a blocked address through.`,
      ]
}
