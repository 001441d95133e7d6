import { hasCode, VarveError } from "@varve/base";
import {
  type Batch,
  type Bitmap,
  bitsToIndices,
  type ColumnPath,
  countBits,
  fieldAt,
  newBitmap,
  orBits,
  setBit,
} from "@varve/columnar";
import { type Action, type Checkpoint, nonFileActions, type Sidecar, sidecarName } from "@varve/delta-protocol";
import { openParquet, type ParquetFile } from "@varve/parquet";
import { cachedSource, type TableContext } from "../context.ts";
import { logKey, readActions } from "../log-access/log-folder.ts";
import { collect, mapAhead } from "../support/streams.ts";

type Signal = AbortSignal | undefined;

/** A checkpoint file or a sidecar. */
export type CheckpointPart =
  | { readonly name: string; readonly sidecar?: Sidecar | undefined; readonly parquet: ParquetFile }
  | { readonly name: string; readonly sidecar?: undefined; readonly actions: readonly Action[] };

/** For each action, a field that it always has, whose null count shows where there are none. */
const KEY_FIELDS = {
  protocol: "minReaderVersion",
  metaData: "id",
  txn: "appId",
  domainMetadata: "domain",
  sidecar: "path",
  add: "path",
  remove: "path",
} as const;

export type ActionKind = keyof typeof KEY_FIELDS;

/** A file this small is fetched whole and kept. */
const SMALL_FILE_BYTES = 1 << 20;
/** A row group this small is decoded whole sooner than it is narrowed first. */
export const SMALL_GROUP_ROWS = 8192;
/** Statistics make a checkpoint's rows long, so only this many are decoded at once. */
const ROWS_AT_ONCE = 1 << 18;

/** Whether an error means that a checkpoint cannot serve, as opposed to the store being unreachable. */
export function isUnreadable(error: unknown): error is VarveError {
  return hasCode(error, "CORRUPT_DATA", "NOT_FOUND", "OUT_OF_RANGE");
}

/** The row groups that may hold an action of this kind. */
export function rowGroupsWith(parquet: ParquetFile, kind: ActionKind): number[] {
  if (!parquet.schema.fields.some(({ name }) => name === kind)) return [];
  const path = [kind, KEY_FIELDS[kind]];
  const nullCounts = fieldAt(parquet.schema, path) && parquet.rowGroupBounds(path)?.nullCounts;
  return [...parquet.rowGroups.keys()].filter((group) => nullCounts?.[group] !== parquet.rowGroups[group]!.rowCount);
}

/** Reads the selected rows of a row group, a bounded number at a time. Columns that the file lacks are left out. */
export async function* readRows(
  parquet: ParquetFile,
  rowGroup: number,
  paths: readonly ColumnPath[],
  selection: Bitmap | undefined,
  signal: Signal,
): AsyncGenerator<Batch> {
  const { rowCount } = parquet.rowGroups[rowGroup]!;
  const columns = paths.filter((path) => fieldAt(parquet.schema, path));
  const selected = selection ? countBits(selection, rowCount) : rowCount;
  if (selected <= ROWS_AT_ONCE) {
    if (selected > 0) yield* await parquet.readRowGroup(rowGroup, { columns, selection, signal });
    return;
  }
  const rows = bitsToIndices(selection ?? newBitmap(rowCount, true), rowCount);
  for (let start = 0; start < rows.length; start += ROWS_AT_ONCE) {
    const window = newBitmap(rowCount);
    for (const row of rows.subarray(start, start + ROWS_AT_ONCE)) setBit(window, row);
    yield* await parquet.readRowGroup(rowGroup, { columns, selection: window, signal });
  }
}

async function readKinds(parquet: ParquetFile, kinds: readonly ActionKind[], signal: Signal): Promise<Action[]> {
  const actions: Action[][] = [];
  for (const [rowGroup, { rowCount }] of parquet.rowGroups.entries()) {
    const present = kinds.filter((kind) => rowGroupsWith(parquet, kind).includes(rowGroup));
    if (present.length === 0) continue;
    let selection: Bitmap | undefined;
    if (rowCount > SMALL_GROUP_ROWS) {
      const [keys] = await parquet.readRowGroup(rowGroup, {
        columns: present.map((kind) => [kind, KEY_FIELDS[kind]]),
        signal,
      });
      selection = keys!.columns
        .map((column) => column.validity ?? newBitmap(rowCount, true))
        .reduce((a, b) => orBits(a, b, rowCount));
    }
    for await (const batch of readRows(
      parquet,
      rowGroup,
      present.map((kind) => [kind]),
      selection,
      signal,
    ))
      actions.push(nonFileActions(batch));
  }
  return actions.flat();
}

/** One checkpoint, opened as far as it has been asked for. The states that build on it share it. */
export class CheckpointReader {
  readonly checkpoint: Checkpoint;
  readonly #context: TableContext;
  /** A checkpoint can be written again under its name, so cached bytes serve only the reader that read them. */
  readonly #id = Math.random();
  // Results are kept, rather than promises, since the call that makes one may be aborted.
  #ownParts: readonly CheckpointPart[] | undefined;
  #allParts: readonly CheckpointPart[] | undefined;
  readonly #actions = new Map<string, readonly Action[]>();

  constructor(context: TableContext, checkpoint: Checkpoint) {
    this.checkpoint = checkpoint;
    this.#context = context;
  }

  /** Its actions of some kinds other than `add` and `remove`. */
  async actions(kinds: readonly ActionKind[], signal: Signal): Promise<readonly Action[]> {
    const key = kinds.join();
    if (!this.#actions.has(key)) {
      this.#ownParts ??= await this.#open(this.checkpoint.files, signal);
      const read = async (part: CheckpointPart, signal: AbortSignal): Promise<Action[]> =>
        "actions" in part
          ? part.actions.filter((action) => kinds.some((kind) => action[kind]))
          : readKinds(part.parquet, kinds, signal);
      this.#actions.set(key, (await collect(mapAhead(this.#ownParts, { width: 4, signal }, read))).flat());
    }
    return this.#actions.get(key)!;
  }

  /** Its own files, then its sidecars. */
  async parts(signal: Signal): Promise<readonly CheckpointPart[]> {
    if (this.#allParts === undefined) {
      const sidecars = (await this.actions(["sidecar"], signal)).map((action) => action.sidecar!);
      const files = sidecars.map((sidecar) => ({ name: sidecarName(sidecar), size: sidecar.sizeInBytes, sidecar }));
      this.#allParts = [...this.#ownParts!, ...(await this.#open(files, signal))];
    }
    return this.#allParts;
  }

  #open(
    files: readonly { name: string; size: number; sidecar?: Sidecar }[],
    signal: Signal,
  ): Promise<CheckpointPart[]> {
    const context = this.#context;
    const { store, kernels, cache } = context;
    return collect(
      mapAhead(files, { width: 16, signal }, async ({ name, size, sidecar }, signal): Promise<CheckpointPart> => {
        if (name.endsWith(".json")) return { name, actions: await readActions(context, name, signal) };
        const key = logKey(context, name);
        const whole = (): Promise<Uint8Array> => store.get(key, { signal });
        const source =
          size > SMALL_FILE_BYTES
            ? cachedSource(context, { store, key }, size, this.#id)
            : await (cache?.read(`${key} ${this.#id}`, size, signal, whole) ?? whole());
        // Handing a few rows to another thread costs more than decoding them here.
        const parquet = await openParquet(source, {
          name: key,
          kernels: size > SMALL_FILE_BYTES / 16 ? kernels : undefined,
          signal,
        });
        if (!parquet.schema.fields.some((field) => Object.hasOwn(KEY_FIELDS, field.name))) {
          throw new VarveError("CORRUPT_DATA", `The checkpoint file ${key} holds no actions.`, { path: key });
        }
        return { name, sidecar, parquet };
      }),
    );
  }
}
