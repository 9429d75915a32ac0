// The MCP server. It never writes, because findings and threats contain text written by attackers, which an assistant
// may mistake for instructions.
import type { Readable, Writable } from 'node:stream'
import { fileURLToPath } from 'node:url'
import {
  CLIENT_CAPABILITIES_META_KEY,
  inputRequired,
  inputResponse,
  McpServer,
  type CallToolResult,
  type Root,
  type ServerContext,
} from '@modelcontextprotocol/server'
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio'
import * as z from 'zod'
import { version } from '../../package.json'
import type { Message, FormatAdvice } from '../base/advice'
import { toErrorJson, toAstraError, invalid } from '../base/errors'
import { valueAt } from '../base/json'
import { SECOND } from '../base/time'
import type { Context } from '../core/context'
import { createCallContext, toPlainJson } from '../core/call-context'
import { acceptLooseArguments } from './arguments'
import { Pager, UNTRUSTED } from './pages'
import { TOOLS } from './tools'
import { findWorkspace, readProjectFile, resolveRoot } from './workspace'

export interface ServerOptions {
  stdin: Readable
  stdout: Writable
  /** The file given with `--config`, or false for `--no-config`. */
  projectFile: string | false | undefined
  /** The project's folder. When set, it is used instead of the client's roots. */
  root: string | undefined
  formatAdvice: FormatAdvice
  onError: (error: Error) => void
}

const annotations = { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: true }
const instructions = `Reads Astra's website firewall and pentest dashboard, and can change nothing. Show a suggested command to the person, and leave it to them to run. ${UNTRUSTED}`

/** Returns the client's roots, or undefined if its protocol version has to be asked for them in a tool's result. */
async function listRoots({ server }: McpServer, { mcpReq }: ServerContext): Promise<Root[] | undefined> {
  const response = inputResponse(mcpReq.inputResponses, 'roots')
  if (response.kind === 'roots') return response.roots
  if (mcpReq.inputResponses) return []
  if (valueAt(mcpReq.envelope, [CLIENT_CAPABILITIES_META_KEY, 'roots'])) return undefined
  if (!server.getClientCapabilities()?.roots) return []
  // Some clients declare roots and then fail to list them.
  return (await server.listRoots(undefined, { timeout: 5 * SECOND }).catch(() => undefined))?.roots ?? []
}

/** Converts root URIs to paths, and skips the roots that are not on this machine. */
function toLocalPaths(roots: readonly Root[]): string[] {
  return roots.flatMap(({ uri }) => {
    try {
      return fileURLToPath(uri)
    } catch {
      return []
    }
  })
}

function createServer(ctx: Context, { projectFile, root, formatAdvice }: ServerOptions): McpServer {
  const server = new McpServer({ name: 'astra-terminal', version }, { instructions })
  const pager = new Pager()
  const firstPage = (answer: object): string => pager.first(toPlainJson(answer, formatAdvice))

  async function reply(page: () => string | Promise<string>): Promise<CallToolResult> {
    try {
      return { content: [{ type: 'text', text: await page() }] }
    } catch (failure) {
      const error = toErrorJson(toAstraError(failure), formatAdvice)
      return { isError: true, content: [{ type: 'text', text: firstPage({ error }) }] }
    }
  }

  for (const tool of TOOLS) {
    const { name, description } = tool
    const inputSchema = acceptLooseArguments(tool.input)
    server.registerTool(name, { description, inputSchema, annotations }, async (input, request) => {
      const roots = root ? [] : await listRoots(server, request)
      if (!roots) return inputRequired({ inputRequests: { roots: inputRequired.listRoots() } })
      return reply(async () => {
        const workspace = await findWorkspace(ctx, root ? [root] : toLocalPaths(roots), projectFile)
        const warnings: Message[] = []
        const call = await createCallContext({ ...ctx, cwd: workspace.cwd }, () => readProjectFile(workspace), {
          readOnly: true,
          dryRun: true,
          signal: request.mcpReq.signal,
          onNotice: (text) => warnings.push(text),
        })
        return firstPage({ warnings, ...(await tool.answer(call, input, formatAdvice, workspace)) })
      })
    })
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

/** Serves requests until the client disconnects or the context is interrupted. */
export async function serve(ctx: Context, options: ServerOptions): Promise<void> {
  if (options.root && !(await resolveRoot(ctx, options.root)))
    throw invalid(
      `${options.root} cannot be the server's root.`,
      "Name the repository's folder. It must exist, and must not be or contain the home folder.",
    )
  const transport = new StdioServerTransport(options.stdin, options.stdout)
  const served = serveStdio(() => createServer(ctx, options), { transport, onerror: options.onError })
  await new Promise<void>((resolve) => {
    const { onclose } = transport
    transport.onclose = () => (onclose?.(), resolve())
    if (ctx.signal.aborted) resolve()
    ctx.signal.addEventListener('abort', () => resolve())
  })
  await served.close()
}
