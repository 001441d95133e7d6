import { VarveError } from "@varve/base";
import {
  type ColumnPath,
  childFields,
  type Field,
  fieldAt,
  formatPath,
  isJsonObject,
  type Schema,
} from "@varve/columnar";
import { FIELD_KEYS } from "@varve/delta-protocol";

function collationIn({ metadata, type }: Field): string | undefined {
  const stated = metadata?.get(FIELD_KEYS.collations);
  const own = Object.values(isJsonObject(stated) ? stated : {}).map(String);
  return [...own, ...childFields(type).map(collationIn)].find((name) => name && !/\bUTF8_BINARY\b/i.test(name));
}

/** Varve compares text by its bytes, which for a collated column would pick other rows than its writer does. */
export function refuseCollated(schema: Schema, columns: readonly ColumnPath[]): void {
  for (const path of columns) {
    const field = fieldAt(schema, path);
    const collation = field && collationIn(field);
    if (collation === undefined) continue;
    const column = formatPath(path);
    const message = `Column ${column} has the collation ${collation}, which Varve cannot compare by. Read it without a filter on it.`;
    throw new VarveError("UNSUPPORTED_FEATURE", message, { column, feature: "collations" });
  }
}
