// Most commands read no file, so the code that every command loads imports this module on demand.
import { isUtf8 } from 'node:buffer'
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'

/**
 * Decodes a file by its byte-order mark. Without a mark, text that is not UTF-8 is read as Windows-1252, which Excel
 * writes.
 */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes, isUtf8(bytes) ? 'utf-8' : 'windows-1252')
}
