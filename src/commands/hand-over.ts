import { openInBrowser } from '../base/programs'
import type { Result } from '../cli/command'
import type { CliContext } from '../cli/host'

/** Prints an address that the server gave, and opens it where someone is there to look. */
export async function handToBrowser(ctx: CliContext, url: string, notice: string): Promise<Result> {
  const opened = !ctx.demo && !ctx.isJson && ctx.io.isTerminal && (await openInBrowser(url, ctx.env))
  const where = ctx.demo ? 'The demo has no web pages.' : opened ? 'Opened in your browser.' : 'Open it in a browser.'
  return { data: { url }, text: [], raw: url, notices: ctx.isJson ? [] : [`${where} ${notice}`.trim()] }
}
