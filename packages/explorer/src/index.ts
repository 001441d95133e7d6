export type { Changes, Overview, Query, Source, View } from "./contract.ts";
export { mountExplorer, type Opener } from "./page/mount.ts";
export { parquetSource } from "./sources/parquet.ts";
export { tableSource } from "./sources/table.ts";
export { urlSource } from "./sources/url.ts";
