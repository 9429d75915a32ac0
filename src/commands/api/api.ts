import { sendRequest } from '../../actions/api/request'
import type { Target } from '../../api/http/client'
import { collect, createIncompleteListError } from '../../api/listing'
import { invalid } from '../../base/errors'
import { isDeeperThan, parseJson } from '../../base/json'
import { LIMITS } from '../../base/reading/limits'
import { redact } from '../../base/secrets'
import { escapeJsonText } from '../../base/text'
import { checkUrlLength } from '../../base/validate'
import { actionCommand, type Result } from '../../cli/command'
import type { CliContext } from '../../cli/host'
import { choice, required, text, texts, toggle } from '../../cli/input'

export const commands = actionCommand({
  name: 'api',
  summary: 'Make any request to the API',
  details:
    'Prints the reply as it came, with secrets redacted. Fields make the request a POST; with -X GET they go in the query. A DELETE asks for consent.',
  examples: [
    'astra api /api/me',
    'astra api /api/waf/ip-rules --paginate',
    'astra api -X PATCH /api/notifications/1 -f state=closed',
    'astra api /api/waf/sites/1/settings -F protectionEnabled=true',
  ],
  inputs: {
    path: required(text('<path>', 'The full path, such as /api/me')),
    method: choice('-X, --method <method>', 'The method', ['GET', 'POST', 'PATCH', 'PUT', 'DELETE']),
    strings: texts('-f, --raw-field <key=value>', 'A text field; may be repeated; key[]=value adds to a list'),
    values: texts('-F, --field <key=json>', 'A field whose value is JSON, such as true, 5 or null'),
    input: text('--input <file>', 'Send this JSON file as the body; - reads stdin'),
    paginate: toggle('--paginate', 'Fetch every page, and print one array of all members'),
  },
  async run(ctx, { path, strings, values, input, paginate, ...flags }, perform) {
    checkUrlLength(path)
    const pairs = [
      ...strings.map((field) => splitField(field, false)),
      ...values.map((field) => splitField(field, true)),
    ]
    const method = flags.method ?? (!paginate && (pairs.length > 0 || input !== undefined) ? 'POST' : 'GET')
    const target = ctx.api.client.targetAt(method, path)
    if (paginate && (method !== 'GET' || target.route.writes))
      throw invalid('--paginate works only on requests that read.', 'Leave it out.')
    if (input !== undefined && method === 'GET')
      throw invalid('A GET request has no body.', 'Leave out --input, or choose another method with -X.')

    const inQuery = method === 'GET' || input !== undefined
    if (inQuery)
      for (const [key, value] of pairs)
        target.url.searchParams.append(key, typeof value === 'string' ? value : JSON.stringify(value))
    const body =
      input !== undefined
        ? await readBody(ctx, input)
        : inQuery || pairs.length === 0
          ? undefined
          : buildBodyFromFields(pairs)
    if (paginate) return readAllMembers(ctx, target)
    const result = await perform(sendRequest, { target, body, showSecrets: ctx.showSecrets })
    return result.raw === undefined
      ? result
      : { ...result, raw: result.raw.trim() && formatApiReply(ctx, result.data, result.raw) }
  },
})

function splitField(field: string, isJson: boolean): [string, unknown] {
  const at = field.indexOf('=')
  if (at < 1) throw invalid(`The field "${field}" has no name, or no "=".`, 'Write it as key=value.')
  const key = field.slice(0, at)
  const typed = field.slice(at + 1)
  const value = isJson ? parseJson(typed) : typed
  if (value === undefined) throw invalid(`The value of -F ${key} is not JSON.`, 'For text, use -f.')
  return [key, value]
}

function buildBodyFromFields(pairs: [string, unknown][]): Record<string, unknown> {
  const listAt = (key: string): unknown[] => pairs.filter(([other]) => other === key).map(([, value]) => value)
  return Object.fromEntries(
    pairs.map(([key, value]) => (key.endsWith('[]') ? [key.slice(0, -2), listAt(key)] : [key, value])),
  )
}

async function readBody(ctx: CliContext, source: string): Promise<Buffer> {
  const { name, text: json } = await ctx.io.readFile(source, LIMITS.requestBodyBytes)
  const body = parseJson(json)
  if (body === undefined) throw invalid(`${name} is not valid JSON.`, 'Nothing was sent. Check it with: jq . FILE')
  if (isDeeperThan(LIMITS.requestBodyDepth, body))
    throw invalid(
      `${name} is nested deeper than the limit of ${LIMITS.requestBodyDepth}.`,
      'Nothing was sent. Check that it is the right file.',
    )
  return Buffer.from(json)
}

/** Formats the reply. In a pipe, a reply with nothing to redact is printed exactly as it arrived. */
function formatApiReply({ showSecrets, io }: CliContext, json: unknown, asItCame?: string): string {
  const shown = showSecrets ? json : redact(json)
  const kept = shown === json && !io.isTerminal ? asItCame : undefined
  return escapeJsonText(kept ?? JSON.stringify(shown, null, io.isTerminal ? 2 : undefined))
}

async function readAllMembers(ctx: CliContext, target: Target): Promise<Result> {
  const { rows, problem } = await collect(ctx.api.members(target))
  return {
    data: rows,
    raw: formatApiReply(ctx, rows),
    error: problem ? createIncompleteListError('members', problem) : undefined,
  }
}
