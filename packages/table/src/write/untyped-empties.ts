// `[]` and `{}` give a new column no type, and a row that is written before the column exists reads as null in it.
import { VarveError } from "@varve/base";
import {
  childFields,
  type DataType,
  findField,
  formatPath,
  holdsNothing,
  isRecord,
  plainBytes,
  type Schema,
  structOf,
} from "@varve/columnar";
import type { TableContext } from "../context.ts";
import { drain, pacer } from "../support/streams.ts";
import type { Chunk } from "./input.ts";

type Path = readonly string[];

/** Lists and maps name their parts as Parquet does. */
function partOf(type: DataType | undefined, name: string): DataType | undefined {
  if (type?.kind === "struct") return type.fields[findField(type.fields, name)]?.type;
  return type && childFields(type).at(-1)?.type;
}

function* partsOf(value: object, type: DataType | undefined): Generator<[name: string, part: unknown]> {
  if (Array.isArray(value)) for (const element of value) yield ["element", element];
  else if (value instanceof Map) for (const part of value.values()) yield ["value", part];
  else if (isRecord(value))
    for (const [name, part] of Object.entries(value)) yield [type?.kind === "map" ? "value" : name, part];
}

/** Where `value` has empty things that `type` has no place for. */
function* untypedEmpties(value: unknown, type: DataType | undefined, path: Path): Generator<Path> {
  if (typeof value !== "object" || value === null) return;
  if (type === undefined ? !holdsNothing(value) : !["struct", "list", "map"].includes(type.kind)) return;
  if (type === undefined) yield path;
  for (const [name, part] of partsOf(value, type)) yield* untypedEmpties(part, partOf(type, name), [...path, name]);
}

function typedTooLate(path: Path, firstRow: number): VarveError {
  const column = formatPath(path);
  const reason =
    "Its first value comes too long after rows that hold only empty things in it, which would read as null.";
  return new VarveError(
    "SCHEMA_MISMATCH",
    (spell) =>
      `Column ${column}, in row ${firstRow} or soon after: ${reason} Give its type in ${spell("typeHints")}, or raise ${spell("memoryBudget")}.`,
    { column },
  );
}

/**
 * Holds chunks back while they have empty things that a later one may give a type to. `learn` sees each chunk as it
 * comes, and gives the schema of all so far. A stream waits within the budget, and a type that comes after that is
 * refused.
 */
export async function* onceTyped(
  chunks: AsyncIterable<Chunk>,
  learn: (chunk: Chunk) => Schema,
  { context, signal }: { readonly context: TableContext; readonly signal: AbortSignal | undefined },
): AsyncGenerator<Chunk> {
  const pace = pacer(signal);
  const [awaited, givenUp] = [new Map<string, Path>(), new Map<string, Path>()];
  const held: Chunk[] = [];
  let heldBytes = 0;
  for await (const chunk of chunks) {
    const root = structOf(learn(chunk).fields);
    const isTyped = (path: Path): boolean => path.reduce<DataType | undefined>(partOf, root) !== undefined;
    for (const path of givenUp.values()) if (isTyped(path)) throw typedTooLate(path, chunk.firstRow);
    for (const [key, path] of awaited) if (isTyped(path)) awaited.delete(key);
    for (const row of "rows" in chunk ? chunk.rows.samples() : [])
      for (const path of untypedEmpties(row, root, []))
        if (!givenUp.has(formatPath(path))) awaited.set(formatPath(path), path);
    held.push(chunk);
    // A collection is in memory already.
    if (awaited.size > 0 && chunk.allRowBytes === undefined)
      heldBytes += "rows" in chunk ? chunk.rows.bytes : plainBytes(chunk.batch);
    if (awaited.size > 0 && heldBytes <= context.memoryBudget / 4) {
      await pace();
      continue;
    }
    for (const [key, path] of awaited) givenUp.set(key, path);
    awaited.clear();
    heldBytes = 0;
    yield* drain(held);
  }
  yield* drain(held);
}
