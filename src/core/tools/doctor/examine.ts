// One look at a server, with a given set of corrections.
import { resources, type ResourceName } from '../../../api/wire'
import type { Corrections } from '../../../api/wire/corrections'
import { gatherEvidence, type Evidence } from './evidence'
import { learnFields } from './learn-fields'
import { Lessons } from './lessons'
import { probeRoutes, type Probe } from './probe'
import type { Server } from './server'
import { gatherSteps, learnTransitions, type Step } from './transitions'

export type OnProgress = (done: number, total: number) => void

export interface Examination {
  corrections: Corrections
  probe: Probe
  evidence: Map<ResourceName, Evidence>
  steps: Step[]
  /** The same corrections, with the names and words that the replies call for. */
  lessons: Lessons
}

export async function examine(server: Server, corrections: Corrections, onProgress?: OnProgress): Promise<Examination> {
  const probe = await probeRoutes(server.api.with({ corrections }), server, onProgress)
  const evidence = gatherEvidence(server, probe, corrections)
  const lessons = new Lessons(corrections)
  for (const [resource, found] of evidence) learnFields(lessons, resource, resources[resource].fields, found)
  const steps = await gatherSteps(server, probe, lessons.corrections)
  learnTransitions(lessons, steps)
  return { corrections, probe, evidence, steps, lessons }
}
