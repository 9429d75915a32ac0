interface Searchable {
  label: string
  about?: string | undefined
  /** Other names, which count only from their start. An id counts only whole. */
  also?: string[]
}

function hasInOrder(text: string, letters: string): boolean {
  let from = 0
  for (const letter of letters) if ((from = text.indexOf(letter, from) + 1) === 0) return false
  return true
}

/** Lower is better. Undefined when it does not match at all. */
function distance({ label, about = '', also = [] }: Searchable, wanted: string): number | undefined {
  const name = label.toLowerCase()
  const others = also.map((other) => other.toLowerCase())
  // The same rank as the label's own, so that the order of the items decides between them.
  if (name === wanted || others.includes(wanted)) return 0
  if (name.startsWith(wanted)) return 1
  if (name.includes(wanted) || (/\D/.test(wanted) && others.some((other) => other.startsWith(wanted)))) return 2
  const all = `${name} ${about.toLowerCase()}`
  if (wanted.split(/\s+/).every((word) => all.includes(word))) return 3
  // The fewer letters are left out, the closer it is.
  return hasInOrder(name, wanted) ? 4 + name.length : undefined
}

/** What matches the text, the closest first. Letters may be left out: `ipr` finds `ip-rules`. */
export function ranked<T extends Searchable>(items: readonly T[], text: string): readonly T[] {
  const wanted = text.trim().toLowerCase()
  if (wanted === '') return items
  return items
    .flatMap((item) => {
      const rank = distance(item, wanted)
      return rank === undefined ? [] : [{ item, rank }]
    })
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item)
}
