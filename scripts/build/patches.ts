// Lists the changes that the build makes to bundled code. Each gain is CPU time on Node 20, where `node -e 0` takes
// 29 ms, and was measured against the same code without the patch.
import { readFile } from 'node:fs/promises'
import { resolve } from 'node:path'
import type { Options } from 'tsup'

export type Plugin = NonNullable<Options['esbuildPlugins']>[number]

export interface Patch {
  /** The packages whose import is replaced. `src` stands for our own code. */
  importers: string[]
  /** Matches the import's path, as the importer writes it. */
  path: RegExp
  /** A file in this folder. By default, the import is replaced by a function that does nothing. */
  replacement?: string
}

const SHARED_PATCHES: Patch[] = [
  // With DEBUG=*, puppeteer would print every message to the browser, passwords and cookies included.
  { importers: ['puppeteer-core'], path: /^debug$/, replacement: 'no-debug.js' },
  // when-exit raises each signal again, which would make the first Ctrl-C count as the second.
  { importers: ['atomically'], path: /^when-exit$/ },
  // Leaving out undici's fetch, caches and WebSockets saves 50 ms for each command that makes a request.
  { importers: ['src'], path: /^undici$/, replacement: 'undici-agents.js' },
  // undici is used only for HTTP/1.1, and is never given a FormData. This saves 7 ms.
  { importers: ['undici'], path: /\/(client-h2|web\/fetch\/body)\.js$/ },
]

export const PATCHES: Patch[] = [
  ...SHARED_PATCHES,
  // Not optimising undici's HTTP parser saves 130 ms for each command that makes a request.
  { importers: ['undici'], path: /\/llhttp_simd-wasm\.js$/, replacement: 'http-parser.ts' },
  // Stored outlines save 40 ms of a command's help, and of tab completion.
  { importers: ['src'], path: /^(\.|.*\/cli)\/outline$/, replacement: 'stored-outline.ts' },
  // Joining whole lines saves 13 ms for each full frame at 140×40.
  { importers: ['ink'], path: /^\.\/output\.js$/, replacement: 'quick-output.ts' },
  // Not loading string-width saves 35 ms before the first frame.
  { importers: ['ink', 'widest-line', 'cli-truncate'], path: /^string-width$/, replacement: 'quick-width.ts' },
  // This patch lets the interface be CommonJS.
  { importers: ['src', 'ink'], path: /^(\.\.\/\.\.\/tui|yoga-layout)$/, replacement: 'interface.ts' },
]

/** The library's patches. The library has no interface, and must not change the process that imports it. */
export const LIBRARY_PATCHES: Patch[] = [
  ...SHARED_PATCHES,
  { importers: ['proper-lockfile'], path: /^graceful-fs$/, replacement: 'plain-fs.js' },
  // Without signal-exit's handlers, a lock that is held at exit goes stale, and the next process takes it over.
  { importers: ['proper-lockfile'], path: /^signal-exit$/ },
]

/** Removes Ink's support for React's developer tools, which needs a top-level await and a package that we lack. */
export const withoutInkDevtools: Plugin = {
  name: 'without-ink-devtools',
  setup(build): void {
    build.onLoad({ filter: /[\\/]ink[\\/]build[\\/]reconciler\.js$/ }, async ({ path }) => ({
      contents: (await readFile(path, 'utf8')).replaceAll('isDev()', 'false'),
    }))
  },
}

function findPackage(file: string): string | undefined {
  const path = file.replaceAll('\\', '/')
  return (
    /.*\/node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? (file.startsWith(resolve('src')) ? 'src' : undefined)
  )
}

/**
 * Applies the patches. A patch that matches nothing in one of its importers fails the build, since an upgrade would
 * otherwise undo it unnoticed.
 */
export function patching(patches: readonly Patch[]): Plugin {
  return {
    name: 'patches',
    setup(build): void {
      for (const { importers, path, replacement } of patches) {
        const unmatched = new Set(importers)
        build.onResolve({ filter: path }, (found) => {
          const importer = findPackage(found.importer) ?? ''
          if (!importers.includes(importer)) return undefined
          unmatched.delete(importer)
          return replacement ? { path: resolve('scripts/build', replacement) } : { path: found.path, namespace: 'stub' }
        })
        build.onEnd(() => ({
          errors: [...unmatched].map((importer) => ({
            text: `${importer} no longer imports ${String(path)}. Fix or remove its patch in scripts/build/patches.ts.`,
          })),
        }))
      }
      build.onLoad({ filter: /.*/, namespace: 'stub' }, () => ({ contents: 'module.exports = () => {}' }))
    },
  }
}
