import { Writable } from 'node:stream'
import xterm from '@xterm/headless'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { editText } from '../../src/base/programs'
import { Display } from '../../src/tui/terminal/display'
import { Keyboard, type Key } from '../../src/tui/terminal/keyboard'
import { pasted } from '../support/keys'

function read(...chunks: string[]) {
  const keys: Key[] = []
  const keyboard = new Keyboard((key) => keys.push(key))
  for (const chunk of chunks) keyboard.feed(chunk)
  return keys
}
const names = (...chunks: string[]) => read(...chunks).map((key) => key.name)

describe('the keyboard', () => {
  test.each([
    ['\r', 'enter'],
    ['\x1b[A', 'up'],
    ['\x1bOB', 'down'],
    ['\x1b[1;5C', 'right'],
    ['\x1b[Z', 'shift-tab'],
    ['\x1b[6~', 'pgdn'],
    ['\x12', 'ctrl-r'],
    ['\x7f', 'backspace'],
    [' ', 'space'],
    ['語', '語'],
  ])('reads %j as %s', (bytes, name) => {
    expect(names(bytes)).toEqual([name])
  })

  test('waits for the rest of a sequence, and takes Esc alone as the key', async () => {
    expect(names('\x1b', '[', 'A')).toEqual(['up'])
    const keys = read('\x1b')
    await expect.poll(() => keys).toEqual([{ name: 'esc' }])
  })

  test('ignores what a terminal reports by itself', () => {
    expect(names('\x1b[I\x1b[?62;4c\x1b[12;40R')).toEqual([])
  })

  test('gives a marked paste whole, however it is cut into chunks', () => {
    const text = fc.string({ unit: fc.constantFrom('q', 'y', '\r', '\x03', '\x1b[A', '語', ':') })
    fc.assert(
      fc.property(text, fc.nat(), fc.nat(), (content, a, b) => {
        const bytes = pasted(content)
        const [first, second] = [a % bytes.length, b % bytes.length].sort((x, y) => x - y)
        const chunks = [bytes.slice(0, first), bytes.slice(first, second), bytes.slice(second)]
        expect(read(...chunks)).toEqual([{ name: 'paste', text: content }])
      }),
      { seed: 1 },
    )
  })

  test('a paste that holds its own end mark is still only text', () => {
    expect(read(pasted('a\x1b[201~dy\r'))).toEqual([{ name: 'paste', text: 'ady\r' }])
  })

  test('tells an unmarked paste from a held key and from typing ahead', () => {
    expect(names('quit the job')).toEqual(['paste'])
    expect(names(':sites\rdy\r')).toEqual(['paste', 'pasted-enter'])
    expect(names('jjjj')).toEqual(['j', 'j', 'j', 'j'])
    expect(names(':gc\r')).toEqual([':', 'g', 'c', 'enter'])
    expect(read('dy').map((key) => key.burst)).toEqual([true, true])
  })
})

describe('the display', () => {
  function connect() {
    const terminal = new xterm.Terminal({ cols: 12, rows: 3, allowProposedApi: true })
    const written: string[] = []
    const write = (chunk: Buffer, _: string, done: () => void) => {
      written.push(String(chunk))
      terminal.write(chunk, done)
    }
    const display = new Display(Object.assign(new Writable({ write }), { columns: 12, rows: 3 }))
    display.setEnabled(true)
    async function show(frame: string) {
      display.write(frame)
      await new Promise(setImmediate)
      await new Promise<void>((done) => terminal.write('', done))
    }
    return { terminal, written, show }
  }

  test('writes only the rows that changed, and nothing for the same frame', async () => {
    const { written, show } = connect()
    await show('one\ntwo\nthree')
    await show('one\nTWO\nthree')
    await show('one\nTWO\nthree')
    expect(written).toHaveLength(2)
    expect(written[1]).toContain('TWO')
    expect(written[1]).not.toMatch(/one|three/)
  })

  test('never scrolls, even for a frame that is too tall', async () => {
    const { terminal, show } = connect()
    await show('1\n2\n3\n4\n5')
    expect(terminal.buffer.active.length).toBe(3)
    expect(terminal.buffer.active.getLine(0)!.translateToString(true)).toBe('1')
  })

  test.each(['😀', '👩‍👩‍👧', '🇩🇪', '❤️', '語'])(
    'keeps the column after %s, whatever width the terminal gives it',
    async (char) => {
      const { terminal, show } = connect()
      await show(`a${char}   |`)
      expect(terminal.buffer.active.getLine(0)!.getCell(6)!.getChars()).toBe('|')
    },
  )
})

describe.skipIf(process.platform === 'win32')('the editor', () => {
  const env = (EDITOR: string) => ({ PATH: process.env.PATH, EDITOR })

  test('starts from the draft, takes arguments, and gives what was saved', () => {
    expect(editText('draft', env(String.raw`printf ' and\r\nmore\r\n\n' >>`))).toBe('draft and\nmore')
  })

  test('says why when it fails', () => {
    expect(() => editText('draft', env('false'))).toThrow('The editor (false) ended with an error')
    expect(() => editText('draft', env('2>/dev/null no-such-editor'))).toThrow('was not found')
  })
})
