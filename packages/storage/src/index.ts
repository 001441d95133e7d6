export { StorageError, type StorageErrorCode } from "./errors.ts";
export { encodeKey } from "./keys.ts";
export { isUrl, type ParsedLocation, parseLocation, type Scheme } from "./location.ts";
export { type MemoryOptions, MemoryStore } from "./memory.ts";
export { openStore, type StorageSettings } from "./open.ts";
export type { CredentialSource } from "./remote/credentials.ts";
export type { CloudOptions } from "./remote/options.ts";
export type { CallOptions, ListableStore, ListOptions, ObjectInfo, OpenedStore, Store, Upload } from "./store.ts";
export { isStore } from "./store.ts";
