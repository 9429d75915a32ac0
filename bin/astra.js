#!/usr/bin/env node
// From Node 22 on, this keeps compiled code between runs.
process.getBuiltinModule('node:module').enableCompileCache?.()

const { start } = await import('../dist/main.js')
start()
