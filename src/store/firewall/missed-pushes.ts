// Stores one file for each site with a change that has not been pushed to its plugin.
import { rm, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { unescape } from 'node:querystring'
import * as z from 'zod/mini'
import { parseJson } from '../../base/json'
import { isoSeconds } from '../../base/time'
import { folderFor, listFolderNames, readIfPresent, writePrivate } from '../files'

const VERSION = 1
const stored = z.object({ version: z.literal(VERSION), at: z.iso.datetime(), reason: z.string() })

export interface MissedPush {
  at: string
  reason: string
}

export class MissedPushStore {
  private readonly dir: string

  /** All profiles share this store, because a site has one plugin whichever account changes it. */
  constructor(stateDir: string, origin: string) {
    this.dir = join(stateDir, 'missed-pushes', folderFor(origin))
  }

  /** Returns the missed pushes by site id. An unreadable file still counts as a missed push. */
  async readAll(): Promise<Map<string, MissedPush>> {
    const missed = new Map<string, MissedPush>()
    for (const name of await listFolderNames(this.dir)) {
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

  /** Removes a site's record. Errors are ignored, because a leftover file only causes one extra push. */
  async forget(siteId: string): Promise<void> {
    await rm(this.pathOf(siteId), { force: true }).catch(() => undefined)
  }

  private pathOf(siteId: string): string {
    return join(this.dir, `${encodeURIComponent(siteId)}.json`)
  }
}
