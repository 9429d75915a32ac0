import type { Site, SiteFields } from '../../api/firewall/sites'
import { collectAll } from '../../api/listing'
import { keysOf } from '../../base/json'
import { addAndConfirm, removeAndConfirm, writeAndConfirm } from '../../core/confirm-write'
import { cmsLabel } from '../../core/firewall/sites'
import { siteName } from '../../core/names'
import { setupBlocks } from '../../present/firewall/site-setup'
import { indented, muted, success, warning } from '../../present/kit/document'
import { action, type ActionPlan } from '../action'
import { createNothingGivenError, oneChange } from '../plans'

export const addSite = action({
  command: 'sites add',
  writes: 'sites.create',
  async plan(ctx, input: Omit<SiteFields, 'name'> & Partial<SiteFields>): Promise<ActionPlan<Site, SiteFields>> {
    const domain = new URL(input.url).hostname
    const fields = { url: input.url, cms: input.cms, name: input.name ?? domain }
    const list = (): Promise<Site[]> => collectAll(ctx.api.sites.listSimilar(domain), 'sites')
    const isIt = (site: Site): boolean => site.domain?.toLowerCase() === domain
    const existing = (await list()).find(isIt)
    if (existing) return { data: existing, text: [`${siteName(existing)} is already there, as site ${existing.id}.`] }
    const create = (): Promise<Site> => ctx.api.sites.create(fields)
    return oneChange({
      title: `Add ${domain}`,
      planned: fields,
      would: `This would add ${fields.url} (${cmsLabel(fields.cms)}).`,
      repeatable: true,
      make: () =>
        addAndConfirm('site', {}, create, list, { before: [], isIt, missing: `it lists no site for ${domain}` }),
      done(site) {
        const summary = `Added ${siteName(site)} as site ${site.id}. It is not protected yet.`
        const { dashboardUrl } = ctx.settings
        return {
          data: site,
          summary,
          text: ({ formatAdvice }) => [success(summary), '', ...setupBlocks(site, dashboardUrl, false, formatAdvice)],
        }
      },
    })
  },
})

const FIELD_NAMES = { name: 'name', url: 'address', cms: 'platform' }

/** The fields that the site does not show yet. */
function listChangedFields(site: Site, fields: Partial<SiteFields>): (keyof SiteFields)[] {
  const shown = { name: site.name, url: site.url?.replace(/\/$/, ''), cms: site.cms }
  return keysOf(shown).filter((key) => fields[key] !== undefined && fields[key] !== shown[key])
}

interface UpdateInput extends Partial<SiteFields> {
  site: Site
}

export const updateSite = action({
  command: 'sites update',
  writes: 'sites.update',
  refusal: ({ name, url, cms }: UpdateInput) =>
    (name ?? url ?? cms) ? undefined : createNothingGivenError('name', 'url', 'cms'),
  plan({ api: { sites } }, { site, name, url, cms }: UpdateInput): ActionPlan<Site> {
    const fields = { name, url, cms }
    const changes = listChangedFields(site, fields).map((key) =>
      indented(`${key}: ${site[key] ?? 'not set'}`, muted(' → '), fields[key] ?? ''),
    )
    if (changes.length === 0) return { data: site, text: [`${siteName(site)} needs no change.`] }
    return oneChange({
      title: `Change ${siteName(site)}`,
      planned: { ...site, name: name ?? site.name, url: url ?? site.url, cms: cms ?? site.cms },
      would: [`This would change ${siteName(site)}:`, ...changes],
      repeatable: true,
      make: () =>
        writeAndConfirm({
          write: () => sites.update(site.id, fields),
          read: () => sites.view(site.id),
          shows: (read) => listChangedFields(read, fields).length === 0,
          wanted: fields,
          describe: (read) =>
            `${siteName(site)} still has its old ${listChangedFields(read, fields)
              .map((key) => FIELD_NAMES[key])
              .join(' and ')}`,
        }),
      done: (data) => ({ data, text: [success(`Changed ${siteName(site)}.`), ...changes] }),
    })
  },
})

export const deleteSite = action({
  command: 'sites delete',
  writes: 'sites.delete',
  plan: ({ api: { sites }, profile }, { site }: { site: Site }): ActionPlan<Site> =>
    oneChange({
      title: `Delete ${siteName(site)}`,
      question: `Delete ${siteName(site)}?`,
      planned: site,
      would: [
        warning(
          `This deletes ${siteName(site)} (site ${site.id}). Its protection ends, and its rules and history are deleted too. This cannot be undone.`,
        ),
      ],
      repeatable: true,
      async make() {
        await removeAndConfirm('site', site.id, sites.delete, sites.view)
        if (profile.here.site?.id === site.id) await profile.update((here) => delete here.site)
        return site
      },
      done: () => `Deleted ${siteName(site)}. Its plugin can now be removed.`,
    }),
})
