import type { Severity } from '../../api/vocabulary'
import { DAY, HOUR, MINUTE, SECOND } from '../time'
import type { Standing } from './judge'

const UNITS: [size: number, unit: string][] = [
  [DAY, 'd'],
  [HOUR, 'h'],
  [MINUTE, 'm'],
  [SECOND, 's'],
]

/** A duration as it would be typed: 30d, 90s. */
export function durationText(ms: number): string {
  const [size, unit] = UNITS.find(([least]) => ms % least === 0) ?? [1, 'ms']
  return `${ms / size}${unit}`
}

export function dayText(time: number): string {
  return new Date(time).toISOString().slice(0, 10)
}

export function thresholdText(failOn: Severity): string {
  return failOn === 'critical' ? 'critical' : `${failOn} or above`
}

export const STANDING_TITLES: Record<Standing, string> = {
  blocking: 'Blocking',
  unsure: 'Might block',
  excused: 'Excused',
  below_threshold: 'Below the threshold',
}
