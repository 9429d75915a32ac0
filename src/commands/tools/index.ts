import type { Area } from '../../cli/command'

export const tools: Area = {
  title: 'Tools',
  nouns: [
    { name: 'ui', summary: 'Open the full-screen interface', load: () => import('./ui') },
    { name: 'api', summary: 'Make any request to the API', load: () => import('./api') },
    { name: 'config', summary: 'Read and change settings', load: () => import('./config') },
    { name: 'sandbox', summary: 'Run the local practice server', load: () => import('./sandbox') },
  ],
}
