import { expect, test } from 'vitest'
import { runEach } from '../../../src/core/bulk'

test('a 429 narrows a run, and calm widens it again', async () => {
  const widths: number[] = []
  let [open, limited] = [0, 0]
  const work = async (item: number) => {
    widths.push(++open)
    await new Promise(setImmediate)
    if (item === 20) limited++
    open--
  }
  await runEach([...Array(200).keys()], work, { timesLimited: () => limited })
  const most = (from: number, to: number) => Math.max(...widths.slice(from, to))
  expect([most(0, 20), most(30, 40), most(180, 200)]).toEqual([8, 4, 8])
})

test('a bug stops the run, and is not passed off as a failed item', async () => {
  const started: number[] = []
  const work = async (item: number) => {
    started.push(item)
    throw new TypeError('a bug')
  }
  await expect(runEach([1, 2, 3], work, { concurrency: 1 })).rejects.toThrow('a bug')
  expect(started).toEqual([1])
})
