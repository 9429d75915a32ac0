import { writeAndConfirm } from '../confirm-write'

/** Creates a record and gives it. If the answer is lost or does not show it, it is looked for in its list. */
export async function createAndConfirm<T>(steps: {
  create: () => Promise<T>
  list: () => Promise<T[]>
  isIt: (record: T) => boolean
  /** Such as "the site has no such booster". */
  missing: string
}): Promise<T> {
  const [created] = await writeAndConfirm({
    write: async () => [await steps.create()].filter(steps.isIt),
    read: async () => (await steps.list()).filter(steps.isIt),
    shows: (found) => found.length > 0,
    describe: () => steps.missing,
  })
  if (created === undefined) throw new Error('a confirmed write gave no record')
  return created
}
