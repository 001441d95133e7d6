export { StorageError, type StorageErrorCode } from "./errors.ts";
export { encodeKey } from "./keys.ts";
export { isCatalogName, isUrl, type ParsedLocation, parseLocation, type Scheme } from "./location.ts";
export { type MemoryOptions, MemoryStore } from "./memory.ts";
export { openStore, type StorageSettings } from "./open.ts";
export type { CredentialSource } from "./remote/credentials.ts";
export type { CloudOptions } from "./remote/options.ts";
export {
  type CallOptions,
  isStore,
  type ListableStore,
  type ListOptions,
  type ObjectInfo,
  type OpenedStore,
  type Store,
  type Upload,
} from "./store.ts";
export { hadoopUrl, namesStore } from "./store-urls.ts";
