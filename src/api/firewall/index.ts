import { Boosters } from './boosters'
import { IpRules } from './ip-rules'
import { Logins } from './logins'
import { Malware } from './malware'
import { Plugin } from './plugin'
import { Sites } from './sites'
import { Threats } from './threats'
import { WafRules } from './waf-rules'

export const firewall = {
  sites: Sites,
  ipRules: IpRules,
  boosters: Boosters,
  wafRules: WafRules,
  threats: Threats,
  logins: Logins,
  malware: Malware,
  plugin: Plugin,
}
