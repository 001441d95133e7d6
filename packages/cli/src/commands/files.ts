import { type Batch, batchFromRows, fieldAt, parseSchema } from "@varve/columnar";
import { decodePath, FIELD_KEYS, recordCountOf } from "@varve/delta-protocol";
import type { AddFile } from "@varve/table";
import { type FormatFlags, printRows } from "../output/rows.ts";
import type { Terminal } from "../output/terminal.ts";
import { openVersion, type VersionFlags, whereOption } from "./open.ts";

interface FilesFlags extends VersionFlags, FormatFlags {
  readonly where?: string;
}

const FILES_PER_BATCH = 1024;

export async function files(terminal: Terminal, location: string, flags: FilesFlags): Promise<void> {
  const { signal } = terminal;
  const snapshot = await openVersion(terminal, location, flags);
  const showsPartitions = snapshot.partitionBy.length > 0 || flags.format !== "table";
  const schema = parseSchema(
    `path string, size long, numRecords long, numDeletedRows long, modificationTime timestamp${showsPartitions ? ", partitionValues map<string, string>" : ""}`,
  );
  const names = new Map(
    snapshot.schema.fields.map(({ name, metadata }) => [metadata?.get(FIELD_KEYS.physicalName) ?? name, name]),
  );
  const rowOf = (add: AddFile): object => ({
    path: decodePath(add.path),
    size: add.size,
    numRecords: recordCountOf(add) ?? null,
    numDeletedRows: add.deletionVector?.cardinality ?? 0,
    modificationTime: new Date(add.modificationTime),
    partitionValues: showsPartitions
      ? [...add.partitionValues].map(([key, value]) => [names.get(key) ?? key, value])
      : undefined,
  });
  async function* batches(): AsyncGenerator<Batch> {
    const rows: object[] = [];
    for await (const add of snapshot.files({ signal, ...whereOption(flags) })) {
      if (rows.push(rowOf(add)) === FILES_PER_BATCH) yield batchFromRows(rows.splice(0), schema);
    }
    yield batchFromRows(rows, schema);
  }
  await printRows(terminal, { schema, [Symbol.asyncIterator]: batches }, flags);
}

export async function partitions(terminal: Terminal, location: string, flags: FilesFlags): Promise<void> {
  const snapshot = await openVersion(terminal, location, flags);
  const keys = snapshot.partitionBy.map((name) => fieldAt(snapshot.schema, [name])!);
  if (keys.length === 0) terminal.notice("The table has no partition columns.");
  const listed = await snapshot.partitions({ signal: terminal.signal, ...whereOption(flags) });
  const parts = [
    batchFromRows(
      listed.map(({ values }) => values),
      { fields: keys },
    ),
    batchFromRows(
      listed.map(({ values: _, ...totals }) => totals),
      parseSchema("numFiles long, sizeInBytes long, numRows long"),
    ),
  ];
  const schema = { fields: parts.flatMap((part) => part.schema.fields) };
  const batch = { schema, rowCount: listed.length, columns: parts.flatMap(({ columns }) => columns) };
  await printRows(terminal, Object.assign([batch], { schema }), flags);
}
