// Statements about names rather than tables: listing them, and dropping one.
import { VarveError } from "@varve/base";
import { isCatalogName } from "@varve/storage";
import { dropTable, listTables } from "@varve/table";
import { unityName } from "../catalog.ts";
import { fixedRows, type Rows } from "../rows.ts";
import type { Action, StatementParser } from "./statement-parser.ts";

function listing(parent: string): Action {
  return async ({ catalog, signal }) => {
    const listed = await listTables(parent, { catalog: (await catalog.optionsFor(parent)).catalog, signal });
    return fixedRows(
      "name string, type string, format string, location string, description string",
      listed.map(({ name, kind, type = kind.toUpperCase(), ...rest }) => ({
        ...rest,
        name: name.replace(/^uc:\/\//, ""),
        type,
      })),
    );
  };
}

/** A catalog or a schema: by its parts in Unity Catalog, or in quotes with its scheme. */
function parentName(parser: StatementParser, parts: number): string {
  if (parser.peek().kind === "string") return parser.string();
  const start = parser.peek();
  const path = parser.path();
  if (path.length !== parts) parser.fail(`Expected ${parts === 1 ? "a catalog" : "catalog.schema"}`, start);
  return unityName(path);
}

/** What follows SHOW, if it asks for names. */
export function showNames(parser: StatementParser): Action | undefined {
  const hasParent = (): boolean => parser.accept("IN") || parser.accept("FROM");
  if (parser.accept("CATALOGS")) return listing("uc://");
  if (parser.accept("SCHEMAS") || parser.accept("DATABASES"))
    return hasParent() ? listing(parentName(parser, 1)) : parser.fail("Expected IN and a catalog");
  if (!parser.accept("TABLES")) return undefined;
  if (hasParent()) return listing(parentName(parser, 2));
  return async ({ catalog }) => fixedRows("name string, location string", catalog.list());
}

/** Drops a name: the session's own, or else one in a catalog. No statement deletes the files of a table at a path. */
export function dropStatement(parser: StatementParser): Action {
  parser.expect("TABLE");
  const ifExists = parser.accept("IF", "EXISTS");
  const table = parser.tableName();
  return async ({ catalog, signal }) => {
    const result = (dropped: boolean): Rows => fixedRows("dropped boolean", [{ dropped }]);
    if ("name" in table && catalog.unregister(table.name)) return result(true);
    if ("name" in table && ifExists && !catalog.has(table.name)) return result(false);
    const name = catalog.locate(table);
    if (isCatalogName(name))
      return result(await dropTable(name, { catalog: (await catalog.optionsFor(name)).catalog, ifExists, signal }));
    const message =
      "DROP TABLE takes away a name, and a table at a path has none. Delete its folder, or use TRUNCATE TABLE.";
    throw new VarveError("UNSUPPORTED_FEATURE", message, { feature: "DROP TABLE of a path" });
  };
}
