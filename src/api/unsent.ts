// A record always has its documented lists, so one that the server left out reads as empty. A decision that would
// be wrong on such a list asks here. This is apart from fields.ts so that asking does not load the schemas.

const unsent = new WeakSet<object>()

export function markUnsent(list: readonly unknown[]): void {
  unsent.add(list)
}

export function wasSent(list: readonly unknown[]): boolean {
  return !unsent.has(list)
}
