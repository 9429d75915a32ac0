import { useMemo, type ReactElement } from 'react'
import { parseName, timeZones, updateAccount, verifyAccount } from '../../../core/account/profile'
import { accountDetail } from '../../../present/account/account'
import { defineKeys, useKeys } from '../../keys'
import { useUi } from '../../ui'
import { DetailPane } from '../../widgets/detail-pane'
import { Form } from '../../widgets/form'
import { Picker } from '../../widgets/picker'
import { useSubject } from '../../widgets/subject'
import { save } from '../../widgets/task'

const KEYS = defineKeys('Account', 'Information', {
  edit: { keys: ['e'], does: 'Change your name', hint: 'name', command: 'edit-name', writes: 'users.update' },
  zone: { keys: ['t'], does: 'Choose your time zone', hint: 'time zone', command: 'time-zone', writes: 'users.update' },
  verify: {
    keys: ['v'],
    does: 'Verify the account',
    hint: 'verify',
    command: 'verify-account',
    writes: 'users.verify',
  },
})

function NameForm(): ReactElement {
  const { ctx, user } = useUi()
  return (
    <Form
      title="Your name"
      fields={{
        first: { label: 'First name', required: true, initial: user.firstName ?? '' },
        last: { label: 'Last name', required: true, initial: user.lastName ?? '' },
      }}
      onSubmit={async ({ first, last }) => {
        await updateAccount(ctx, user, {
          firstName: parseName(first, 'The first name'),
          lastName: parseName(last, 'The last name'),
        })
        return 'Your name was changed.'
      }}
    />
  )
}

export function AccountScreen(): ReactElement {
  const ui = useUi()
  const { ctx, user, format, open } = ui
  useSubject({ ids: [user.id], command: ['account', 'view'] })
  const chooseZone = (): void => {
    const choices = timeZones().map((timezone) => ({
      label: timezone,
      choose: () => save(ui, () => updateAccount(ctx, user, { timezone }), `The time zone is now ${timezone}.`),
    }))
    open(<Picker title="Time zone" placeholder="Search for a city" choices={choices} />)
  }
  useKeys(KEYS, {
    edit: () => open(<NameForm />),
    zone: chooseZone,
    verify: user.isVerified ? undefined : () => save(ui, () => verifyAccount(ctx, user), 'The account is verified.'),
  })
  const blocks = useMemo(
    () => accountDetail(user, format(), ['Profile', ctx.settings.profile], ['Server', ctx.settings.origin]),
    [ctx, user, format],
  )
  return <DetailPane title="Account" blocks={blocks} />
}
