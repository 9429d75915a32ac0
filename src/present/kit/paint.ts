import type { Styled, Tone } from './document'

// The terminal's own palette, and its default colour for body text, so that light and dark themes both read well.
// Yellow, orange and blue are fixed mid-tones: a theme's own yellow is often unreadable on white, and its blue on black.
const CODES: Record<Tone, string> = {
  critical: '1;31',
  danger: '31',
  caution: '38;5;166',
  warn: '38;5;136',
  good: '32',
  active: '38;5;68',
  code: '35',
  accent: '36',
  muted: '2',
}

/** A laid-out line as text, with colour codes if they are wanted. */
export function paint(line: readonly Styled[], colour: boolean): string {
  return line
    .map(({ text, tone, bold }) => {
      const codes = [...(bold ? ['1'] : []), ...(tone ? CODES[tone].split(/(?<=^1);/) : [])]
      return colour && text && codes.length > 0
        ? `${codes.map((code) => `\x1b[${code}m`).join('')}${text}\x1b[39m\x1b[22m`
        : text
    })
    .join('')
}

export function wantsColour(env: NodeJS.ProcessEnv, isTerminal: boolean, allowed: boolean): boolean {
  return allowed && isTerminal && !env.NO_COLOR && env.TERM !== 'dumb'
}
