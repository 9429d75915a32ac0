import { useMemo, type ReactElement } from 'react'
import { updateAccount, verifyAccount } from '../../../actions/account/account'
import { parseName, listTimeZones } from '../../../core/account/profile'
import { accountDetail } from '../../../present/account/account'
import { actionKey, defineKeys, useKeys } from '../../keys'
import { useUi } from '../../ui'
import { DetailPane } from '../../widgets/detail-pane'
import { createActionHandler } from '../../widgets/perform'
import { Picker } from '../../widgets/picker'
import { useSubject } from '../../widgets/subject'
import { ActionForm } from '../../widgets/action-form'

const KEYS = defineKeys('Account', 'Information', {
  edit: actionKey(updateAccount, 'e', 'Change your name', 'name', 'edit-name'),
  zone: actionKey(updateAccount, 't', 'Choose your time zone', 'time zone', 'time-zone'),
  verify: actionKey(verifyAccount, 'v', 'Verify the account', 'verify', 'verify-account'),
})

function NameForm(): ReactElement {
  const ui = useUi()
  return (
    <ActionForm
      title="Your name"
      fields={{
        first: { label: 'First name', required: true, initial: ui.user.firstName ?? '' },
        last: { label: 'Last name', required: true, initial: ui.user.lastName ?? '' },
      }}
      action={updateAccount}
      input={({ first, last }) => ({
        firstName: parseName(first, 'The first name'),
        lastName: parseName(last, 'The last name'),
      })}
    />
  )
}

export function AccountScreen(): ReactElement {
  const ui = useUi()
  const { ctx, user, format, open } = ui
  useSubject({ ids: [user.id], command: ['account', 'view'] })
  const chooseZone = (): void => {
    const choices = listTimeZones().map((timezone) => ({
      label: timezone,
      current: timezone === user.timezone,
      choose: createActionHandler(ui, updateAccount, { timezone }),
    }))
    open(<Picker title="Time zone" placeholder="Search for a city" choices={choices} />)
  }
  useKeys(KEYS, {
    edit: () => open(<NameForm />),
    zone: chooseZone,
    verify: user.isVerified ? undefined : createActionHandler(ui, verifyAccount, {}),
  })
  const blocks = useMemo(
    () => accountDetail(user, format(), ['Profile', ctx.settings.profile], ['Server', ctx.settings.origin]),
    [ctx, user, format],
  )
  return <DetailPane title="Account" blocks={blocks} />
}
