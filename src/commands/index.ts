import type { CommandGroup } from '../cli/command'
import { account, signIn } from './account'
import { firewall } from './firewall'
import { inbox } from './inbox'
import { ci, pentest } from './pentest'

const general: CommandGroup = {
  title: 'General',
  nouns: [
    {
      name: 'status',
      summary: 'Show what needs attention, across every site and project',
      load: () => import('./status/status'),
    },
    {
      name: 'report',
      summary: 'Write a report for a client, a manager or an auditor',
      load: () => import('./report/report'),
    },
    { name: 'ui', summary: 'Open the full-screen interface', load: () => import('./launch/ui') },
    { name: 'open', summary: 'Open a page of the web dashboard', load: () => import('./launch/open') },
  ],
}

const setup: CommandGroup = {
  title: 'Setup',
  nouns: [
    { name: 'doctor', summary: 'Diagnose and fix set-up and API problems', load: () => import('./doctor/doctor') },
    { name: 'config', summary: 'Read and change settings', load: () => import('./config/config') },
    { name: 'completion', summary: 'Set up tab completion', load: () => import('./completion/completion') },
  ],
}

const automation: CommandGroup = {
  title: 'Automation',
  nouns: [
    { name: 'api', summary: 'Make any request to the API', load: () => import('./api/api') },
    { name: 'mcp', summary: "Answer an assistant's questions, read-only", load: () => import('./launch/mcp') },
    { name: 'sandbox', summary: 'Run the local practice server', load: () => import('./launch/sandbox') },
  ],
}

/** The whole command tree. */
export const areas: CommandGroup[] = [general, signIn, firewall, pentest, ci, inbox, account, setup, automation]
