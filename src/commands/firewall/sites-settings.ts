import { invalid } from '../../base/errors'
import { writeCommand } from '../../cli/command'
import { choice, count, parsed, texts } from '../../cli/input'
import {
  changeSettings,
  changeWarnings,
  differingSettings,
  parseMinutes,
  SECURITY_LEVELS,
  settingsOf,
  settingWarnings,
} from '../../core/firewall/settings'
import { siteName } from '../../core/names'
import { settingChangeLine, settingsBlock } from '../../present/firewall/site-setup'
import { heading, success, warning } from '../../present/kit/document'
import { namedSite, noSync, oneSite, pushNotices } from './shared'

/** A list with some entries added and some taken out. Undefined when neither was asked for. */
function edited(list: string[], add: string[], drop: string[]): string[] | undefined {
  if (add.some((entry) => entry.trim() === ''))
    throw invalid('A path to ignore is empty.', 'Is a shell variable unset?')
  return add.length + drop.length === 0
    ? undefined
    : [...new Set([...list, ...add])].filter((entry) => !drop.includes(entry))
}

export const settings = writeCommand({
  name: 'settings',
  summary: "Show a site's settings, or change those that are given",
  details: 'To turn protection on or off, see astra protection set.',
  examples: [
    'astra sites settings shop.example.com',
    'astra sites settings --login-failures 3 --login-block 2h',
    'astra sites settings --ignore-path var/cache',
  ],
  inputs: {
    ...oneSite,
    securityLevel: choice('--security-level <level>', 'How strict the firewall is', SECURITY_LEVELS),
    uploadScanner: choice('--upload-scanner <state>', 'Scan uploaded files', ['on', 'off']),
    loginFailureThreshold: count('--login-failures <n>', 'Failed logins before an address is blocked'),
    loginBlockDuration: parsed('--login-block <duration>', 'How long that block lasts', parseMinutes),
    attackThreshold: count('--attacks <n>', 'Attacks before an address is blocked'),
    attackBlockDuration: parsed('--attack-block <duration>', 'How long that block lasts', parseMinutes),
    ignoreFile: texts('--ignore-file <path>', 'Leave a file out of malware scans; may be repeated'),
    ignorePath: texts('--ignore-path <path>', 'Leave a folder out of malware scans; may be repeated'),
    unignore: texts('--unignore <path>', 'Scan an ignored file or folder again; may be repeated'),
    noSync,
  },
  async plan(ctx, { ignoreFile, ignorePath, unignore, uploadScanner, ...input }) {
    const site = await namedSite(ctx, input)
    const current = await settingsOf(ctx, site)
    const { ignoredFiles, ignoredPaths } = current.scanner
    const stray = unignore.find((entry) => ![...ignoredFiles, ...ignoredPaths].includes(entry))
    if (stray !== undefined) throw invalid(`"${stray}" is not ignored.`, `See: astra sites settings ${site.id}`)
    const changes = differingSettings(current, {
      ...input,
      uploadScanner: uploadScanner && uploadScanner === 'on',
      ignoredFiles: edited(ignoredFiles, ignoreFile, unignore),
      ignoredPaths: edited(ignoredPaths, ignorePath, unignore),
    })
    if (changes.length === 0)
      return {
        data: current,
        text: [heading(`Settings of ${siteName(site)}`), settingsBlock(current)],
        notices: settingWarnings(current).map(warning),
      }
    const lines = changes.map(settingChangeLine)
    const wanted = Object.fromEntries(changes.map(({ setting, to }) => [setting, to]))
    const notices = changeWarnings(current, wanted).map(warning)
    return {
      route: 'sites.set-settings',
      preview: { data: changes, text: [`This would change ${siteName(site)}:`, ...lines], notices },
      apply: async () => ({
        data: await changeSettings(ctx, site, wanted),
        text: [success(`Changed the settings of ${siteName(site)}.`), ...lines],
        notices: [...notices, ...(await pushNotices(ctx, [site], input.noSync))],
      }),
    }
  },
})
