// The size limits for each kind of input. Each is above real-world sizes and fits in a 512 MB heap. docs/limits.md has
// the same table.

const MIB = 1024 * 1024

export const LIMITS = {
  projectFileBytes: MIB,
  setupFileBytes: MIB,
  /** YAML tokens are keys, values and marks such as `-` and `:`. Parsing time depends on tokens, and not on bytes. */
  yamlTokens: 100_000,
  yamlAliases: 1000,
  firewallFileBytes: 4 * MIB,
  firewallFileTokens: 300_000,
  savedPlanBytes: 32 * MIB,
  savedPlanValues: 3_000_000,
  /** An issue's Markdown, a comment, or any other text that is written for the server. */
  textBytes: 4 * MIB,
  textLines: 100_000,
  requestBodyBytes: 4 * MIB,
  /** The deepest nesting of lists and objects in a request body. */
  requestBodyDepth: 512,
  /** This limit is high because ids may come as the first column of a wide table. */
  idListBytes: 16 * MIB,
  ids: 100_000,
  secretBytes: MIB,
  baselineFileBytes: 16 * MIB,
  baselineFileValues: 500_000,
  correctionsBytes: MIB,
  cursorBytes: 32 * MIB,
  cursorValues: 500_000,
  recordingBytes: 64 * MIB,
  /** The JSON values in a recording, including the values in its request and response bodies. */
  recordingValues: 3_000_000,
  replyValues: 3_000_000,
  /** Rows have their own limit, because a row that is only an id has few values but becomes a whole record. */
  replyRows: 200_000,
  /**
   * Server text is never refused. Beyond these limits it loses its formatting, then its line breaks, and is then
   * truncated.
   */
  formattedCharacters: 100_000,
  shownLines: 100_000,
  shownCharacters: 5_000_000,
} as const
