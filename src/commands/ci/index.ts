import type { Area } from '../../cli/command'

export const ci: Area = {
  title: 'CI',
  nouns: [
    { name: 'gate', summary: 'Fail when a project has blocking issues', load: () => import('./gate') },
    { name: 'ci', summary: "Start a scan with a CI token, in place of Astra's CI script", load: () => import('./ci') },
  ],
}
