/** Like `fits`, for a filter that matches any part of a text in any letter case. */
export function contains(value: string | null, part: string | undefined): boolean {
  return part === undefined || value === null || value.toLowerCase().includes(part.toLowerCase())
}
