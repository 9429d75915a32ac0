import { standaloneCommand } from '../../cli/command'
import { EXIT } from '../../cli/exit-codes'
import { runOptionsOf } from '../../cli/input/global-flags'

export const commands = standaloneCommand({
  name: 'mcp',
  summary: "Answer an assistant's questions over the Model Context Protocol",
  details:
    'An assistant starts it, and speaks to it on stdin and stdout. It never writes: a change comes back as a plan, with the command for a person to run.',
  examples: ['astra mcp', 'astra mcp --profile work'],
  async run(run) {
    const { io, host } = run
    const [ctx, { serve }] = await Promise.all([run.context({ readOnly: true, dryRun: true }), import('../../mcp')])
    if (host.stdin.isTTY) io.notice("Waiting for an MCP client. Put this command in your assistant's settings.")
    await serve(ctx, {
      stdin: host.stdin,
      stdout: host.stdout,
      projectFile: runOptionsOf(run.flags).projectFile,
      spell: io.spell,
      onError: (error) => io.warn(error.message),
    })
    return EXIT.ok
  },
})
