import { AstraError, causeOf } from '../base/errors'

export function createStorageError(action: 'read' | 'write', path: string, cause: unknown): AstraError {
  if (cause instanceof AstraError) return cause
  return new AstraError('storage', `Could not ${action} ${path} (${causeOf(cause)}).`, {
    hint: 'Check its permissions and the free disk space, or point ASTRA_CONFIG_DIR at another folder.',
    cause,
  })
}
