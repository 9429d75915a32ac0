/** The sources of what package.json exports, by the name of the built file. */
export const LIBRARY_ENTRIES = { index: 'src/index.ts', sandbox: 'src/sandbox/public.ts' }
