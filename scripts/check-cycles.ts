// Fails if files under a folder (src by default) import each other in a circle. An import of types counts too,
// but import() does not, since it runs after both files have loaded.
import { readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'

const root = process.argv[2] ?? 'src'
const names = readdirSync(root, { recursive: true, encoding: 'utf8' })
const files = new Set(names.filter((name) => /\.tsx?$/.test(name)).map((name) => join(root, name)))

function importsOf(file: string): string[] {
  const imports = readFileSync(file, 'utf8').matchAll(/^(?:import|export) (?:[\w\s{},*]+ from )?'(\.[^']*)'/gm)
  return [...imports].flatMap(([, path = '']) => {
    const candidates = ['.ts', '.tsx', '/index.ts', '/index.tsx'].map((end) => join(dirname(file), path + end))
    return candidates.find((candidate) => files.has(candidate)) ?? []
  })
}

const finished = new Set<string>()

function visit(file: string, trail: string[]): void {
  if (trail.includes(file)) {
    console.error(`Import cycle: ${[...trail.slice(trail.indexOf(file)), file].join(' → ')}`)
    process.exitCode = 1
  } else if (!finished.has(file)) {
    for (const next of new Set(importsOf(file))) visit(next, [...trail, file])
    finished.add(file)
  }
}

for (const file of files) visit(file, [])
