import {
  type Batch,
  BytesBuilder,
  batchToRows,
  booleanColumn,
  bytesOf,
  byteWidth,
  type Column,
  columnFromValues,
  type DataType,
  encodeUtf8,
  entryType,
  type Field,
  fixedColumn,
  getBit,
  newBitmap,
  newValues,
  nullColumn,
  nulls,
  parseType,
  setBit,
  setDecimal,
  sliceBatch,
} from "@varve/columnar";
import type { WriterOptions } from "../../src/index.ts";

export class Random {
  #state: number;

  constructor(seed: number) {
    this.#state = Math.imul(seed + 1, 0x9e3779b1);
  }

  below(limit: number): number {
    this.#state = (this.#state + 0x6d2b79f5) | 0;
    let bits = Math.imul(this.#state ^ (this.#state >>> 16), 0x7feb352d);
    bits = Math.imul(bits ^ (bits >>> 15), 0x846ca68b);
    return Math.floor((((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32) * limit);
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)]!;
  }

  bytes(length: number): Uint8Array {
    return Uint8Array.from({ length }, () => this.below(256));
  }

  /** From `-limit` to `limit`, of any magnitude, and often at an end. */
  big(limit: bigint): bigint {
    const wide = new BigUint64Array(this.bytes(32).buffer).reduce((all, word) => (all << 64n) | word);
    const magnitude = this.below(8) === 0 ? limit : (wide % (limit + 1n)) >> BigInt(this.pick([0, 0, 9, 31, 50]));
    return this.below(2) === 0 ? magnitude : -magnitude;
  }
}

const simple = (...kinds: string[]) => kinds.map((kind) => ({ kind }) as DataType);
const decimals = (...digits: number[]) => digits.map((precision) => parseType(`decimal(${precision},1)`));

/** The types that pyarrow, DuckDB and polars all give back unchanged. */
export const COMMON_TYPES: DataType[] = [
  ...simple("boolean", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
  ...simple("float32", "float64", "string", "string", "string", "binary", "date"),
  ...decimals(2, 9, 10, 18, 19, 28, 38),
  { kind: "timestamp", unit: "micro", utc: true },
  { kind: "timestamp", unit: "micro", utc: false },
  { kind: "timestamp", unit: "nano", utc: false },
  { kind: "fixedBinary", byteLength: 3 },
];

export const ARROW_TYPES: DataType[] = [
  ...COMMON_TYPES,
  ...simple("float16", "null"),
  { kind: "decimal", precision: 39, scale: 0 },
  { kind: "decimal", precision: 76, scale: 30 },
  { kind: "timestamp", unit: "milli", utc: true },
  { kind: "timestamp", unit: "milli", utc: false },
  { kind: "time", unit: "milli" },
  { kind: "time", unit: "micro" },
  { kind: "time", unit: "nano" },
];

export const ALL_TYPES: DataType[] = [...ARROW_TYPES, ...simple("uuid", "interval", "variant")];

const KEY_TYPES = simple("int32", "int64", "string");
const LETTERS = ["a", "b", "é", "\u{feff}", "～", "😀", "\u{10ffff}", "\u{d7ff}", "\0", "a".repeat(63)];
const FLOATS = [0, -0, Number.NaN, Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];

function randomField(random: Random, name: string, depth: number, types: DataType[], maps: boolean): Field {
  const child = (childName: string) => randomField(random, childName, depth - 1, types, maps);
  const shape = depth === 0 ? "leaf" : random.pick(["leaf", "leaf", "list", "struct", maps ? "map" : "list"]);
  let type = random.pick(types);
  if (shape === "list") type = { kind: "list", element: child("element") };
  if (shape === "struct") type = { kind: "struct", fields: ["x", "y", "z"].slice(random.below(3)).map(child) };
  if (shape === "map") {
    type = { kind: "map", key: { name: "key", type: random.pick(KEY_TYPES), nullable: false }, value: child("value") };
  }
  return { name, type, nullable: type.kind === "null" || random.below(4) > 0 };
}

function randomBits(random: Random, length: number): Uint8Array {
  const bits = newBitmap(length);
  const percent = random.pick([0, 50, 50, 90, 90, 99]);
  const runLength = random.pick([1, 1, 1, 40]);
  for (let row = 0, set = false; row < length; row++) {
    if (row % runLength === 0) set = random.below(100) < percent;
    if (set) setBit(bits, row);
  }
  return bits;
}

/** For each row, which of a few or of many values it holds: scattered, in runs, or few at first and then many. */
function randomPicks(random: Random, length: number): { picks: Int32Array; distinct: number } {
  const distinct = random.pick([1, 3, 20, length + 1]);
  const pattern = random.pick([
    () => random.below(distinct),
    (row: number) => Math.floor((row * distinct) / length),
    (row: number) => random.below(row < length / 2 ? Math.min(2, distinct) : distinct),
  ]);
  return { picks: Int32Array.from({ length }, (_, row) => pattern(row)), distinct };
}

function randomBytesColumn(random: Random, type: DataType, length: number, validity: Uint8Array | null): Column {
  const { picks, distinct } = randomPicks(random, length);
  const pool = Array.from({ length: distinct }, () =>
    type.kind === "string"
      ? encodeUtf8(Array.from({ length: random.below(7) }, () => random.pick(LETTERS)).join(""))
      : random.bytes(random.pick([0, 1, 5, 140])).fill(255, 0, random.pick([0, 0, 130])),
  );
  const asDictionary = random.below(2) === 0;
  const builder = new BytesBuilder(type);
  builder.appendText("skipped");
  for (const value of asDictionary ? [...pool, ...pool] : Array.from(picks, (pick) => pool[pick]!))
    builder.append(value);
  const built = builder.finish();
  const values = { ...built, offsets: built.offsets.subarray(1), length: built.length - 1 };
  if (!asDictionary) return { ...values, ...nulls(validity, length) };
  const indices = picks.map((pick, row) =>
    validity && !getBit(validity, row) ? 0 : pick + random.below(2) * distinct,
  );
  return { layout: "dictionary", type, length, ...nulls(validity, length), indices, dictionary: values };
}

function randomPool(random: Random, type: DataType, distinct: number): Uint8Array {
  const pool = newValues(type, distinct);
  bytesOf(pool).set(random.bytes(pool.byteLength));
  const special = random.below(2) === 0;
  for (let row = 0; row < distinct; row++) {
    if (type.kind === "decimal") {
      setDecimal(pool, row, random.big(10n ** BigInt(type.precision) - 1n), byteWidth(type) / 8);
    } else if (type.kind === "time") {
      pool[row] = type.unit === "milli" ? random.below(86_400_000) : BigInt(random.below(86_400_000_000));
    } else if (type.kind === "date") pool[row] = random.below(3_652_000) - 719_000;
    else if (type.kind === "timestamp") pool[row] = random.big(type.unit === "milli" ? 2n ** 45n : 2n ** 55n);
    else if (type.kind === "int64") pool[row] = random.big(2n ** 63n - 1n) - BigInt(random.below(2));
    else if (type.kind === "float32" || type.kind === "float64") {
      pool[row] = special && random.below(3) === 0 ? random.pick(FLOATS) : (random.below(2001) - 1000) / 7;
    }
  }
  return bytesOf(pool);
}

/** Uses every freedom of the layout: values under nulls, offsets that start late, and null lists that span rows. */
function randomColumn(random: Random, { type, nullable }: Field, length: number): Column {
  const validity = nullable && random.below(4) > 0 ? randomBits(random, length) : null;
  const base = { type, length, ...nulls(validity, length) };
  switch (type.kind) {
    case "null":
      return nullColumn(type, length);
    case "boolean":
      return booleanColumn(randomBits(random, length), length, validity);
    case "string":
    case "binary":
      return randomBytesColumn(random, type, length, validity);
    case "variant":
      return {
        ...columnFromValues(
          type,
          Array.from({ length }, (_, row) => ({ row: `${row % 5}` })),
        ),
        ...base,
      };
    case "struct":
      return { layout: "struct", ...base, children: type.fields.map((child) => randomColumn(random, child, length)) };
    case "list":
    case "map": {
      let end = 0;
      const offsets = Int32Array.from({ length: length + 1 }, () => (end += random.pick([0, 0, 1, 1, 2, 4])));
      if (type.kind === "list")
        return { layout: "list", ...base, offsets, child: randomColumn(random, type.element, end) };
      const keys = Array.from({ length: end }, (_, row) => (type.key.type.kind === "string" ? `k${row % 7}` : row % 7));
      const children = [columnFromValues(type.key.type, keys), randomColumn(random, type.value, end)];
      const child: Column = { layout: "struct", type: entryType(type), length: end, ...nulls(null, end), children };
      return { layout: "list", ...base, offsets, child };
    }
    default: {
      const { picks, distinct } = randomPicks(random, length);
      const pool = randomPool(random, type, distinct);
      const width = byteWidth(type);
      const values = newValues(type, length);
      for (const [row, pick] of picks.entries()) {
        bytesOf(values).set(pool.subarray(pick * width, (pick + 1) * width), row * width);
      }
      return fixedColumn(type, values, validity);
    }
  }
}

const FIXED_BYTES_ENCODINGS = [undefined, "DELTA_BYTE_ARRAY", "BYTE_STREAM_SPLIT"] as const;

function isFixedBytes(type: DataType): boolean {
  if (type.kind === "list") return isFixedBytes(type.element.type);
  return type.kind === "decimal" ? type.precision > 18 : ["fixedBinary", "float16", "uuid"].includes(type.kind);
}

export interface RandomFile {
  readonly batches: Batch[];
  readonly rows: Record<string, unknown>[];
  readonly options: WriterOptions;
}

export function randomFile(seed: number, types = ALL_TYPES, { depth = 3, maps = true } = {}): RandomFile {
  const random = new Random(seed);
  const fields = ["a", "b", "c", "d"].map((name) => randomField(random, name, random.below(depth + 1), types, maps));
  const batches = Array.from({ length: 1 + random.below(3) }, () => {
    const rowCount = random.pick([1, 9, 70, 300]);
    const batch = {
      schema: { fields },
      rowCount,
      columns: fields.map((field) => randomColumn(random, field, rowCount)),
    };
    const cut = random.below(rowCount);
    return random.below(2) === 0 ? [batch] : [sliceBatch(batch, 0, cut), sliceBatch(batch, cut, rowCount)];
  }).flat();
  const portable = types.every((type) => COMMON_TYPES.includes(type));
  const options: WriterOptions = {
    compression: random.pick([
      "uncompressed",
      "snappy",
      "snappy",
      "snappy",
      "gzip",
      "zstd",
      "lz4_raw",
      "brotli",
    ] as const),
    pageVersion: random.pick([1, 2] as const),
    rowGroupRows: random.pick([40, 250, undefined]),
    rowGroupBytes: random.pick([8000, undefined, undefined]),
    pageRows: random.pick([7, 50, undefined]),
    pageBytes: random.pick([60, 700, undefined]),
    dictionary: random.pick([true, false, undefined]),
    dictionaryBytes: random.pick([24, 300, undefined]),
    encoding: random.pick([
      undefined,
      "PLAIN",
      "DELTA_BINARY_PACKED",
      "DELTA_LENGTH_BYTE_ARRAY",
      "DELTA_BYTE_ARRAY",
      "BYTE_STREAM_SPLIT",
    ] as const),
    checksums: random.below(2) === 0,
    pageIndex: random.below(4) > 0,
    columns: fields.map(({ name, type }) => ({
      column: name,
      bloomFilter: random.below(2) === 0,
      encoding: !portable && isFixedBytes(type) ? random.pick(FIXED_BYTES_ENCODINGS) : undefined,
    })),
  };
  return { batches, rows: batches.flatMap((batch) => batchToRows(batch)), options };
}

export function seeds(count: number, first = 0): number[] {
  return Array.from({ length: count }, (_, index) => first + index);
}
