/** Maps a few items at a time, and keeps their order. The first failure is thrown, and no more work is started. */
export async function mapInParallel<T, R>(
  items: Iterable<T>,
  work: (item: T) => Promise<R>,
  atOnce: number = 8,
): Promise<R[]> {
  const limit = (await import('p-limit')).default(atOnce)
  try {
    return await limit.map(items, work)
  } finally {
    limit.clearQueue()
  }
}
