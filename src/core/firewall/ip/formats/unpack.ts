// Converts the bytes of a source to text, and unpacks gzip and zip files.
import { gunzipSync } from 'node:zlib'
import { Unzip, UnzipInflate, unzipSync, type UnzipFileInfo } from 'fflate'
import { systemCode } from '../../../../base/errors'
import { MAX_INPUT_BYTES } from '../../../../base/reading/input'
import { decodeText } from '../../../../base/reading/decode'
import { foldFullWidth } from '../entry'
import { MAX_LINES, NotAList, createListLimitError, refuseMoreThan } from './row'

const CHUNK = 16 * 1024

const tooLarge = (): NotAList => createListLimitError(MAX_INPUT_BYTES / 1024 / 1024, 'MiB once unpacked')

function findOnlyFile(zip: Uint8Array): UnzipFileInfo {
  const all: UnzipFileInfo[] = []
  unzipSync(zip, { filter: (file) => all.push(file) < 0 })
  if (all.some(({ name }) => name === '[Content_Types].xml' || name === 'mimetype'))
    throw new NotAList('is a workbook or a document', 'Save the sheet as CSV.')
  const [file, ...others] = all.filter(({ name }) => !/\/$|^__MACOSX\/|\.DS_Store$/.test(name))
  if (file && others.length === 0) return file
  throw new NotAList(`is a zip archive of ${file ? others.length + 1 : 'no'} files`, 'Unpack it, and name the lists.')
}

/** Unpacks the only file in a zip archive. It works in small chunks, because an archive may understate its size. */
function unzip(zip: Uint8Array): Uint8Array {
  const { name, originalSize } = findOnlyFile(zip)
  if (originalSize > MAX_INPUT_BYTES) throw tooLarge()
  const parts: Uint8Array[] = []
  let size = 0
  const reader = new Unzip((file) => {
    file.ondata = (error, part): void => {
      if (error) throw error
      parts.push(part)
      size += part.length
    }
    if (file.name === name) file.start()
  })
  reader.register(UnzipInflate)
  for (let at = 0; at < zip.length && size <= originalSize; at += CHUNK)
    reader.push(zip.subarray(at, at + CHUNK), at + CHUNK >= zip.length)
  if (size !== originalSize) throw new Error('The size is not the one that the archive states.')
  return Buffer.concat(parts)
}

function unpack(bytes: Uint8Array): Uint8Array {
  const isZip = bytes[0] === 0x50 && bytes[1] === 0x4b && bytes[2] === 3
  if (!isZip && (bytes[0] !== 0x1f || bytes[1] !== 0x8b)) return bytes
  try {
    return isZip ? unzip(bytes) : gunzipSync(bytes, { maxOutputLength: MAX_INPUT_BYTES })
  } catch (error) {
    if (error instanceof NotAList) throw error
    if (systemCode(error) === 'ERR_BUFFER_TOO_LARGE') throw tooLarge()
    throw new NotAList(
      isZip ? 'is a zip archive that is damaged or encrypted' : 'is damaged gzip',
      'Check that its download finished.',
    )
  }
}

/** Returns the text of a source, with ASCII addresses and with every line ending converted to `\n`. */
export function decodeListSource(bytes: Uint8Array): string {
  const text = foldFullWidth(decodeText(unpack(bytes)))
  if (text.slice(0, 4096).includes('\0'))
    throw new NotAList('is not text', 'Save it as plain text, CSV or JSON, in UTF-8.')
  if (!text.includes('\r')) return text
  refuseMoreThan(MAX_LINES, 'lines', text, /\r/g)
  return text.replace(/\r{1,2}\n|\r/g, '\n')
}

export function refuseWebPage(text: string): void {
  if (/^\s*<(!doctype|html|head|body|\?xml|!--|title|meta|pre|h1|div|script|p>)/i.test(text.slice(0, 1000)))
    throw new NotAList(
      'is a web page or XML, not a list of addresses',
      'Use the address of the raw file. A sign-in or error page may have come in its place.',
      { suggestScan: true },
    )
}
