import type { Area } from '../../cli/command'

export const account: Area = {
  title: 'Sign-in',
  nouns: [
    { name: 'login', summary: 'Sign in', load: () => import('./login') },
    { name: 'logout', summary: 'Sign out', load: () => import('./logout') },
    { name: 'whoami', summary: 'Show the signed-in account', load: () => import('./whoami') },
    { name: 'auth', summary: 'Check the sign-in, print its token, switch profile', load: () => import('./auth') },
  ],
}
