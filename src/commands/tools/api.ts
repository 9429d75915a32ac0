import type { Target } from '../../api/http/client'
import { collect, incomplete } from '../../api/listing'
import { invalid } from '../../base/errors'
import { parseJson } from '../../base/json'
import { redact } from '../../base/secrets'
import { decodeText, safeJsonText } from '../../base/text'
import { checkUrlLength } from '../../base/validate'
import { writeCommand, type Result } from '../../cli/command'
import type { CliContext } from '../../cli/host'
import { choice, required, text, texts, toggle } from '../../cli/input'

export const commands = writeCommand({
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
    path: required(text('<path>', 'The path, from the origin on')),
    method: choice('-X, --method <method>', 'The method', ['GET', 'POST', 'PATCH', 'PUT', 'DELETE']),
    strings: texts('-f, --raw-field <key=value>', 'A text field; may be repeated; key[]=value adds to a list'),
    values: texts('-F, --field <key=json>', 'A field whose value is JSON, such as true, 5 or null'),
    input: text('--input <file>', 'Send this JSON file as the body; - reads stdin'),
    paginate: toggle('--paginate', 'Fetch every page, and print one array of all members'),
  },
  async plan(ctx, { path, strings, values, input, paginate, ...flags }) {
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
      input !== undefined ? await readBody(ctx, input) : inQuery || pairs.length === 0 ? undefined : bodyOf(pairs)
    if (!target.route.writes) return paginate ? allMembers(ctx, target) : send(ctx, target, body)

    const shownBody = Buffer.isBuffer(body) ? parseJson(body.toString()) : (body ?? null)
    const request = `${method} ${target.url.pathname}${target.url.search}`
    return {
      route: target.route,
      question: method === 'DELETE' ? `Send ${request}?` : undefined,
      preview: {
        data: { method, url: target.url.href, body: shownBody },
        text: [request, ...(body ? [JSON.stringify(ctx.showSecrets ? shownBody : redact(shownBody))] : [])],
      },
      apply: () => send(ctx, target, body),
    }
  },
})

function splitField(field: string, isJson: boolean): [string, unknown] {
  const at = field.indexOf('=')
  if (at < 1) throw invalid(`The field "${field}" has no name, or no "=".`, 'Write it as key=value.')
  const [key, typed] = [field.slice(0, at), field.slice(at + 1)]
  const value = isJson ? parseJson(typed) : typed
  if (value === undefined) throw invalid(`The value of -F ${key} is not JSON.`, 'For text, use -f.')
  return [key, value]
}

function bodyOf(pairs: [string, unknown][]): Record<string, unknown> {
  const listAt = (key: string): unknown[] => pairs.filter(([other]) => other === key).map(([, value]) => value)
  return Object.fromEntries(
    pairs.map(([key, value]) => (key.endsWith('[]') ? [key.slice(0, -2), listAt(key)] : [key, value])),
  )
}

async function readBody(ctx: CliContext, source: string): Promise<Buffer> {
  const json = decodeText(await ctx.io.readSource(source))
  if (parseJson(json) === undefined)
    throw invalid(
      `${source === '-' ? 'stdin' : source} is not valid JSON.`,
      'Nothing was sent. Check it with: jq . FILE',
    )
  return Buffer.from(json)
}

async function send(ctx: CliContext, target: Target, body: unknown): Promise<Result> {
  const { text, json } = await ctx.api.client.read(target, { body })
  const shown = ctx.showSecrets ? json : redact(json)
  const asItCame = shown === json && !ctx.io.isTerminal
  return {
    data: json,
    text: [],
    raw: text.trim() && safeJsonText(asItCame ? text : JSON.stringify(shown, null, ctx.io.isTerminal ? 2 : undefined)),
  }
}

async function allMembers(ctx: CliContext, target: Target): Promise<Result> {
  const { rows, problem } = await collect(ctx.api.members(target))
  const raw = safeJsonText(
    JSON.stringify(ctx.showSecrets ? rows : redact(rows), null, ctx.io.isTerminal ? 2 : undefined),
  )
  return { data: rows, text: [], raw, error: problem ? incomplete('members', problem) : undefined }
}
