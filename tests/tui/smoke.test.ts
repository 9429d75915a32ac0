import { test } from 'vitest'
import { openUi } from '../support/ui'

test('opens', async () => {
  const ui = await openUi('/vapt/1/vulnerabilities')
  await ui.see('SQL injection')
  await ui.press('r')
  await ui.see('Mark Solved')
  await ui.press('esc')
  await ui.gone('Mark Solved')
})
