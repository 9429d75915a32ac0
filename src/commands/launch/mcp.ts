import { resolve } from 'node:path'
import { standaloneCommand } from '../../cli/command'
import { EXIT } from '../../cli/exit-codes'
import { text } from '../../cli/input'
import { refuseOutputFlags, toRunOptions } from '../../cli/input/global-flags'

export const commands = standaloneCommand({
  name: 'mcp',
  summary: "Answer an assistant's questions over the Model Context Protocol",
  details:
    'An assistant starts this server and connects over stdin and stdout. It never writes: a change comes back as a plan, with the command for a person to run.',
  examples: ['astra mcp', 'astra mcp --profile work --root ~/src/shop'],
  inputs: {
    root: text('--root <folder>', "The repository's folder (default: the client's root, or the working folder)"),
  },
  async run(run, { root }) {
    refuseOutputFlags(run.flags, 'the MCP server')
    const { io, host } = run
    const [ctx, { serve }] = await Promise.all([
      run.createContext({ readOnly: true, dryRun: true }),
      import('../../mcp'),
    ])
    if (host.stdin.isTTY) io.notice("Waiting for an MCP client. Put this command in your assistant's settings.")
    await serve(ctx, {
      stdin: host.stdin,
      stdout: host.stdout,
      projectFile: toRunOptions(run.flags).projectFile,
      root: root && resolve(ctx.cwd, root),
      formatAdvice: io.formatAdvice,
      onError: (error) => io.warn(error.message),
    })
    return EXIT.ok
  },
})
