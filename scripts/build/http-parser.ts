// undici has two WebAssembly builds of its HTTP parser. Given this in place of the first, it takes the second.
import { setFlagsFromString } from 'node:v8'

// V8 would optimise the parser in the background, and Node would wait for that at exit. This is the last moment to say
// so, and the best: once a flag has changed, Node compiles each of its own modules afresh.
setFlagsFromString('--liftoff-only')
