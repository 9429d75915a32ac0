export type Method = 'GET' | 'POST' | 'PATCH' | 'PUT' | 'DELETE'

/**
 * How sure we are of a route. `seen`: in Astra's public plugin or CI script. `named`: the dashboard is known to
 * make the call, and the path follows the seen conventions. `guess`: only a page or a family of paths is known.
 */
export type Evidence = 'seen' | 'named' | 'guess'

export interface Route {
  method: Method
  path: string
  evidence: Evidence
  /** Retries, `--dry-run` and the read-only guards go by this mark, never by the method: some GETs write. */
  writes: boolean
  /** Sent without a bearer token. */
  public?: true
  /** Part of signing in, which read-only mode always allows. */
  signIn?: true
  note?: string
}

type Marks = Partial<Pick<Route, 'writes' | 'public' | 'signIn' | 'note'>>

function route(method: Method): (path: string, evidence: Evidence, marks?: Marks) => Route {
  return (path, evidence, marks) => ({ method, path, evidence, writes: method !== 'GET', ...marks })
}

export const [get, post, patch, del] = [route('GET'), route('POST'), route('PATCH'), route('DELETE')]
export const SIGN_IN: Marks = { public: true, signIn: true, writes: true }
export const WRITES: Marks = { writes: true }
