import * as reader from '@alcalzone/ansi-tokenize'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import * as cached from '../../scripts/build/cached-lines'

const read = (using: typeof reader, line: string) => using.styledCharsFromTokens(using.tokenize(line))

describe("the cache in front of Ink's ANSI reader", () => {
  it('reads any line as the library does, the first time and the next', () => {
    const piece = fc.constantFrom('a', ' ', '│', '漢', '👩‍💻', '\x1b[1m', '\x1b[22m', '\x1b[31;7m', '\x1b[39m')
    fc.assert(
      fc.property(fc.array(piece), (pieces) => {
        const line = pieces.join('')
        expect(read(cached, line)).toEqual(read(reader, line))
        expect(read(cached, line)).toEqual(read(reader, line))
        expect(cached.tokenize(line, 2)).toEqual(reader.tokenize(line, 2))
      }),
      { seed: 1 },
    )
  })

  it('keeps a line that stays on screen, and lets go of one that scrolled away', () => {
    const [header, gone] = [read(cached, 'header'), read(cached, 'gone')]
    for (let row = 0; row < 1000; row++) {
      read(cached, `row ${row}`)
      expect(read(cached, 'header')).toBe(header)
    }
    expect(read(cached, 'gone')).not.toBe(gone)
  })
})
