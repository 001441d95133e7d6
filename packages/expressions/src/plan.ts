import { type LeafBuffers, type Operation, VarveError } from "@varve/base";
import {
  type Bitmap,
  booleanColumn,
  type Column,
  type ColumnPath,
  concatColumns,
  type DataType,
  type DictionaryColumn,
  maskColumn,
  newBitmap,
  nullColumn,
  nulls,
  setBit,
  sliceColumn,
  type TimeZone,
  takeColumn,
} from "@varve/columnar";
import { build, hasBits, intersect, isLive, type Rows, reader, type Value, validBits, valueBits } from "./vectors.ts";

export interface Context {
  readonly zone: TimeZone;
  /** Microseconds from the epoch. */
  readonly now: bigint;
  /** The variables of the lambdas around the expression, by their names in lower case. */
  readonly variables?: ReadonlyMap<string, Node>;
}

export interface Frame {
  readonly length: number;
  read(path: ColumnPath, type: DataType): Column;
}

export type ColumnFunction = (args: readonly Column[], rows: Rows) => Column;

/** How a kernel computes a node from its arguments. */
export interface Instruction {
  readonly operation: Operation;
  readonly setting?: number;
  readonly values?: LeafBuffers;
  /** Some values make it raise an error. */
  readonly mayFail?: boolean;
}

/** What the binder, the pruner and the compiler may rely on. */
export interface Traits {
  readonly instruction?: Instruction | undefined;
  /** Never decreases as its one varying argument grows, and is NULL exactly when that is. */
  readonly monotone?: boolean;
  /** A cast that keeps order and gives distinct values distinct results. */
  readonly lossless?: boolean;
  /** Gives another value each time. */
  readonly isRandom?: boolean;
  /** An interval typed in whole days. */
  readonly wholeDays?: boolean;
  /** Evaluates its second argument first. */
  readonly rightFirst?: boolean;
  /** Evaluates arguments after the first only for some rows. */
  readonly lazy?: boolean;
  /** The values of an IN list, in order, and whether it also held NULL. */
  readonly members?: { readonly sorted: Column; readonly hasNull: boolean };
  /** For a part of a variant: its bounds, from those of the whole, each of which is an object of bounds by path. */
  readonly partBound?: (whole: Column) => Column;
  /** The text that a string must start with to match, and whether that is enough. */
  readonly prefix?: { readonly text: string; readonly suffices: boolean };
}

/** A typed expression, ready to run. */
export interface Node extends Traits {
  readonly name: string;
  readonly type: DataType;
  readonly args: readonly Node[];
  /** Rows outside `active` hold anything, and raise no error. */
  run(frame: Frame, active: Bitmap | null): Column;
  readonly kernel?: ColumnFunction;
  readonly path?: ColumnPath;
  /** The `n` of a column that is a `char(n)`. */
  readonly charLength?: number;
  readonly constant?: Column;
  /** Written as a literal, rather than computed from some. */
  readonly isLiteral?: boolean;
  /** The error that a constant expression raises if any row reaches it. */
  readonly failure?: Error;
  /** Makes the node a lambda, which only a function that takes one can use. */
  readonly lambda?: { readonly arity: number; bind(variables: readonly Node[]): Node };
}

/** A function: its least and greatest number of arguments, and how to bind it. */
export type Definition = readonly [least: number, most: number, bind: (args: Node[], context: Context) => Node];
export type Definitions = Readonly<Record<string, Definition>>;

const ONE_ROW: Rows = { length: 1, live: null };
const NO_COLUMNS: Frame = { length: 1, read: (_, type) => nullColumn(type, 1) };

export function constantColumn(constant: Column): Node {
  return { name: "constant", type: constant.type, args: [], constant, run: () => constant };
}

export function constant(type: DataType, value: Value | null): Node {
  return constantColumn(value === null ? nullColumn(type, 1) : build(type, ONE_ROW, () => value));
}

/** Undefined unless the node is a constant of a simple type. */
export function constantValue({ constant }: Node): Value | null | undefined {
  return constant && (constant.nullCount > 0 ? null : reader(constant)(0));
}

/** The traits of a node that a kernel computes as `operation`. */
export function runsAs(operation: Operation, details: Omit<Instruction, "operation"> = {}): Traits {
  return { instruction: { operation, ...details } };
}

/** As `runsAs`, for an operation on times. Kernels know only the zones whose offset never changes. */
export function inZone(operation: Operation, zone: TimeZone, mayFail = false): Traits {
  return zone.isFixed ? runsAs(operation, { setting: zone.offsetAt(0), mayFail }) : {};
}

export function columnNode(path: ColumnPath, type: DataType): Node {
  return { name: "column", type, args: [], path, run: (frame) => frame.read(path, type) };
}

/** Computes a node once if it reads no column. */
export function fold(node: Node): Node {
  if (!node.args.every((arg) => arg.constant ?? arg.failure)) return node;
  try {
    return { ...constantColumn(node.run(NO_COLUMNS, null)), type: node.type, wholeDays: node.wholeDays ?? false };
  } catch (failure) {
    if (!(failure instanceof VarveError)) throw failure;
    return { ...node, failure };
  }
}

/**
 * A node that runs once for each frame, though several nodes use it; otherwise nesting would double the work at
 * every level. Each later use must be for some of the rows of the first.
 */
export function shared(node: Node): Node {
  if ((node.args.length === 0 && !node.isRandom) || node.failure) return node;
  const results = new WeakMap<Frame, Column>();
  const run = (frame: Frame, active: Bitmap | null): Column => {
    const result = results.get(frame) ?? node.run(frame, active);
    results.set(frame, result);
    return result;
  };
  return { ...node, run };
}

function gatherBits(bits: Bitmap, indices: Int32Array): Bitmap {
  const out = newBitmap(indices.length);
  for (let row = 0; row < indices.length; ) {
    const end = Math.min(row + 8, indices.length);
    let byte = 0;
    for (; row < end; row++) {
      const index = indices[row]!;
      byte |= ((bits[index >>> 3]! >>> (index & 7)) & 1) << (row & 7);
    }
    out[(row - 1) >>> 3] = byte;
  }
  return out;
}

function usedEntries({ indices, dictionary }: DictionaryColumn, live: Bitmap | null): Bitmap {
  const used = newBitmap(dictionary.length);
  for (let row = 0; row < indices.length; row++) if (isLive(live, row)) setBit(used, indices[row]!);
  return used;
}

/** Runs a kernel once for each entry of a dictionary. */
function overDictionary(kernel: ColumnFunction, args: readonly Column[], column: DictionaryColumn, rows: Rows): Column {
  const { dictionary, indices } = column;
  const entryArgs = args.map((arg) => (arg === column ? dictionary : arg));
  let entries: Column;
  try {
    entries = kernel(entryArgs, { length: dictionary.length, live: null });
  } catch {
    // The entry at fault may be one that no live row holds; if a row does hold it, this raises the error again.
    entries = kernel(entryArgs, { length: dictionary.length, live: usedEntries(column, rows.live) });
  }
  if (entries.layout !== "bits" && entries.layout !== "bytes")
    return maskColumn(takeColumn(entries, indices), rows.live);
  const live = intersect(rows.live, entries.validity && gatherBits(entries.validity, indices), rows.length);
  if (entries.layout === "bits") {
    return booleanColumn(gatherBits(valueBits(entries, dictionary.length), indices), rows.length, live);
  }
  return maskColumn(
    { ...column, type: entries.type, dictionary: { ...entries, ...nulls(null, entries.length) } },
    live,
  );
}

export function applyKernel(kernel: ColumnFunction, type: DataType, args: readonly Column[], rows: Rows): Column {
  if (!hasBits(rows.live, rows.length)) return nullColumn(type, rows.length);
  const varying = args.filter((arg) => arg.length > 1);
  const [only] = varying;
  return varying.length === 1 && only?.layout === "dictionary" && only.dictionary.length < rows.length
    ? overDictionary(kernel, args, only, rows)
    : kernel(args, rows);
}

/** A node that is NULL when any argument is. As in Spark, a row does not reach the arguments after a NULL one. */
export function strict(
  name: string,
  type: DataType,
  args: readonly Node[],
  kernel: ColumnFunction,
  traits: Traits = {},
): Node {
  const order = traits.rightFirst ? [1, 0] : [...args.keys()];
  const run = (frame: Frame, active: Bitmap | null): Column => {
    const columns = new Array<Column>(args.length);
    let live = active;
    for (const index of order) {
      const column = args[index]!.run(frame, live);
      live = intersect(live, validBits(column, frame.length), frame.length);
      columns[index] = column;
    }
    return applyKernel(kernel, type, columns, { length: frame.length, live });
  };
  return fold({ ...traits, name, type, args, kernel, run });
}

/** A node that sees NULL arguments itself. */
export function eager(
  name: string,
  type: DataType,
  args: readonly Node[],
  kernel: ColumnFunction,
  traits: Traits = {},
): Node {
  const run = (frame: Frame, live: Bitmap | null): Column => {
    const columns = args.map((arg) => arg.run(frame, live));
    return kernel(columns, { length: frame.length, live });
  };
  return fold({ ...traits, name, type, args, run });
}

/** Takes one `Value` for each argument, of the JavaScript type that the argument's SQL type implies. */
export type Compute = (...values: never[]) => Value | null;

export function byValue(type: DataType, compute: Compute): ColumnFunction {
  const apply = compute as (...values: Value[]) => Value | null;
  return (args, rows) => {
    const readers = args.map(reader);
    const [first, second, third] = readers;
    if (readers.length === 1) return build(type, rows, (row) => apply(first!(row)));
    if (readers.length === 2) return build(type, rows, (row) => apply(first!(row), second!(row)));
    if (readers.length === 3) return build(type, rows, (row) => apply(first!(row), second!(row), third!(row)));
    return build(type, rows, (row) => apply(...readers.map((read) => read(row))));
  };
}

export function scalar(name: string, type: DataType, args: readonly Node[], compute: Compute, traits?: Traits): Node {
  return strict(name, type, args, byValue(type, compute), traits);
}

/** The `try_` form of a strict node: rows on which its own kernel fails become NULL. */
export function orNull(node: Node): Node {
  const { kernel, type } = node;
  if (!kernel) return node;
  const attempt: ColumnFunction = (args, rows) => {
    try {
      return applyKernel(kernel, type, args, rows);
    } catch (error) {
      if (!(error instanceof VarveError) || error.code === "UNSUPPORTED_FEATURE") throw error;
      if (rows.length === 1) return nullColumn(type, 1);
    }
    const mask = booleanColumn(rows.live ?? newBitmap(rows.length, true), rows.length);
    const part = (start: number, end: number): Column => {
      const slices = args.map((arg) => (arg.length === 1 ? arg : sliceColumn(arg, start, end)));
      return attempt(slices, { length: end - start, live: valueBits(sliceColumn(mask, start, end), end - start) });
    };
    return concatColumns([part(0, rows.length >>> 1), part(rows.length >>> 1, rows.length)]);
  };
  return strict(`try_${node.name}`, type, node.args, attempt, { rightFirst: node.rightFirst ?? false });
}

export function nodesOf(root: Node): Node[] {
  const nodes = new Set([root]);
  for (const node of nodes) for (const arg of node.args) nodes.add(arg);
  return [...nodes];
}

/** The columns that a node reads, each once. */
export function columnsOf(root: Node): Node[] {
  const columns = nodesOf(root).filter(({ path }) => path);
  return [...new Map(columns.map((node) => [JSON.stringify(node.path), node])).values()];
}
