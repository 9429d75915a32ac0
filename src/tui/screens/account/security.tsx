import { useMemo, type ReactElement } from 'react'
import {
  beginEnrolment,
  disableTwoFactor,
  finishEnrolment,
  parseAuthenticatorCode,
  twoFactorStatus,
  type TwoFactorStatus,
} from '../../../core/account/two-factor'
import { backupCodeBlocks, inGroups, qrLines, twoFactorDetail } from '../../../present/account/security'
import { warning } from '../../../present/kit/document'
import { layout } from '../../../present/kit/layout'
import { useData, type Query } from '../../data'
import { defineKeys, useKeys } from '../../keys'
import { useUi } from '../../ui'
import { Confirm } from '../../widgets/confirm'
import { DetailPane } from '../../widgets/detail-pane'
import { Dialog, useClose, useDialogRoom } from '../../widgets/dialog'
import { Form, useForm } from '../../widgets/form'
import { padded } from '../../widgets/panel'
import { Reader } from '../../widgets/reader'
import { useSubject } from '../../widgets/subject'

const KEYS = defineKeys('Account', 'Security', {
  enable: {
    keys: ['e'],
    does: 'Set up an authenticator',
    hint: 'enable 2FA',
    command: 'enable-2fa',
    writes: '2fa.enable',
  },
  disable: {
    keys: ['d'],
    does: 'Turn two-factor sign-in off',
    hint: 'disable 2FA',
    command: 'disable-2fa',
    writes: '2fa.disable',
  },
  everywhere: {
    keys: ['L'],
    does: 'End every sign-in of the account',
    hint: 'sign out everywhere',
    command: 'sign-out-everywhere',
    writes: 'auth.revoke-all',
  },
})

const statusQuery: Query<TwoFactorStatus> = { key: ['two-factor'], load: twoFactorStatus }
/** The least that the text beside the QR code needs. */
const TEXT_WIDTH = 26

function Enrol({ secret, qr }: { secret: string; qr: string[] }): ReactElement {
  const { ctx, open } = useUi()
  const close = useClose()
  const room = useDialogRoom(96)
  const qrWidth = (qr[0]?.length ?? 0) + 2
  // A part of a QR code is of no use.
  const fits = qr.length <= room.height && qrWidth + TEXT_WIDTH <= room.width
  const width = fits ? room.width - qrWidth : room.width
  const form = useForm(
    {
      fields: { code: { label: 'Code', required: true, check: parseAuthenticatorCode } },
      async onSubmit({ code }) {
        const { backupCodes, doubt } = await finishEnrolment(ctx, parseAuthenticatorCode(code))
        open(
          <Reader
            title="Backup codes"
            blocks={[...(doubt ? [warning(doubt.message)] : []), ...backupCodeBlocks(backupCodes)]}
          />,
        )
        return doubt ? undefined : 'Two-factor sign-in is on.'
      },
    },
    { ...room, width },
    { onDone: close, onCancel: close },
  )
  const ask = fits
    ? 'Scan this with an authenticator, or type in:'
    : `A QR code needs a window of ${qrWidth + TEXT_WIDTH + 8}x${qr.length + 6} (astra 2fa enable needs less). Or type this into an authenticator:`
  const text = [
    ...layout([ask, '', inGroups(secret), '', 'Then enter the code that it shows.', ''], width),
    ...form.lines,
  ]
  const lines = fits ? qr.map((row, index) => [...padded([{ text: row }], qrWidth), ...(text[index] ?? [])]) : text
  return <Dialog title="Set up an authenticator" room={room} lines={lines} />
}

function Disable({ status }: { status: TwoFactorStatus }): ReactElement {
  const { ctx } = useUi()
  const title = 'Turn two-factor sign-in off'
  const effect = ['The password alone will then sign in, and the backup codes end.']
  const disable = (code?: string): Promise<string> =>
    disableTwoFactor(ctx, code).then(() => 'Two-factor sign-in is off.')
  if (!status.authenticator)
    return <Confirm title={title} body={effect} question="Turn it off?" onYes={() => disable()} />
  const fields = { code: { label: 'Code', required: true, placeholder: 'An authenticator or backup code' } }
  return <Form title={title} intro={effect} fields={fields} onSubmit={({ code }) => disable(code)} />
}

function SignOutEverywhere(): ReactElement {
  const { ctx, user, signOut } = useUi()
  return (
    <Confirm
      title="Sign out everywhere"
      body={['Every sign-in of the account ends: here, in browsers, on other machines and in pipelines.']}
      question="Sign out everywhere?"
      onYes={async () => {
        await ctx.api.users.revokeAllTokens(user.id)
        await signOut()
      }}
    />
  )
}

export function SecurityScreen(): ReactElement {
  const { ctx, user, open, busy } = useUi()
  const { data: status, error } = useData(statusQuery)
  useSubject({ ids: [user.id], command: ['2fa', 'status'] })
  const enable = async (): Promise<void> => {
    const { secret, uri } = await busy('Making a secret', () => beginEnrolment(ctx, user))
    open(<Enrol secret={secret} qr={await qrLines(uri)} />)
  }
  useKeys(KEYS, {
    enable: status && !status.authenticator ? enable : undefined,
    disable: status?.enabled ? () => open(<Disable status={status} />) : undefined,
    everywhere: () => open(<SignOutEverywhere />),
  })
  const blocks = useMemo(() => status && [twoFactorDetail(status)], [status])
  return <DetailPane title="Security" blocks={blocks} error={error} />
}
