import { invalid, messageOf } from '../../base/errors'
import { parseJson } from '../../base/json'
import { safeJsonText, visibleLines } from '../../base/text'

async function run(json: string, expression: string): Promise<string> {
  const { raw } = await import('jq-wasm')
  const exitCode = process.exitCode
  try {
    // The leading space keeps an expression such as "-1" from being read as one of jq's own options.
    return await raw(json, ` ${expression}`, ['-c'])
  } catch (error) {
    const reason = messageOf(error)
      .split('\n')[0]
      ?.replace(/^.*jq: error( \(.*?\))?: |\s*\(Unix shell.*$|:$/g, '')
    throw invalid(
      `The --jq expression failed: ${reason}`,
      'Run the command with --json to see what the expression is given.',
    )
  } finally {
    // The compiled jq sets the process's exit code as if it were the whole program.
    process.exitCode = exitCode
  }
}

/** Fails on an expression that does not compile, so that the mistake is met before any write. */
export async function checkJq(expression: string): Promise<void> {
  await run('null', `empty | (${expression}\n)`)
}

/** One result a line. Strings are printed without quotes. */
export async function applyJq(data: unknown, expression: string): Promise<string> {
  // jq refuses a whole document over half a surrogate pair.
  const json = JSON.stringify(data ?? null, (_, value: unknown) =>
    typeof value === 'string' ? value.replace(/\p{Cs}/gu, '\ufffd') : value,
  )
  const results = (await run(json, expression)).split('\n').filter(Boolean)
  return results
    .map((result) => {
      const value = parseJson(result)
      return `${typeof value === 'string' ? visibleLines(value) : safeJsonText(result)}\n`
    })
    .join('')
}
