import { checkOptions, type VarveError } from "@varve/base";
import type { CommitResult } from "../../commit/transact.ts";
import { type Abortable, flag, invalidOption, oneOf, wholeNumber } from "../../support/options.ts";
import { fileOptionsOf, typeHintsOf, WRITE_OPTIONS, type WriteOptions } from "../../write/options.ts";

/** Where an event stands in its source. */
export interface Position {
  /** It rises from each event to the next. Text must be a whole number. */
  readonly offset?: number | bigint | string | undefined;
  /** For a source that counts each of its parts on its own. */
  readonly partition?: number | string | undefined;
}

export interface WriterCommit extends CommitResult {
  /** The events that it took, and those before it that went to `onBadRow` or were passed over as already written. */
  readonly events: { readonly written: number; readonly bad: number; readonly repeated: number };
  /** The offset that it stored for each partition that moved, under `undefined` where none was named. */
  readonly offsets: ReadonlyMap<Position["partition"], bigint>;
}

export interface WriterOptions<Event = unknown> extends WriteOptions, Abortable {
  /** A commit begins at most this many milliseconds after its first event, or once the one before it has ended. 1,000 by default. */
  readonly maxDelay?: number | undefined;
  /** A commit begins once its events take about this much memory. An eighth of `memoryBudget` by default. */
  readonly maxBytes?: number | undefined;
  /** The name under which offsets are stored. */
  readonly appId?: string | undefined;
  /** Gives the position of an event that comes with none, as through `writable`. */
  readonly positionOf?: ((event: Event) => Position) | undefined;
  /** The columns that identify a row. With them, an event replaces the row that has its key. */
  readonly key?: string | readonly string[] | undefined;
  /** "rows" by default. "debezium" takes change events, as objects or as JSON, and needs a `key`. */
  readonly format?: "rows" | "debezium" | undefined;
  /** False leaves small files as they are. */
  readonly compact?: boolean | undefined;
  /** It is awaited before the event's offset is stored. If it throws, the writer ends with that error. */
  readonly onBadRow?: ((row: unknown, reason: VarveError, position: Position) => unknown) | undefined;
  /** It is awaited before the next commit. If it throws, the writer ends with that error. */
  readonly onCommit?: ((commit: WriterCommit) => unknown) | undefined;
}

const CALLBACKS = ["positionOf", "onBadRow", "onCommit"] as const;
const OPTIONS = ["maxDelay", "maxBytes", "appId", "key", "format", "compact", "signal", ...CALLBACKS, ...WRITE_OPTIONS];

export function keyOf({ key }: Pick<WriterOptions, "key">): readonly string[] | undefined {
  return typeof key === "string" ? [key] : key;
}

export function checkWriterOptions(options: WriterOptions<never>): void {
  checkOptions("writer", options, OPTIONS);
  const { appId, maxDelay } = options;
  // A timer fires at once if its delay is 2^31 ms or more.
  if (wholeNumber("maxDelay", maxDelay)! >= 2 ** 31) throw invalidOption("maxDelay", "below 2^31 milliseconds");
  wholeNumber("maxBytes", options.maxBytes, 1);
  flag("compact", options.compact);
  fileOptionsOf(options);
  typeHintsOf(options);
  if (appId !== undefined && (typeof appId !== "string" || appId === ""))
    throw invalidOption("appId", "text that is not empty");
  for (const name of CALLBACKS)
    if (options[name] !== undefined && typeof options[name] !== "function") throw invalidOption(name, "a function");
  const key = keyOf(options);
  if (key !== undefined && !(Array.isArray(key) && key.length > 0))
    throw invalidOption("key", "a column, or a list of columns");
  if (oneOf("format", options.format, ["rows", "debezium"]) === "debezium" && key === undefined)
    throw invalidOption("key", "given for a Debezium feed");
  const forFiles = (["targetSize", "compression", "compressionLevel"] as const).find(
    (name) => options[name] !== undefined,
  );
  if (key && forFiles) throw invalidOption(forFiles, "left out when key is given; set the table's property instead");
}
