import { resolve } from 'node:path'
import type { Site } from '../../api/firewall/sites'
import { invalid } from '../../base/errors'
import { SECOND } from '../../base/time'
import { standaloneCommand } from '../../cli/command'
import { EXIT } from '../../cli/exit-codes'
import { parsed, toggle } from '../../cli/input'
import type { Fleet } from '../../core/fleet'
import { attackLine } from '../../present/firewall/attacks'
import { followInputs, printFeed, streamContext } from '../follow'
import { fleetOf, severalSites } from '../targets'
import { since } from './shared'

function parseFile(value: string, name: string): string {
  if (value.trim() !== '' && value !== '-') return value
  throw invalid(`${name} needs the name of a file.`, 'Is a shell variable unset?')
}

export const watch = standaloneCommand({
  name: 'watch',
  summary: 'Print attacks as they arrive, until Ctrl-C',
  details:
    'In a pipe it prints one JSON record a line, with the site and the decoded payload. It waits out an outage. With --cursor, the next run goes on where this one stopped.',
  examples: [
    'astra threats watch --site shop.example.com',
    'astra threats watch --all-sites --cursor threats.cursor --once',
  ],
  inputs: {
    ...severalSites,
    since: since('Where a first run starts', 'now'),
    cursor: parsed('--cursor <file>', 'Keep the place in this file, and resume from it', parseFile),
    once: toggle('--once', 'Catch up, and exit'),
    ...followInputs('30s'),
  },
  async run(run, { interval = 30 * SECOND, limit, once, ...input }) {
    const [ctx, { threatFeed, withBookmark }] = await Promise.all([
      streamContext(run),
      import('../../core/firewall/threat-watch'),
    ])
    if (once && input.cursor === undefined && input.since === undefined)
      ctx.io.doubt('With neither --cursor nor --since, --once starts at this moment and has nothing to catch up on.')
    const path = input.cursor && resolve(ctx.cwd, input.cursor)
    const named = { ...input, site: await ctx.io.idsOf(input.site) }
    await withBookmark(ctx, { path, start: input.since ?? ctx.now() }, async (bookmark) => {
      // Cron mails whatever a job says, and its command line keeps --since for ever.
      if (bookmark.isResumed && input.since !== undefined && ctx.io.host.stderr.isTTY)
        ctx.io.notice(`Going on from ${input.cursor}, so --since does not apply.`)
      let fleet: Fleet | undefined
      const sitesNow = async (): Promise<Site[]> =>
        (fleet = !fleet || fleet.byPattern ? await fleetOf(ctx, named) : fleet).sites
      await printFeed(run, threatFeed(ctx, sitesNow, bookmark), {
        noun: 'attacks',
        interval,
        limit,
        once,
        show: (attack) => ({ data: attack, text: [], raw: attackLine(attack) }),
      })
    })
    return EXIT.ok
  },
})
