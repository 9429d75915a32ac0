// Defines the footer, and the small screens that are shown instead of a page.
import { useContext, useEffect, useMemo, type ReactElement } from 'react'
import type { User } from '../../api/account/users'
import { advice, astra } from '../../base/advice'
import { verifySignIn } from '../../core/account/auth/sign-in'
import { bold, line, muted } from '../../present/kit/document'
import { layout } from '../../present/kit/layout'
import { useData, type DataQuery } from '../data'
import { defineKeys, LayerContext, useKeys } from '../keys'
import { useKeyMentions, useKeyName } from '../keys/mentions'
import { useFreshness } from './freshness'
import { errorBlock, RETRY } from './message-line'
import { useApp, useSize, useUi, type Size } from '../ui'
import { DetailPane } from '../widgets/detail-pane'
import { useHints } from '../widgets/hints'
import { CoveredContext, Lines } from '../widgets/lines'
import { spread } from '../widgets/panel'

/** Shows the key hints, and the age of the page's data when the data is stale. */
export function Footer(): ReactElement {
  const { width } = useSize()
  const age = useFreshness()
  const right = age.text ? [age, ' '] : []
  const hints = useHints(width - 2 - (age.text ? age.text.length + 2 : 0))
  return <Lines lines={[useContext(CoveredContext) ? [] : spread([' ', ...hints], right, width)]} />
}

const WAITING_KEYS = defineKeys(
  'Sign-in',
  'While connecting',
  {
    retry: { keys: ['ctrl-r'], does: 'Try again' },
    quit: { keys: ['q'], does: 'Quit' },
  },
  { name: 'connecting' },
)

/**
 * A placeholder for when the server does not say who is signed in. It has no roles, so no action is disabled for it.
 */
const SOMEONE: User = {
  id: '',
  '@id': null,
  email: null,
  firstName: 'Unknown',
  lastName: 'account',
  gravatarEmailHash: null,
  roles: [],
  isVerified: null,
  timezone: null,
  createdAt: null,
}

export const meQuery: DataQuery<User> = {
  key: ['me'],
  background: true,
  async load({ api }) {
    const user = await verifySignIn(api)
    if (!user)
      api.client.notify(
        advice`The server does not say who is signed in. To find where it does: ${astra('doctor', { fix: true })}`,
      )
    return user ?? SOMEONE
  },
}

export function Connecting({ onUser }: { onUser: (user: User) => void }): ReactElement {
  const { ctx, refresh, leave, formatAdvice } = useApp()
  const { data, error } = useData(meQuery)
  useKeys(WAITING_KEYS, { retry: refresh, quit: () => leave('quit') })
  useEffect(() => {
    if (data) onUser(data)
  }, [data, onUser])
  const state = error
    ? errorBlock(error, formatAdvice, `${RETRY} q quits.`)
    : line(muted(`Connecting to ${ctx.settings.origin}…`))
  const lines = layout([line(bold('astra')), '', state], useSize().width - 2)
  return <Lines lines={lines.map((cells) => [{ text: ' ' }, ...cells])} />
}

function OnlyQuit(): null {
  const { leave } = useApp()
  useKeys(WAITING_KEYS, { retry: undefined, quit: () => leave('quit') })
  return null
}

/** This key layer is above all others, so that no key acts on a screen that the user cannot see. */
const TOP_LAYER = 1000

export function TooSmall({ size, least }: { size: Size; least: Size }): ReactElement {
  const quitKey = useKeyName(WAITING_KEYS, 'quit')
  const text = `This window is ${size.width}x${size.height}, and astra needs ${least.width}x${least.height}. Enlarge it, or press ${quitKey}.`
  return (
    <LayerContext value={TOP_LAYER}>
      <OnlyQuit />
      <Lines lines={layout([text], size.width).slice(0, size.height)} />
    </LayerContext>
  )
}

const NO_SCREEN_KEYS = defineKeys('Lists and pages', 'Web-only page', {
  browse: { keys: ['o', 'enter'], does: 'Open it in the browser', hint: 'browser', command: 'browser' },
})

export function NoScreen(): ReactElement {
  const { place, browse } = useUi()
  useKeys(NO_SCREEN_KEYS, { browse: () => browse(place.path) })
  const instruction = useKeyMentions('Press o to open it in the browser, or : to list all screens.')
  const blocks = useMemo(
    () => [
      '',
      line('There is no screen for ', bold(place.url.pathname), ' in the terminal.'),
      line(muted(instruction)),
    ],
    [place, instruction],
  )
  return <DetailPane title="No screen" blocks={blocks} />
}
