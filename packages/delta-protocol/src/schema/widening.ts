import { VarveError } from "@varve/base";
import {
  type DataType,
  type Field,
  formatPath,
  isJsonObject,
  type JsonValue,
  type Schema,
  stringifyJson,
} from "@varve/columnar";
import { parseDeltaType } from "./json.ts";
import { FIELD_KEYS } from "./keys.ts";
import { allFields } from "./walk.ts";

const INTEGERS: readonly DataType["kind"][] = ["int8", "int16", "int32", "int64"];

/** Whether the protocol's type widening allows this change. A type is not wider than itself. */
export function canWiden(from: DataType, to: DataType): boolean {
  const rank = INTEGERS.indexOf(from.kind);
  if (to.kind === "decimal") {
    if (rank >= 0) return to.precision - to.scale >= (from.kind === "int64" ? 20 : 10);
    if (from.kind !== "decimal" || to.precision === from.precision) return false;
    return to.scale >= from.scale && to.precision - to.scale >= from.precision - from.scale;
  }
  if (to.kind === "float64") return from.kind === "float32" || (rank >= 0 && from.kind !== "int64");
  if (to.kind === "timestamp") return from.kind === "date" && !to.utc;
  return rank >= 0 && INTEGERS.indexOf(to.kind) > rank;
}

export function typeChangesOf(field: Field): readonly JsonValue[] {
  const changes = field.metadata?.get(FIELD_KEYS.typeChanges) ?? [];
  return Array.isArray(changes) ? changes : [changes];
}

export function wasFloat(field: Field): boolean {
  return typeChangesOf(field).some((change) => isJsonObject(change) && change.fromType === "float");
}

function isKnownChange(change: JsonValue): boolean {
  if (!isJsonObject(change) || typeof change.fromType !== "string" || typeof change.toType !== "string") return false;
  const [from, to] = [parseDeltaType(change.fromType), parseDeltaType(change.toType)];
  // Spark also records changes among char, varchar and string, which leave the stored values alone.
  return canWiden(from, to) || (from.kind === "string" && to.kind === "string");
}

export function checkTypeChanges(schema: Schema): void {
  for (const { field, path } of allFields(schema)) {
    for (const change of typeChangesOf(field)) {
      if (isKnownChange(change)) continue;
      const column = formatPath(path);
      const message = `Column ${column} went through a type change that Varve cannot read: ${stringifyJson(change)}.`;
      throw new VarveError("UNSUPPORTED_FEATURE", message, { column, feature: "typeWidening" });
    }
  }
}
