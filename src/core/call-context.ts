// Helpers for the long-lived front ends that handle many calls: the library and the MCP server.
import { setMaxListeners } from 'node:events'
import type { HttpClientOptions } from '../api/http/client'
import { Advice, type FormatAdvice } from '../base/advice'
import { once } from '../base/async'
import { redact } from '../base/secrets'
import type { ProjectFile } from './config/project-file'
import type { Context } from './context'

/**
 * Creates a context for one call. It shares the sign-in and connections, but reads the config and `.astra.yml` again,
 * and repeats notices that an earlier call has already received.
 */
export async function createCallContext(
  ctx: Context,
  readProjectFile: () => Promise<ProjectFile>,
  options: Partial<HttpClientOptions>,
): Promise<Context> {
  await ctx.config.reload()
  const signal = AbortSignal.any([ctx.signal, ...(options.signal ? [options.signal] : [])])
  setMaxListeners(0, signal)
  return { ...ctx, signal, api: ctx.api.with({ ...options, signal }), projectFile: once(readProjectFile) }
}

/** Returns a JSON copy of the data, with advice formatted as text and secrets redacted. */
export function toPlainJson<T>(data: T, formatAdvice: FormatAdvice): T {
  const text = JSON.stringify(data, (_, value: unknown) => (value instanceof Advice ? formatAdvice(value) : value))
  return redact(JSON.parse(text)) as T
}
