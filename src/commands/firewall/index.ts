import type { CommandGroup } from '../../cli/command'

export const firewall: CommandGroup = {
  title: 'Firewall',
  nouns: [
    { name: 'sites', summary: 'The websites behind the firewall', load: () => import('./sites') },
    {
      name: 'protection',
      summary: 'Turn the firewall off, to monitoring or to blocking',
      load: () => import('./protection'),
    },
    { name: 'ip-rules', summary: 'Block and trust addresses', load: () => import('./ip-rules') },
    { name: 'boosters', summary: 'Block and trust by country, path or user agent', load: () => import('./boosters') },
    {
      name: 'firewall',
      summary: 'Plan, apply and undo changes to many sites from one file',
      load: () => import('./file'),
    },
    { name: 'threats', summary: 'Attacks, attackers and where they come from', load: () => import('./threats') },
    { name: 'logins', summary: 'Attempts to sign in to a site', load: () => import('./logins') },
    { name: 'malware', summary: 'Malware scans and their findings', load: () => import('./malware') },
    { name: 'plugin', summary: "The plugin's version and updates", load: () => import('./plugin') },
    { name: 'waf-rules', summary: "The firewall's own rules", load: () => import('./waf-rules') },
  ],
}
