import { hasKeyring } from './keyring'

/** Says once, before the run, which tests will be skipped and why. */
export function setup() {
  if (!process.env.ASTRA_TEST_SAMPLES)
    console.warn('Skipping the tests on public samples: ASTRA_TEST_SAMPLES is not set.')
  if (!process.env.ASTRA_TEST_INSTALL)
    console.warn('Skipping the install tests, which download packages: ASTRA_TEST_INSTALL is not set.')
  if (hasKeyring) return
  if (process.env.ASTRA_TEST_KEYRING === 'required')
    throw new Error('gnome-keyring-daemon and dbus-daemon are required, but missing.')
  console.warn('Skipping the tests on a real keyring: gnome-keyring-daemon or dbus-daemon is not installed.')
}
