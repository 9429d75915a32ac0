// For the faces that stay open and answer many calls: the library and the MCP server.
import { setMaxListeners } from 'node:events'
import type { ClientOptions } from '../api/http/client'
import { once } from '../base/async'
import type { ProjectFile } from './config/project-file'
import type { Context } from './context'

/**
 * The same sign-in and connections, with nothing else remembered: `.astra.yml` is read again, and a doubt that an earlier
 * call was told of is told again.
 */
export function forOneCall(
  ctx: Context,
  readProjectFile: () => Promise<ProjectFile>,
  options: Partial<ClientOptions>,
): Context {
  const signal = AbortSignal.any([ctx.signal, ...(options.signal ? [options.signal] : [])])
  setMaxListeners(0, signal)
  return { ...ctx, signal, api: ctx.api.with({ ...options, signal }), projectFile: once(readProjectFile) }
}
