interface Searchable {
  label: string
  about?: string | undefined
}

function hasInOrder(text: string, letters: string): boolean {
  let from = 0
  for (const letter of letters) if ((from = text.indexOf(letter, from) + 1) === 0) return false
  return true
}

/** Lower is better. Undefined when it does not match at all. */
function distance({ label, about = '' }: Searchable, wanted: string): number | undefined {
  const name = label.toLowerCase()
  if (name.includes(wanted)) return name === wanted ? 0 : name.startsWith(wanted) ? 1 : 2
  const all = `${name} ${about.toLowerCase()}`
  if (wanted.split(/\s+/).every((word) => all.includes(word))) return 3
  return hasInOrder(name, wanted) ? 4 : undefined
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
