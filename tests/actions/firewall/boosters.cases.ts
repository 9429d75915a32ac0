import { addBooster, editBooster } from '../../../src/actions/firewall/boosters'
import { deleteBoosters, disableBoosters, enableBoosters } from '../../../src/actions/firewall/boosters-bulk'
import type { ParityCase } from '../../support/front-end-parity'

const path = '/waf/1/boosters'

function answering(question: string, ...keys: string[]): ParityCase['keys'] {
  return async ({ see, press }) => {
    await see('Block AQ')
    await press(...keys)
    await see(question)
    await press('y')
  }
}

function adding(field: number, text: string): ParityCase['keys'] {
  return async ({ see, press, paste }) => {
    await see('Block AQ')
    await press('+', ...Array(field).fill('tab'))
    await paste(text)
    await press('enter')
  }
}

function editing(...steps: (string[] | string)[]): ParityCase['keys'] {
  return async ({ see, press, paste }) => {
    await see('Block AQ')
    await press('down', 'e')
    for (const step of steps) await (typeof step === 'string' ? paste(step) : press(...step))
    await press('enter')
  }
}

export const cases: ParityCase[] = [
  {
    action: editBooster,
    command: "boosters update 'Block AQ' -s 1 --add --country BV --name Embargo",
    path,
    keys: editing(', BV', ['shift-tab', 'shift-tab', 'ctrl-u'], 'Embargo'),
    sends: ['boosters.update', 'sites.sync'],
  },
  {
    action: editBooster,
    when: 'one kind of condition in place of another',
    command: "boosters update 'Block AQ' -s 1 --without country --path /xmlrpc.php",
    path,
    keys: editing(['ctrl-u', 'tab', 'tab'], '/xmlrpc.php'),
    sends: ['boosters.update', 'sites.sync'],
  },
  {
    action: editBooster,
    when: 'no condition left',
    command: "boosters update 'Block AQ' -s 1 --without country",
    path,
    keys: editing(['ctrl-u']),
    says: 'with no condition',
    sends: [],
  },
  {
    action: addBooster,
    command: 'boosters add -s 1 --country BV',
    path,
    keys: adding(0, 'BV'),
    sends: ['boosters.create', 'sites.sync'],
  },
  {
    action: addBooster,
    when: 'a held address',
    command: 'boosters add -s 1 --ip 104.16.0.1',
    path,
    keys: adding(1, '104.16.0.1'),
    says: 'Cloudflare',
    sends: [],
  },
  {
    action: addBooster,
    when: 'a held address that is meant',
    command: 'boosters add -s 1 --ip 104.16.0.1 --allow-held 104.16.0.1',
    path,
    async keys(ui) {
      await adding(1, '104.16.0.1')(ui)
      await ui.see('Go ahead anyway?')
      await ui.press('y')
    },
    sends: ['boosters.create', 'sites.sync'],
  },
  {
    action: enableBoosters,
    command: 'boosters enable 3 -s 1',
    path,
    keys: answering('Turn on 1 booster', 'down', 'down', 't'),
    sends: ['boosters.update', 'sites.sync'],
  },
  {
    action: disableBoosters,
    when: 'the server refuses one of two',
    arrange: ({ sandbox }) =>
      (sandbox.intercept = async ({ method, url }, next) =>
        method === 'PATCH' && url.endsWith('/2') ? new Response('{}', { status: 403 }) : next()),
    command: 'boosters disable 1 2 -s 1',
    path,
    keys: answering('Turn off 2 boosters', 'space', 'space', 't'),
    says: '1 of 2 failed',
    sends: ['boosters.update', 'boosters.update', 'sites.sync'],
    exit: 7,
  },
  {
    action: deleteBoosters,
    command: 'boosters delete 1 -s 1',
    path,
    keys: answering('Delete 1 booster', 'd'),
    sends: ['boosters.delete', 'sites.sync'],
  },
]
