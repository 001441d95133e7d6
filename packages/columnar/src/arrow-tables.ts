// For code that loads this on demand. The build makes it one file that shares no module with the rest, since a bundler
// would load each shared one at the start.
export { batchesOfArrow } from "./arrow-ipc/libraries.ts";
