import { childFields, type Field } from "@varve/columnar";
import type { AddFile } from "@varve/delta-protocol";
import { findStored, type Matching } from "@varve/delta-protocol";
import type { ReadScope } from "../../context.ts";
import type { LiveFile } from "../../layout/live-file.ts";
import { DataFile } from "../../scan/data-file.ts";
import { mapAhead } from "../../support/streams.ts";

function holdsOthers(stored: readonly Field[], known: readonly Field[], matching: Matching): boolean {
  const owners = new Map(known.map((field) => [findStored(stored, field, matching), field]));
  return stored.some((field) => {
    const owner = owners.get(field);
    return owner === undefined || holdsOthersWithin(field, owner, matching);
  });
}

function holdsOthersWithin(stored: Field, known: Field, matching: Matching): boolean {
  const [inner, knownInner] = [childFields(stored.type), childFields(known.type)];
  if (known.type.kind === "struct") return holdsOthers(inner, knownInner, matching);
  if (known.type.kind !== "list" && known.type.kind !== "map") return false;
  return inner.some(
    (field, index) => knownInner[index] !== undefined && holdsOthersWithin(field, knownInner[index], matching),
  );
}

/** The files that still hold deleted rows or the values of dropped columns. Only a footer shows the latter. */
export async function findPurgeable(
  scope: ReadScope,
  files: readonly LiveFile[],
  signal: AbortSignal | undefined,
): Promise<Set<AddFile>> {
  const { mappingMode, physicalSchema, rowTrackingColumns } = scope.config;
  const purgeable = new Set(files.map(({ add }) => add).filter((add) => add.deletionVector));
  if (mappingMode === "none") return purgeable;
  const hidden = Object.values(rowTrackingColumns ?? {});
  const others = files.filter(({ add }) => !purgeable.has(add));
  for await (const { add, parquet } of mapAhead(others, { width: 16, signal }, ({ add }, signal) =>
    DataFile.open(scope, add, signal),
  )) {
    const stored = parquet.schema.fields.filter(({ name }) => !hidden.includes(name));
    if (holdsOthers(stored, physicalSchema.fields, mappingMode)) purgeable.add(add);
  }
  return purgeable;
}
