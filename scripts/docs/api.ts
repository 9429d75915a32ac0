import { routes, type Route } from '../../src/api/wire'
import { markdownTable, page } from './markdown'

const INTRO = `The service publishes no API description, and this client has never been run against it. Each route says how sure we are:

- **seen**: this method and path are in Astra's public firewall plugin or CI script. The plugin signs in with its own scope, so a user's token may still be refused.
- **named**: the dashboard is known to make the call, and the path follows the conventions of the seen ones.
- **guess**: only a page or a family of paths is known.

To correct a path, run \`astra config set routes.NAME PATH\`. Correcting a \`.list\` route moves its items and sub-resources too. \`astra doctor\` finds the wrong ones.

Retries, \`--dry-run\` and the read-only guards go by the Writes column, since some GETs write.`

export function apiPage(): string {
  const rows = Object.entries<Route>(routes).map(([name, route]) => [
    `\`${name}\``,
    `\`${route.method} ${route.path}\``,
    route.evidence,
    route.writes ? 'yes' : '',
    [route.public && 'No bearer token', route.note].filter(Boolean).join('. '),
  ])
  return page('# API routes', INTRO, markdownTable(['Name', 'Request', 'Evidence', 'Writes', 'Notes'], rows))
}
