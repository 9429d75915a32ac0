import { useApp } from '../../ui'

/** For a small write that needs no dialog. A failure goes to the status line, as any key's does. */
export function useWrite(): (work: () => Promise<unknown>, done: string) => Promise<void> {
  const { busy, say, refresh } = useApp()
  return async (work, done) => {
    await busy('Saving', work).finally(refresh)
    say(done)
  }
}
