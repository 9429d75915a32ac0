import { AstraError, messageOf, systemCode } from '../base/errors'

export function storageFailure(action: 'read' | 'write', path: string, cause: unknown): AstraError {
  if (cause instanceof AstraError) return cause
  return new AstraError('storage', `Could not ${action} ${path} (${systemCode(cause) ?? messageOf(cause)}).`, {
    hint: 'Check its permissions and the free disk space, or point ASTRA_CONFIG_DIR at another folder.',
    cause,
  })
}
