import type { Area } from '../cli/command'
import { account, signIn } from './account'
import { firewall } from './firewall'
import { inbox } from './inbox'
import { ci, pentest } from './pentest'
import { tools } from './tools'

/** The whole command tree, in the order of `astra --help`. */
export const areas: Area[] = [signIn, firewall, pentest, ci, inbox, account, tools]
