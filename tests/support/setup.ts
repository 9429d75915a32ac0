// No test may leave this machine: a connection to anything but loopback fails, whatever asked for it.
import net from 'node:net'

const connect = net.Socket.prototype.connect
net.Socket.prototype.connect = function (this: net.Socket, ...args: any[]) {
  const options = Array.isArray(args[0]) ? args[0][0] : args[0]
  const host = typeof options === 'object' ? options.host : typeof args[1] === 'string' ? args[1] : undefined
  if (host && !/^(localhost|127(\.\d+){3}|::1)$/.test(host)) throw new Error(`A test tried to connect to ${host}`)
  return connect.apply(this, args as any)
}

// The library reads process.env, so the variables of a CI job that runs these tests must not look like a user's pull
// request.
const PULL_REQUEST =
  /^(GITHUB_(BASE_REF|REF|EVENT_\w+|ACTOR)$|CI_(MERGE|OPEN_MERGE|EXTERNAL_PULL)_|SYSTEM_PULLREQUEST_|BUILD_REASON$|CHANGE_|ghprb|gitlab|BITBUCKET_PR_)/
for (const name of Object.keys(process.env)) if (PULL_REQUEST.test(name)) delete process.env[name]
