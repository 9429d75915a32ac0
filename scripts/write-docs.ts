// Writes the generated files. With --check, it writes nothing and fails if one is stale.
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { allCommands } from './docs/command-tree'
import { areas } from '../src/commands'
import { keysDoc } from './docs/keys'
import { apiPage } from './docs/api'
import { commandsPage } from './docs/commands'
import { surfaceOf } from './docs/surface'

const SURFACE = 'tests/fixtures/surface.txt'

function read(path: string): string {
  return existsSync(path) ? readFileSync(path, 'utf8') : ''
}

const commands = await allCommands(areas)
// Facts are only ever added, so that writing the file again cannot hide a break from the test that reads it.
const facts = new Set([...read(SURFACE).split('\n').filter(Boolean), ...surfaceOf(commands)])
const files = {
  'docs/api.md': apiPage(),
  'docs/commands.md': commandsPage(commands),
  'docs/keys.md': keysDoc(),
  [SURFACE]: `${[...facts].sort().join('\n')}\n`,
}

for (const [path, text] of Object.entries(files)) {
  if (read(path) === text) continue
  if (process.argv.includes('--check')) {
    console.error(`${path} is stale. Run: npm run docs`)
    process.exitCode = 1
  } else writeFileSync(path, text)
}
