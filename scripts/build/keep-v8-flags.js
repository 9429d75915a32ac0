// In place of node:v8. The flags of a process that imports the library are its owner's.
export function setFlagsFromString() {}
