/** Thrown by a handler to answer with an error in the framework's shape. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    description: string,
    readonly violations?: { propertyPath: string; message: string }[],
  ) {
    super(description)
  }

  toResponse(): Response {
    const { violations } = this
    const body = {
      '@type': violations ? 'ConstraintViolationList' : 'hydra:Error',
      'hydra:title': 'An error occurred',
      'hydra:description': this.message,
      violations,
    }
    return reply(body, this.status)
  }
}

export function reply(body: unknown, status = 200, headers: Record<string, string> = {}): Response {
  return new Response(JSON.stringify(body), {
    status,
    headers: { 'content-type': 'application/ld+json; charset=utf-8', ...headers },
  })
}

export function violations(list: { propertyPath: string; message: string }[]): Refusal {
  return new Refusal(422, list.map(({ propertyPath, message }) => `${propertyPath}: ${message}`).join('\n'), list)
}

export function violation(propertyPath: string, message: string): Refusal {
  return violations([{ propertyPath, message }])
}

export const notFound = (): Refusal => new Refusal(404, 'Not Found')
export const denied = (): Refusal => new Refusal(403, 'Access Denied.')
