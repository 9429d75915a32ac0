/** GitHub's older form, Azure Pipelines' and TeamCity's. Each is obeyed wherever it stands in a line. */
const ANYWHERE = /#(?=#(?:vso|teamcity)?\[)/gi
/** GitHub's `::name::`, at the start of a line. An IPv6 address has one `::` at most, so it never matches. */
const AT_START = /^([^\S\n]*):(?=:[a-z].*::)/gim

/**
 * Text that a CI runner will not take for a command. One character of each command is written as a `\u` escape, which
 * JSON reads back as the same value.
 */
export function inertInLog(text: string): string {
  if (!text.includes('##') && !text.includes('::')) return text
  return text.replace(ANYWHERE, '\\u0023').replace(AT_START, '$1\\u003a')
}
