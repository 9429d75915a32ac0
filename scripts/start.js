// `npm start`: the interface on the sandbox or, without a terminal, the sample project's open issues.
import { start } from '../dist/main.js'

const given = process.argv.slice(2)
const firstLook = process.stdin.isTTY && process.stdout.isTTY ? ['ui'] : ['issues', 'list', '--status', 'open']
start(['--demo', ...(given.length > 0 ? given : firstLook)])
