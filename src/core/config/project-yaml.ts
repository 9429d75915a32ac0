// Loaded only when there is a file to read.
import type * as z from 'zod'
import { advice, option } from '../../base/advice'
import { projectSchema } from './project-schema'
import { parseCheckedYaml } from './yaml'

export type ProjectSettings = z.infer<typeof projectSchema>

export function parseProjectYaml(source: string, path: string): ProjectSettings {
  const hint = advice`Correct the file, or leave it out with ${option('noConfig')}.`
  return parseCheckedYaml(source, path, { schema: projectSchema, hint })
}
