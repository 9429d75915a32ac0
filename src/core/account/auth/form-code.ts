// Supplies the one-time codes that a user types for the dashboard's own form. Both front ends follow these rules.
import type { ServiceApi } from '../../../api'
import type { CodeRequest, FormAnswers } from '../browser/form'
import { createCodeProvider } from './unattended'

/** A user is asked for a code at most this many times, because more wrong codes could lock the account. */
export const MAX_WRONG_CODES = 3

export function removeCodeSeparators(typed: string): string {
  return typed.replace(/[\s-]/g, '')
}

/** Returns why the text cannot be the requested code, so that a typing error does not use up an attempt. */
export function validateFormCode({ digits }: CodeRequest, typed: string): string | undefined {
  const code = removeCodeSeparators(typed)
  return /^\d+$/.test(code) && code.length === digits ? undefined : `The code must be ${digits} digits.`
}

/** Takes an authenticator's code from ASTRA_TOTP_SECRET if that is set. Otherwise it asks the user. */
export function createAskingCodeProvider(
  { api, env }: { api: ServiceApi; env: NodeJS.ProcessEnv },
  ask: FormAnswers['provideCode'],
): FormAnswers['provideCode'] {
  const fromSecret = createCodeProvider(api, env.ASTRA_TOTP_SECRET)
  let wrong = 0
  return async (request) => {
    if (env.ASTRA_TOTP_SECRET && !request.isEmailed) return fromSecret(request)
    if (request.refusal && ++wrong >= MAX_WRONG_CODES) throw request.refusal
    return removeCodeSeparators(await ask(request))
  }
}
