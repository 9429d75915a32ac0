import { spawnSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { BIN } from '../support/cli'

test.each([
  ['18.20.4', 2],
  ['20.18.3', 2],
  ['21.7.0', 2],
  ['22.11.0', 2],
  ['22.12.0', 0],
  ['24.0.0', 0],
])('on Node %s it exits %i', (version, code) => {
  const pretend = `data:text/javascript,Object.defineProperty(process.versions,'node',{value:'${version}'})`
  const { status, stderr } = spawnSync(process.execPath, ['--import', pretend, BIN, '--version'], { encoding: 'utf8' })
  expect([status, stderr.includes(`this is ${version}`)]).toEqual([code, code === 2])
})
