// A file for each site whose plugin has not been told of a change yet.
import { rm, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { unescape } from 'node:querystring'
import * as z from 'zod/mini'
import { parseJson } from '../../base/json'
import { isoSeconds } from '../../base/time'
import { folderFor, namesIn, readIfPresent, writePrivate } from '../files'

const VERSION = 1
const stored = z.object({ version: z.literal(VERSION), at: z.iso.datetime(), reason: z.string() })

export interface MissedPush {
  at: string
  reason: string
}

export class MissedPushStore {
  private readonly dir: string

  /** Shared by all profiles, since a site has one plugin whoever changes it. */
  constructor(stateDir: string, origin: string) {
    this.dir = join(stateDir, 'missed-pushes', folderFor(origin))
  }

  /** By site id. A file that cannot be understood still says that a push was missed. */
  async all(): Promise<Map<string, MissedPush>> {
    const missed = new Map<string, MissedPush>()
    for (const name of await namesIn(this.dir)) {
      const path = join(this.dir, name)
      const text = name.endsWith('.json') ? await readIfPresent(path) : undefined
      if (text === undefined) continue
      const { at, reason } = stored.safeParse(parseJson(text)).data ?? {
        at: isoSeconds((await stat(path).catch(() => undefined))?.mtimeMs ?? 0),
        reason: `The reason is lost: ${path} cannot be read.`,
      }
      missed.set(unescape(name.slice(0, -'.json'.length)), { at, reason })
    }
    return missed
  }

  save(siteId: string, missed: MissedPush): Promise<void> {
    return writePrivate(this.pathOf(siteId), `${JSON.stringify({ version: VERSION, ...missed })}\n`)
  }

  /** A file that stays costs no more than one push too many. */
  async forget(siteId: string): Promise<void> {
    await rm(this.pathOf(siteId), { force: true }).catch(() => undefined)
  }

  private pathOf(siteId: string): string {
    return join(this.dir, `${encodeURIComponent(siteId)}.json`)
  }
}
