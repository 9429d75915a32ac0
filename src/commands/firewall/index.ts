import type { Area } from '../../cli/command'

export const firewall: Area = {
  title: 'Firewall',
  nouns: [
    { name: 'sites', summary: 'The websites behind the firewall', load: () => import('./sites') },
    {
      name: 'protection',
      summary: 'Turn the firewall off, to monitoring or to blocking',
      load: () => import('./protection'),
    },
    { name: 'ip-rules', summary: 'Block and trust addresses', load: () => import('./ip-rules') },
  ],
}
