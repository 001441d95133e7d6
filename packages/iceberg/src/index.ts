export { checkAvro } from "./avro.ts";
export type { DeltaVersion, MetadataFolder } from "./contract.ts";
export { convertToIceberg } from "./convert.ts";
export { expiredFiles, type StoredFile } from "./expiry.ts";
export { metadataName, VERSION_HINT } from "./names.ts";
