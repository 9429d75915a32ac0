import { useEffect, useEffectEvent, useState, type ReactElement } from 'react'
import { withdrawable } from '../../api/http/withdrawal'
import { line, muted } from '../../present/kit/document'
import { errorBlock } from '../status'
import { useApp } from '../ui'
import { Reader } from './reader'

/**
 * A dialog that needs something from the server first. It opens at once, so that keys which are typed ahead cannot
 * act on the page below.
 */
export function Loading({ load }: { load: () => Promise<ReactElement> }): ReactElement {
  const { notice, spell } = useApp()
  const [shown, setShown] = useState(<Reader title="One moment" blocks={[line(muted('Loading…'))]} />)
  const start = useEffectEvent((signal: AbortSignal): void => {
    withdrawable(signal, load).then(setShown, (error: unknown) => {
      notice(error)
      setShown(<Reader title="Could not load" blocks={[errorBlock(error, spell)]} />)
    })
  })
  useEffect(() => {
    const closed = new AbortController()
    start(closed.signal)
    return () => closed.abort()
  }, [])
  return shown
}
