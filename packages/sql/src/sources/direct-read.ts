import {
  type Batch,
  childFields,
  type DataType,
  type Field,
  fixedColumn,
  isNested,
  parseSchema,
  sameType,
} from "@varve/columnar";
import type { Expression } from "@varve/expressions";
import type { AddFile, FileGroup, OpenedFile, Snapshot } from "@varve/table";
import type { Engine } from "../duckdb/engine.ts";
import type { Relation } from "../duckdb/feed.ts";
import { literalSql } from "../duckdb/literals.ts";
import { duckTypeOf } from "../duckdb/types.ts";
import { quoteName } from "../text/duckdb-dialect.ts";
import { hasChars } from "./chars.ts";
import { pathPattern } from "./files.ts";
import { readsAlike } from "./vet-file.ts";

/** Smaller files are read sooner than they are vetted. */
const LEAST_MEAN_BYTES = 128 << 10;
const MOST_FILES = 10_000;
const MOST_FORMS = 16;
const VETTED_AT_ONCE = 32;
const DELETED_SCHEMA = parseSchema("place long");
/** A deleted row's place is its file's number, times this, plus its position. */
const ROWS_PER_FILE = 2 ** 32;
const DELETED_AT_ONCE = 1 << 18;

interface VettedFile {
  readonly path: string;
  /** Files of one form are read by one call. */
  readonly form: string;
  /** For each of the table's columns, as SQL: its stored name, its partition value, or NULL. */
  readonly values: readonly string[];
  readonly deleted: OpenedFile["deleted"];
}

async function listFiles(
  snapshot: Snapshot,
  where: Expression | undefined,
  signal: AbortSignal | undefined,
): Promise<AddFile[] | undefined> {
  const files: AddFile[] = [];
  let bytes = 0;
  for await (const add of snapshot.files({ ...(where && { where }), signal })) {
    if (files.push(add) > MOST_FILES) return undefined;
    bytes += add.size;
  }
  return bytes / files.length >= LEAST_MEAN_BYTES ? files : undefined;
}

function hasPlainType({ type }: Field): boolean {
  return type.kind === "struct"
    ? type.fields.every(hasPlainType)
    : !isNested(type) && !/^null$|Interval$/.test(type.kind);
}

/** Whether the file stores a struct's fields under their own names. With column mapping, two may have swapped them. */
function keepsNames(file: OpenedFile, path: readonly string[], type: DataType): boolean {
  return childFields(type).every(
    ({ name, type }) => file.storedPath([...path, name])?.at(-1) === name && keepsNames(file, [...path, name], type),
  );
}

async function vet({ first, alike }: FileGroup, { fields, signal }: DirectRead): Promise<VettedFile[] | undefined> {
  const { parquet, localPath, deleted, storedPath } = first;
  const storedNames: string[] = [];
  const values = fields.map(({ name, type }) => {
    // Each file has its own partition values.
    if (first.partitionValue(name)) return "";
    const [storedName] = storedPath([name]) ?? [];
    const stored = parquet.schema.fields.find((field) => field.name === storedName);
    if (stored === undefined) return "NULL";
    storedNames.push(stored.name);
    return sameType(stored.type, type) && keepsNames(first, [name], type) ? quoteName(stored.name) : undefined;
  });
  if (
    !localPath ||
    values.includes(undefined) ||
    parquet.rowCount >= ROWS_PER_FILE ||
    !(await readsAlike(parquet, storedNames, signal))
  )
    return undefined;
  const form = JSON.stringify([parquet.metadata.schema.slice(1), deleted === undefined]);
  const files = [first, ...alike].map((file) => ({
    path: file.localPath!,
    form,
    values: values.map((value, at) => value || literalSql(file.partitionValue(fields[at]!.name)!)),
    deleted,
  }));
  return files.some((file) => file.values.includes(undefined)) ? undefined : (files as VettedFile[]);
}

async function vetAll(
  snapshot: Snapshot,
  files: readonly AddFile[],
  read: DirectRead,
): Promise<VettedFile[][] | undefined> {
  const { signal } = read;
  const vetting: Promise<VettedFile[] | undefined>[] = [];
  const forms = new Map<string, VettedFile[]>();
  const isSound = async (): Promise<boolean> => {
    for (const vetted of await Promise.all(vetting.splice(0))) {
      if (vetted === undefined) return false;
      const { form } = vetted[0]!;
      if (!forms.has(form) && forms.set(form, []).size > MOST_FORMS) return false;
      forms.get(form)!.push(...vetted);
    }
    return true;
  };
  try {
    for await (const group of snapshot.openFileGroups(files, { signal }))
      if (vetting.push(vet(group, read).catch(() => undefined)) === VETTED_AT_ONCE && !(await isSound()))
        return undefined;
    return (await isSound()) ? [...forms.values()] : undefined;
  } catch {
    // A scan meets the same failure, and says what it means for the table.
    return undefined;
  }
}

function deletedRows(files: readonly VettedFile[]): Relation {
  const batchOf = (places: readonly number[]): Batch => ({
    schema: DELETED_SCHEMA,
    rowCount: places.length,
    columns: [fixedColumn({ kind: "int64" }, BigInt64Array.from(places, BigInt))],
  });
  return {
    schema: DELETED_SCHEMA,
    estimatedRows: files.reduce((sum, { deleted }) => sum + deleted!.cardinality, 0),
    async *read() {
      const places: number[] = [];
      for (const [index, { deleted }] of files.entries())
        for (const position of deleted!)
          if (places.push(index * ROWS_PER_FILE + position) === DELETED_AT_ONCE) yield batchOf(places.splice(0));
      yield batchOf(places);
    },
  };
}

export interface DirectRead {
  readonly engine: Engine;
  /** The columns to read, of which there is at least one. */
  readonly fields: readonly Field[];
  /** Gives the query of a relation that Varve feeds. */
  readonly fed: (relation: Relation) => string;
  /** DuckDB may test a condition before it drops the deleted rows, so none of those must make one fail. */
  readonly conditionsMayFail?: boolean;
  readonly adapt: (sql: string, type: DataType) => string;
  readonly signal: AbortSignal | undefined;
}

/** Each file's value. DuckDB plans a literal far sooner than as many expressions, so the files' part is one. */
function byFile(values: readonly string[], type: string): string {
  const places = new Map([...new Set(values)].map((value, at) => [value, at + 1]));
  const distinct = [...places.keys()].map((value) => `CAST(${value} AS ${type})`);
  const place = `('[${values.map((value) => places.get(value)).join()}]'::INTEGER[])[stored.file_index::BIGINT + 1]`;
  return distinct.length === 1 ? distinct[0]! : `[${distinct.join(", ")}][${place}]`;
}

async function formSql(
  { partitionBy }: Snapshot,
  files: readonly VettedFile[],
  { engine, fields, fed, adapt, signal }: DirectRead,
): Promise<string | undefined> {
  const types = fields.map(({ type }) => duckTypeOf(engine.duckdb, type));
  const columns = (some: readonly VettedFile[], change: DirectRead["adapt"]): string[] =>
    fields.map(({ name, type }, at) => {
      const values = some.map((file) => file.values[at]!);
      const isStored = !partitionBy.includes(name) && values[0] !== "NULL";
      return `${change(isStored ? `stored.${values[0]}` : byFile(values, String(types[at])), type)} AS ${quoteName(name)}`;
    });
  // Without can_have_nan, DuckDB skips rows by bounds that leave NaN out.
  const select = (some: readonly VettedFile[], change: DirectRead["adapt"]): string =>
    `SELECT ${columns(some, change).join(", ")} FROM read_parquet([${some.map(({ path }) => pathPattern(path)).join(", ")}], hive_partitioning = false, can_have_nan = true) stored`;
  const sql = select(files, adapt);
  const found = await engine.run({ sql: `${select(files.slice(0, 1), (value) => value)} LIMIT 0`, signal }, (result) =>
    result.columnTypes().join(),
  );
  if (found !== types.join()) return undefined;
  const place = `stored.file_index::BIGINT * ${ROWS_PER_FILE} + stored.file_row_number`;
  return files[0]!.deleted ? `${sql} ANTI JOIN (${fed(deletedRows(files))}) gone ON gone.place = ${place}` : sql;
}

/**
 * A query by which DuckDB reads a snapshot's files itself, on all its threads; or undefined unless that is sure to
 * give what a scan would. The table must be local, and the columns flat, or structs.
 */
export async function directReadSql(
  location: string,
  snapshot: Snapshot,
  where: Expression | undefined,
  read: DirectRead,
): Promise<string | undefined> {
  const schema = { fields: read.fields };
  // Files may hold a `char` without its padding.
  if (read.engine.isBorrowed || !location.startsWith("file:") || !read.fields.every(hasPlainType) || hasChars(schema))
    return undefined;
  const files = await listFiles(snapshot, where, read.signal);
  if (read.conditionsMayFail && files?.some((add) => add.deletionVector)) return undefined;
  const forms = files && (await vetAll(snapshot, files, read));
  read.signal?.throwIfAborted();
  const parts = await Promise.all((forms ?? []).map((alike) => formSql(snapshot, alike, read)));
  return forms && !parts.includes(undefined) ? parts.join(" UNION ALL ") : undefined;
}
