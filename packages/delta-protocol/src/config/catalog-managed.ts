import { VarveError } from "@varve/base";
import type { TableConfig } from "./table-config.ts";

/** The property in which Unity Catalog keeps its id of a table. */
export const CATALOG_ID_PROPERTY = "io.unitycatalog.tableId";

/** The files of a catalog-managed table may lack its latest commits, and a commit among them would not count. */
export function needsItsCatalog({ metaData: { name, configuration } }: TableConfig): VarveError {
  const id = configuration.get(CATALOG_ID_PROPERTY);
  const known = name?.split(".").length === 3 ? `uc://${name}` : undefined;
  const which = known
    ? `It was created as ${known}`
    : `That looks like uc://catalog.schema.table${id === undefined ? "" : `, and the catalog's id for it is ${id}`}`;
  const message =
    "This table has the feature catalogManaged, so its files alone may be out of date. " +
    `Open it through its catalog, by name. ${which}.`;
  const feature = "catalogManaged";
  return new VarveError("UNSUPPORTED_FEATURE", message, { access: "read", feature, features: [feature], table: known });
}
