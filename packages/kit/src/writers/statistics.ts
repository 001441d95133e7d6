import { type ColumnPath, type Field, isJsonObject, type JsonValue, parseJson } from "@varve/columnar";
import type { AddFile, TableConfig } from "@varve/delta-protocol";
import { physicalName } from "../model/schemas.ts";
import { compare, valueAtPath } from "../model/values.ts";
import { demand } from "./fault.ts";
import type { FileContent } from "./written-table.ts";

/** Each stated value, with the column that it is about. */
function* entriesOf(
  tree: JsonValue | undefined,
  fields: readonly Field[],
  path: ColumnPath = [],
): Generator<[ColumnPath, Field, string]> {
  for (const [name, value] of Object.entries(isJsonObject(tree) ? tree : {})) {
    const field = fields.find((candidate) => physicalName(candidate) === name);
    demand(field, `The statistics name ${name}, which is no column's physical name.`);
    if (field.type.kind === "struct") yield* entriesOf(value, field.type.fields, [...path, field.name]);
    else if (value !== null && !isJsonObject(value)) yield [[...path, field.name], field, String(value)];
  }
}

/** Statistics may be left out, but those that are there must hold. */
export function checkStatistics({ schema }: TableConfig, add: AddFile, { rows, liveRows }: FileContent): void {
  const stats = parseJson(add.stats ?? "{}");
  demand(isJsonObject(stats), `The statistics of ${add.path} are no JSON object.`);
  const records = stats.numRecords ?? undefined;
  demand(records !== undefined || !add.deletionVector, `${add.path} has a deletion vector, and so needs numRecords.`);
  demand(
    records === undefined || Number(String(records)) === rows.length,
    `${add.path} has ${rows.length} rows, but its numRecords is ${records}.`,
  );
  const isTight = stats.tightBounds !== false;
  const valuesAt = (path: ColumnPath): unknown[] => liveRows.map((row) => valueAtPath(row, path));
  for (const [path, , text] of entriesOf(stats.nullCount, schema.fields)) {
    const [count, nulls] = [Number(text), valuesAt(path).filter((value) => value === null).length];
    const holds = isTight
      ? count === nulls
      : (count > 0 || nulls === 0) && (count < rows.length || nulls === liveRows.length);
    demand(holds, `${add.path} has ${nulls} live NULLs in ${path.join(".")}, but its nullCount is ${count}.`);
  }
  for (const [side, sign] of [
    ["minValues", -1],
    ["maxValues", 1],
  ] as const) {
    for (const [path, { type }, bound] of entriesOf(stats[side], schema.fields)) {
      if (type.kind === "binary") continue;
      const values = valuesAt(path).filter((value) => value !== null);
      // The protocol lets text be cut to a prefix, and a time to milliseconds.
      const isCut = (value: unknown): boolean =>
        sign > 0 && type.kind === "string" && bound.length >= 32 && String(value).startsWith(bound);
      const beyond = values.find(
        (value) => compare(type.kind, value, bound, sign > 0 ? 999n : 0n) === sign && !isCut(value),
      );
      demand(beyond === undefined, `${add.path} holds ${beyond} in ${path.join(".")}, but its ${side} says ${bound}.`);
      const mustMeet = isTight && type.kind.startsWith("int") && values.length > 0;
      demand(
        !mustMeet || values.some((value) => compare(type.kind, value, bound) === 0),
        `No live row of ${add.path} has the bound ${bound}, so tightBounds must be false.`,
      );
    }
  }
}
