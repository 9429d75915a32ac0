import { Boosters } from '../resources/boosters'
import { IpRules } from '../resources/ip-rules'
import { Logins } from '../resources/logins'
import { Malware } from '../resources/malware'
import { Plugin } from '../resources/plugin'
import { Sites } from '../resources/sites'
import { Threats } from '../resources/threats'
import { WafRules } from '../resources/waf-rules'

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
