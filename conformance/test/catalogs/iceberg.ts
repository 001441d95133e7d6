import { deltaRs } from "../../src/delta-rs.ts";
import { installCatalogPeers } from "../../src/python.ts";

/** What pyiceberg reads, as exact values: from a metadata file, a table's folder, or a name in a REST catalog. */
export async function icebergRows(where: string | { uri: string; warehouse: string; name: string }, filter = "true") {
  await installCatalogPeers();
  const source = `
import importlib; importlib.invalidate_caches()
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.table import StaticTable
where = input["where"]
table = StaticTable.from_metadata(where) if isinstance(where, str) else RestCatalog(**where).load_table(where["name"])
scan = table.scan(row_filter=input["filter"])
result = {"rows": exact_rows(scan.to_arrow()), "files": len(list(scan.plan_files())), "version": int(table.properties["delta-version"])}`;
  return deltaRs.python<{ rows: Record<string, unknown>[]; files: number; version: number }>(source, { where, filter });
}
