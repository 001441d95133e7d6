import { checkOptions, VarveError } from "@varve/base";
import {
  type ArrowVector,
  type Bitmap,
  type Column,
  childColumn,
  conformColumn,
  type DataType,
  type Field,
  fillBits,
  findField,
  formatType,
  isValid,
  type ListColumn,
  maskColumn,
  newBitmap,
  nullColumn,
  nulls,
  type StructColumn,
  type StructType,
  sameType,
  sliceColumn,
  structOf,
  timeZoneOf,
  toColumn,
  UTC,
} from "@varve/columnar";
import { fastCast } from "./cast-fast.ts";
import { converterFor } from "./cast-values.ts";
import { columnOf, type Datum, datumReader } from "./data.ts";
import { quoted, unsupported } from "./errors.ts";
import {
  applyKernel,
  type ColumnFunction,
  type Context,
  constant,
  constantValue,
  inZone,
  type Node,
  runsAs,
  strict,
  type Traits,
} from "./plan.ts";
import { castVariant, isVariantTarget } from "./semi-structured/variant-casts.ts";
import { fitsVariant, type Variant, variantOfDatum } from "./semi-structured/variant-values.ts";
import {
  asDecimal,
  integerBits,
  isAtomic,
  isDatetime,
  isExact,
  isFloating,
  isInstant,
  isIntegral,
  isInterval,
  isNumeric,
  STRING,
  sparkType,
} from "./sql-types.ts";
import { readSpecialTime } from "./text.ts";
import { build, expand, intersect, isLive, plainBytes, type Rows, reader, type Value } from "./vectors.ts";

export interface CastMode {
  /** A value that does not convert becomes NULL. */
  readonly orNull?: boolean;
  /** Struct fields are matched by name, as in an assignment, rather than by position. */
  readonly byName?: boolean;
}

type Caster = (column: Column, rows: Rows) => Column;

/** Runs a caster on the rows that are both live and present. */
function runCaster(caster: Caster, to: DataType, column: Column, live: Bitmap | null): Column {
  const rows = { length: column.length, live: intersect(live, column.validity, column.length) };
  return applyKernel(kernelOf(caster), to, [column], rows);
}

function kernelOf(caster: Caster): ColumnFunction {
  return ([column], rows) => caster(expand(column!, rows.length), rows);
}

function castError(value: Value, from: DataType, to: DataType, context: Context): VarveError {
  const text = String(converterFor(from, STRING, context)?.(value as never) ?? value);
  const isText = from.kind === "string" || from.kind === "binary";
  const problem = isText ? `${quoted(text)} is not a valid` : `${text} does not fit in`;
  const message = `The ${formatType(from)} value ${problem} ${formatType(to)}. Correct it, or use TRY_CAST to get NULL.`;
  const facts = { value: text, from: formatType(from), to: formatType(to) };
  return new VarveError(isText ? "CAST_INVALID_INPUT" : "CAST_OVERFLOW", message, facts);
}

/** The entries that a list column spans, with offsets from 0, and those of them that lie in live rows. */
function liveEntries(list: ListColumn, live: Bitmap | null): [offsets: Int32Array, Column, Bitmap | null] {
  const first = list.offsets[0]!;
  const offsets = first === 0 ? list.offsets : list.offsets.map((offset) => offset - first);
  const child = sliceColumn(list.child, first, list.offsets[list.length]!);
  if (live === null) return [offsets, child, null];
  const bits = newBitmap(child.length);
  for (let row = 0; row < list.length; row++) if (isLive(live, row)) fillBits(bits, offsets[row]!, offsets[row + 1]!);
  return [offsets, child, bits];
}

/** For each target field, the position of the source field that fills it. */
function matchFields(from: StructType, to: StructType, byName: boolean): number[] | undefined {
  if (from.fields.length !== to.fields.length) return undefined;
  const named = to.fields.map(({ name }) => findField(from.fields, name));
  if (!byName || named.every((source) => source < 0)) return [...to.fields.keys()];
  return named.includes(-1) ? undefined : named;
}

function structCaster(from: StructType, to: StructType, context: Context, mode: CastMode): Caster | undefined {
  const sources = matchFields(from, to, mode.byName ?? false);
  const casters = sources?.map((source, at) =>
    casterFor(from.fields[source]!.type, to.fields[at]!.type, context, mode),
  );
  return (
    casters &&
    ((column, { length, live }) => {
      const children = casters.map((caster, at) =>
        runCaster(caster, to.fields[at]!.type, (column as StructColumn).children[sources![at]!]!, live),
      );
      return { layout: "struct", type: to, length, ...nulls(live, length), children };
    })
  );
}

function nestedCaster(from: DataType, to: DataType, context: Context, mode: CastMode): Caster | undefined {
  if (from.kind === "struct" && to.kind === "struct") return structCaster(from, to, context, mode);
  let entryType: DataType;
  let entries: Caster;
  if (from.kind === "list" && to.kind === "list") {
    entryType = to.element.type;
    entries = casterFor(from.element.type, entryType, context, mode);
  } else if (from.kind === "map" && to.kind === "map") {
    if (mode.orNull && !sameType(from.key.type, to.key.type) && !isLossless(from.key.type, to.key.type))
      return undefined;
    const pair = (key: Field, value: Field): StructType => ({
      kind: "struct",
      fields: [
        { ...key, name: to.key.name },
        { ...value, name: to.value.name },
      ],
    });
    entryType = structOf([to.key, to.value]);
    entries = casterFor(pair(from.key, from.value), entryType, context, mode);
  } else return undefined;
  return (column, { length, live }) => {
    const [offsets, source, liveChildren] = liveEntries(column as ListColumn, live);
    const cast = runCaster(entries, entryType, source, liveChildren);
    const child = to.kind === "map" ? { ...cast, ...nulls(null, cast.length) } : cast;
    return { layout: "list", type: to, length, ...nulls(live, length), offsets, child };
  };
}

/** Prints `[1, null]`, `{1, a}` and `{k -> v}`. */
function nestedPrinter(from: DataType, context: Context): Caster {
  const childTypes =
    from.kind === "list" ? [from.element] : from.kind === "map" ? [from.key, from.value] : (from as StructType).fields;
  const printers = childTypes.map(({ type }) => casterFor(type, STRING, context, {}));
  const texts = (children: readonly Column[], live: Bitmap | null): ((row: number) => string)[] =>
    children.map((child, at) => {
      const column = runCaster(printers[at]!, STRING, child, live);
      const read = column.nullCount < column.length ? reader(column) : String;
      return (row) => (isValid(column, row) ? (read(row) as string) : "null");
    });
  return (column, rows) => {
    if (column.layout === "struct") {
      const fields = texts(column.children, rows.live);
      return build(STRING, rows, (row) => `{${fields.map((text) => text(row)).join(", ")}}`);
    }
    const [offsets, child, live] = liveEntries(column as ListColumn, rows.live);
    const parts = texts(
      from.kind === "map" ? [0, 1].map((at) => childColumn(child as StructColumn, at)) : [child],
      live,
    );
    return build(STRING, rows, (row) => {
      const items: string[] = [];
      for (let at = offsets[row]!; at < offsets[row + 1]!; at++) items.push(parts.map((text) => text(at)).join(" -> "));
      return from.kind === "map" ? `{${items.join(", ")}}` : `[${items.join(", ")}]`;
    });
  };
}

function variantCaster(
  from: DataType,
  to: DataType,
  context: Context,
  { orNull = false }: CastMode,
): Caster | undefined {
  const isReading = from.kind === "variant";
  if (isReading ? !isVariantTarget(to) : to.kind !== "variant" || !fitsVariant(from, false)) return undefined;
  const convert = (datum: Datum): Datum =>
    isReading ? castVariant(datum as Variant, to, orNull, context) : variantOfDatum(from, datum);
  return (column, { length, live }) => {
    const read = datumReader(column);
    return columnOf(
      to,
      Array.from({ length }, (_, row) => (isLive(live, row) ? convert(read(row)) : null)),
    );
  };
}

function casterFor(from: DataType, to: DataType, context: Context, mode: CastMode): Caster {
  const isContainer = from.kind === "list" || from.kind === "map" || from.kind === "struct";
  if (from === to || (!isContainer && sameType(from, to))) return (column, { live }) => maskColumn(column, live);
  if (from.kind === "null") return (_, { length }) => nullColumn(to, length);
  const [source, target] = [sparkType(from), sparkType(to)];
  if (source !== from || target !== to) {
    const caster = casterFor(source, target, context, mode);
    return (column, rows) => conformColumn(caster(conformColumn(maskColumn(column, rows.live), source), rows), to);
  }
  if (from.kind === "string" && to.kind === "binary") {
    return (column, { live }) => maskColumn({ ...plainBytes(column), type: to }, live);
  }
  const withVariant = variantCaster(from, to, context, mode);
  if (withVariant) return withVariant;
  const nested =
    isContainer && (to.kind === "string" ? nestedPrinter(from, context) : nestedCaster(from, to, context, mode));
  if (nested) return nested;
  const convert = converterFor(from, to, context);
  if (!convert) {
    const name = `a cast from ${formatType(from)} to ${formatType(to)}`;
    if ([from, to].some((type) => isInterval(type) || ["uuid", "time"].includes(type.kind))) {
      throw unsupported(name);
    }
    throw new VarveError("DATATYPE_MISMATCH", `ANSI SQL does not allow ${name}.`, {
      types: [from, to].map(formatType),
    });
  }
  return (column, rows) => {
    const fast = fastCast(column, to, rows);
    if (fast) return fast;
    const read = reader(column);
    return build(to, rows, (row) => {
      const result = convert(read(row) as never);
      if (result === undefined && !mode.orNull) throw castError(read(row), from, to, context);
      return result ?? null;
    });
  };
}

function isLossless(from: DataType, to: DataType): boolean {
  if (isIntegral(from) && isIntegral(to)) return integerBits(to) >= integerBits(from);
  if (to.kind === "float64") return from.kind === "float32" || (isIntegral(from) && from.kind !== "int64");
  if (!isExact(from) || to.kind !== "decimal") return false;
  const { precision, scale } = asDecimal(from);
  return to.scale >= scale && to.precision - to.scale >= precision - scale;
}

function keepsOrder(from: DataType, to: DataType, { zone }: Context): boolean {
  if (isNumeric(from) && isNumeric(to)) return isExact(from) || isFloating(to);
  if (!isDatetime(from) || !isDatetime(to)) return to.kind === "binary" && from.kind === "string";
  return zone.isFixed || from.kind === "date" || isInstant(from) === isInstant(to);
}

function castInstruction(from: DataType, to: DataType, lossless: boolean, { zone }: Context): Traits {
  if (from.kind === "date" && to.kind === "timestamp") return inZone("toMicros", to.utc ? zone : UTC, true);
  if (from.kind === "timestamp" && to.kind === "date") return inZone("toDays", from.utc ? zone : UTC);
  if (isIntegral(from) && to.kind === "string") return runsAs("cast");
  if (from.kind === "string" && (isIntegral(to) || to.kind === "float64")) return runsAs("cast", { mayFail: true });
  if (!isNumeric(from) || !isNumeric(to)) return {};
  return runsAs("cast", { mayFail: !lossless && !isFloating(to) });
}

export function cast(node: Node, to: DataType, context: Context, mode: CastMode = {}): Node {
  const from = node.type;
  if (from === to || (isAtomic(from) && sameType(from, to))) return node;
  const text = from.kind === "string" && isDatetime(to) && sparkType(to) === to ? constantValue(node) : undefined;
  const special = typeof text === "string" ? readSpecialTime(text, to, context) : undefined;
  if (special !== undefined) return constant(to, special);
  const isReading = sameType(sparkType(from), to) && isAtomic(from);
  const lossless = isLossless(from, to) || (isReading && from.kind !== "timestamp");
  const monotone = lossless || (!mode.orNull && (isReading || keepsOrder(from, to, context)));
  const traits = { ...castInstruction(from, to, lossless, context), lossless, monotone };
  return strict("cast", to, [node], kernelOf(casterFor(from, to, context, mode)), traits);
}

export function castValues(column: Column, to: DataType, context: Context, mode: CastMode = {}): Column {
  return runCaster(casterFor(column.type, to, context, mode), to, column, null);
}

export interface CastOptions {
  /** The zone of times that name none. The default is UTC. */
  readonly timeZone?: string | undefined;
}

/** Spark's ANSI CAST of a whole column. Struct fields convert by position. */
export function castColumn(column: Column | ArrowVector, type: DataType, options: CastOptions = {}): Column {
  checkOptions("castColumn", options, ["timeZone"]);
  return castValues(toColumn(column), type, {
    zone: timeZoneOf(options.timeZone ?? "UTC"),
    now: BigInt(Date.now()) * 1000n,
  });
}
