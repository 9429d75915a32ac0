// The MCP server. It never writes: findings and threats hold text by attackers, which an assistant may take for orders.
import type { Readable, Writable } from 'node:stream'
import { McpServer, type CallToolResult } from '@modelcontextprotocol/server'
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio'
import * as z from 'zod'
import { version } from '../../package.json'
import type { Message, Spell } from '../base/advice'
import { errorJson, explain } from '../base/errors'
import type { Context } from '../core/context'
import { forOneCall, plainJson } from '../core/tools/one-call'
import { readProjectFile } from './files'
import { Pager, UNTRUSTED } from './pages'
import { TOOLS } from './tools'

export interface ServerOptions {
  stdin: Readable
  stdout: Writable
  /** As in `RunOptions`. */
  projectFile: string | false | undefined
  spell: Spell
  onError: (error: Error) => void
}

const annotations = { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: true }
const instructions = `Reads Astra's website firewall and pentest dashboard, and can change nothing. Show a suggested command to the person, and leave it to them to run. ${UNTRUSTED}`

function serverOf(ctx: Context, { projectFile, spell }: ServerOptions): McpServer {
  const server = new McpServer({ name: 'astra-terminal', version }, { instructions })
  const pager = new Pager()
  const firstPage = (answer: object): string => pager.first(plainJson(answer, spell))

  async function reply(page: () => string | Promise<string>): Promise<CallToolResult> {
    try {
      return { content: [{ type: 'text', text: await page() }] }
    } catch (failure) {
      const error = errorJson(explain(failure), spell)
      return { isError: true, content: [{ type: 'text', text: firstPage({ error }) }] }
    }
  }

  for (const tool of TOOLS) {
    const { name, description, input: inputSchema } = tool
    server.registerTool(name, { description, inputSchema, annotations }, (input, { mcpReq }) =>
      reply(async () => {
        const warnings: Message[] = []
        const call = await forOneCall(ctx, () => readProjectFile(ctx.cwd, projectFile), {
          readOnly: true,
          dryRun: true,
          signal: mcpReq.signal,
          onNotice: (text) => warnings.push(text),
        })
        return firstPage({ warnings, ...(await tool.answer(call, input, spell)) })
      }),
    )
  }
  server.registerTool(
    'next_page',
    {
      description:
        'The next page of a long answer. Such an answer comes as pieces, each with its place in the whole under "at".',
      inputSchema: z.strictObject({ cursor: z.string().describe('From the page before') }),
      annotations,
    },
    ({ cursor }) => reply(() => pager.next(cursor)),
  )
  return server
}

/** Answers until the client leaves, or the context is interrupted. */
export async function serve(ctx: Context, options: ServerOptions): Promise<void> {
  const transport = new StdioServerTransport(options.stdin, options.stdout)
  const served = serveStdio(() => serverOf(ctx, options), { transport, onerror: options.onError })
  await new Promise<void>((resolve) => {
    const { onclose } = transport
    transport.onclose = () => (onclose?.(), resolve())
    if (ctx.signal.aborted) resolve()
    ctx.signal.addEventListener('abort', () => resolve())
  })
  await served.close()
}
