// The bundle has this in place of undici, which is built into a script of its own. Compiling that script is a sixth of
// a short command's time, so V8's compiled form is kept beside it, as Python keeps a .pyc.
import { accessSync, constants, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Script } from 'node:vm'
import type * as Undici from 'undici'

const path = join(import.meta.dirname, 'undici.cjs')
const cachePath = `${path}.${process.version}-${process.platform}-${process.arch}.cache`

/** The cache only saves time: it may be missing, and its folder may be read-only. */
function attempt<T>(work: () => T): T | undefined {
  try {
    return work()
  } catch {
    return undefined
  }
}

function load(): unknown {
  const cachedData = attempt(() => readFileSync(cachePath))
  const script = new Script(`(module, require) => {${readFileSync(path, 'utf8')}\n}`, { filename: path, cachedData })
  const module = { exports: {} }
  ;(script.runInThisContext() as (...args: unknown[]) => void)(module, require)
  if (!cachedData || script.cachedDataRejected) {
    attempt(() => {
      accessSync(import.meta.dirname, constants.W_OK)
      writeFileSync(`${cachePath}.${process.pid}`, script.createCachedData())
      renameSync(`${cachePath}.${process.pid}`, cachePath)
    })
  }
  return module.exports
}

export const { Agent, EnvHttpProxyAgent } = load() as typeof Undici
