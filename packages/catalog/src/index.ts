export type { Catalog, CatalogEntry, Definition, Listed, NewEntry, StoredLog } from "./contract.ts";
export { GlueCatalog } from "./glue/glue-catalog.ts";
export type { GlueSettings } from "./glue/sign-in.ts";
export { ManagedLog, type Ratified, type Ratifier, type StagedCommit } from "./managed-log.ts";
export { type CatalogSettings, openCatalog } from "./open.ts";
export type { BearerToken, UnitySettings } from "./unity/sign-in.ts";
export { UnityCatalog } from "./unity/unity-catalog.ts";
