import { useMemo, type ReactElement } from 'react'
import { userDetail } from '../../../present/account'
import { fields, line, muted } from '../../../present/document'
import { useUi } from '../../ui'
import { DetailPane } from '../../widgets/detail-pane'
import { useSubject } from '../../widgets/subject'

export function AccountScreen(): ReactElement {
  const { ctx, user } = useUi()
  useSubject({ ids: [user.id], command: ['whoami'] })
  const blocks = useMemo(
    () => [
      ...userDetail(user),
      '',
      fields(['Profile', ctx.settings.profile], ['Server', ctx.settings.origin]),
      '',
      line(muted('Press o to change these in the browser. :logout signs out.')),
    ],
    [ctx, user],
  )
  return <DetailPane title="Account" blocks={blocks} />
}
