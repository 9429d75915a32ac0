// Parses a HAR file into recorded calls. Headers and cookies are never read.
import { invalid } from '../../base/errors'
import { isList, isRecord, looksLikeJson, parseJson, valueAt } from '../../base/json'
import { createJsonValueLimiter } from '../../base/reading/input'
import { LIMITS } from '../../base/reading/limits'
import { decodeText } from '../../base/reading/decode'
import { buildRecording, type RecordedCall, type Recording } from './recording'

const HOW = "Open the dashboard with the browser's network panel open, use it, and save the panel's log as HAR."

type Parse = (text: string) => unknown

function parseBody(holder: unknown, parse: Parse): unknown {
  const text = valueAt(holder, ['text'])
  if (typeof text !== 'string') return undefined
  return parse(valueAt(holder, ['encoding']) === 'base64' ? Buffer.from(text, 'base64').toString() : text)
}

function parseEntry(entry: unknown, parse: Parse): RecordedCall[] {
  const request = valueAt(entry, ['request'])
  const response = valueAt(entry, ['response'])
  if (!isRecord(request) || !isRecord(response)) return []
  const { method, url } = request
  if (typeof method !== 'string' || typeof url !== 'string') return []
  const call = {
    method,
    url,
    status: Number(response.status),
    contentType: String(valueAt(response, ['content', 'mimeType'])),
    requestBody: parseBody(request.postData, parse),
    responseBody: parseBody(response.content, parse),
  }
  return [call]
}

/** Parses the calls in a HAR file, in the order that they started. `name` is the file's name in errors. */
function parseHar(bytes: Uint8Array, name: string): RecordedCall[] {
  const limited = createJsonValueLimiter(name, LIMITS.recordingValues)
  // Scripts also contain many commas, so only text that looks like JSON counts towards the limit on values.
  const parse: Parse = (text) => (looksLikeJson(text) ? parseJson(limited(text)) : undefined)
  const file = parse(decodeText(bytes))
  if (file === undefined) throw invalid(`${name} is not valid JSON, so it is truncated or is not a HAR file.`, HOW)
  const entries = valueAt(file, ['log', 'entries'])
  if (!isList(entries)) throw invalid(`${name} is not a HAR file: it has no log.entries.`, HOW)
  return entries
    .map((entry) => ({ entry, startedAt: Date.parse(String(valueAt(entry, ['startedDateTime']))) }))
    .sort((a, b) => a.startedAt - b.startedAt || 0)
    .flatMap(({ entry }) => parseEntry(entry, parse))
}

export function readHar(bytes: Uint8Array, name: string, origin: string): Recording {
  const recording = buildRecording(parseHar(bytes, name), origin)
  if (!recording) throw invalid(`${name} holds no request to the API.`, HOW)
  return recording
}
