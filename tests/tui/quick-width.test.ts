import fc from 'fast-check'
import stringWidth from 'string-width'
import { describe, expect, it } from 'vitest'
import quickWidth from '../../scripts/build/quick-width'

describe('the measure that Ink is given', () => {
  it('agrees with the library on every character from ASCII to the dingbats', () => {
    const chars = Array.from({ length: 0x2800 }, (_, code) => String.fromCharCode(code))
    expect(chars.filter((char) => quickWidth(char) !== stringWidth(char))).toEqual([])
  })

  it('agrees with the library on styled lines', () => {
    const link = '\x1b]8;;https://example.com\x07'
    const piece = fc.constantFrom('a', ' ', '│', '✓', '漢', '👩‍💻', '\u0301', '\ufe0f', '\x1b[1m', '\x1b[31;7m', link)
    fc.assert(
      fc.property(fc.array(piece), (pieces) => {
        expect(quickWidth(pieces.join(''))).toBe(stringWidth(pieces.join('')))
      }),
      { seed: 1 },
    )
  })
})
