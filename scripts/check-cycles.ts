// Fails if files under a folder (src by default) import each other in a circle. An import of types counts too.
import { readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import ts from 'typescript'

const root = process.argv[2] ?? 'src'
const names = readdirSync(root, { recursive: true, encoding: 'utf8' })
const files = new Set(names.filter((name) => /\.tsx?$/.test(name)).map((name) => join(root, name)))

function importsOf(file: string): string[] {
  return ts.preProcessFile(readFileSync(file, 'utf8')).importedFiles.flatMap(({ fileName }) => {
    if (!fileName.startsWith('.')) return []
    const candidates = ['.ts', '.tsx', '/index.ts', '/index.tsx'].map((end) => join(dirname(file), fileName + end))
    return candidates.find((path) => files.has(path)) ?? []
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
