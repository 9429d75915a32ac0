import { advice, astra } from '../../base/advice'
import { AstraError, invalid } from '../../base/errors'
import { standaloneCommand } from '../../cli/command'
import { EXIT } from '../../cli/exit-codes'
import { text } from '../../cli/input'
import { refuseOutputFlags } from '../../cli/input/global-flags'
import { parseAddress } from '../../core/dashboard'
import { wantsColour } from '../../present/kit/layout'

export const commands = standaloneCommand({
  name: 'ui',
  summary: 'Open the full-screen interface',
  details: 'astra alone does the same on a terminal. Inside, ? lists the keys and : finds any screen or action.',
  examples: ['astra ui --demo', 'astra ui /vapt/1/vulnerabilities', 'astra ui https://my.getastra.com/waf/1/dashboard'],
  inputs: { address: text('[address]', 'A dashboard URL or path to start at') },
  async run(run, { address = '/' }) {
    const { stdin, stdout, env } = run.host
    const url = parseAddress(address.trim())
    if (!url)
      throw invalid(`"${address}" is not a dashboard URL or path.`, 'Paste the URL, or give a path such as /vapt.')
    if (!stdin.isTTY || !stdout.isTTY || env.TERM === 'dumb') {
      throw new AstraError('usage', 'The full-screen interface needs a terminal, for both its input and its output.', {
        hint: 'In scripts and pipes, use the commands: astra --help lists them.',
      })
    }
    refuseOutputFlags(run.flags, 'the full-screen interface')
    // A request log would be written over the screen.
    if (run.flags.verbose && run.host.stderr.isTTY) {
      throw new AstraError('usage', '--verbose would write over the interface.', {
        hint: advice`Send its log to a file: ${astra('ui', { verbose: true })} 2> astra.log`,
      })
    }
    const [ctx, { runInterface }] = await Promise.all([run.createContext(), import('../../tui')])
    const colour = wantsColour(env, true, run.io.allowsColour)
    let exit = await runInterface(ctx, { stdin, stdout, colour, path: url.pathname + url.search + url.hash })
    if (exit === 'demo') {
      const { createContext } = await import('../../core/context')
      const demo = await createContext(run.host, { demo: true, readOnly: ctx.settings.readOnly })
      exit = await runInterface(demo, { stdin, stdout, colour, path: '/' }).finally(() => demo.close())
    }
    return exit === 'interrupted' ? EXIT.interrupted : EXIT.ok
  },
})
