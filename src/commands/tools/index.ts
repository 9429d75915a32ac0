import type { Area } from '../../cli/command'

export const tools: Area = {
  title: 'Tools',
  nouns: [
    { name: 'ui', summary: 'Open the full-screen interface', load: () => import('./ui') },
    { name: 'open', summary: 'Open a page of the web dashboard', load: () => import('./open') },
    { name: 'api', summary: 'Make any request to the API', load: () => import('./api') },
    { name: 'mcp', summary: "Answer an assistant's questions, read-only", load: () => import('./mcp') },
    { name: 'doctor', summary: 'Find and fix what keeps astra from working', load: () => import('./doctor') },
    { name: 'config', summary: 'Read and change settings', load: () => import('./config') },
    { name: 'completion', summary: 'Set up tab completion', load: () => import('./completion') },
    { name: 'sandbox', summary: 'Run the local practice server', load: () => import('./sandbox') },
  ],
}
