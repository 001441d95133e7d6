import type { Codec, EncodedChunk, EncodeRequest, ParquetKernels, ValueEncoding } from "@varve/base";
import { checkOptions, takeKernels, VarveError } from "@varve/base";
import { type ColumnPath, formatPath } from "@varve/columnar";
import type { Compress } from "../codecs/compress.ts";
import { encodeChunk } from "../encode/chunk.ts";
import { ENCODING_TYPES } from "../encode/encodings.ts";
import type { KeyValue } from "../format/footer.ts";
import type { LeafPlan } from "./schema.ts";

export interface ColumnOptions {
  /** A top-level name, or the names down to a nested field. It covers every leaf beneath, and later entries win. */
  readonly column: string | ColumnPath;
  readonly dictionary?: boolean | undefined;
  readonly encoding?: ValueEncoding | undefined;
  /** True, or a false-positive rate in place of the default 0.01. Booleans have no filter. */
  readonly bloomFilter?: boolean | number | undefined;
}

export interface WriterOptions {
  /** Encodes column chunks in place of the TypeScript encoder, but for brotli, which kernels only read. */
  readonly kernels?: Partial<ParquetKernels> | undefined;
  /** Default "snappy". */
  readonly compression?: Exclude<Codec, "lz4"> | undefined;
  /** Compressors to use in place of the built-in ones. Chunks are then encoded in TypeScript. */
  readonly codecs?: { readonly [C in Codec]?: { readonly compress?: Compress | undefined } } | undefined;
  /** For gzip (0 to 9), zstd (1 to 22) and brotli (0 to 11). */
  readonly compressionLevel?: number | undefined;
  /** Default 1. */
  readonly pageVersion?: 1 | 2 | undefined;
  /** Default 1,048,576. */
  readonly rowGroupRows?: number | undefined;
  /** The size of a row group in memory, before encoding. Default 128 MiB. */
  readonly rowGroupBytes?: number | undefined;
  /** Before compression. Default 1 MiB. */
  readonly pageBytes?: number | undefined;
  /** Default 20,000. */
  readonly pageRows?: number | undefined;
  /** Whether to use a dictionary where it makes a chunk smaller. Default true, but for columns given an `encoding`. */
  readonly dictionary?: boolean | undefined;
  /** Once a chunk's dictionary holds this much, its later pages go without. Default 1 MiB. */
  readonly dictionaryBytes?: number | undefined;
  /**
   * For every column whose physical type allows it. Default "PLAIN". Fixed-length byte arrays stay plain, as DuckDB and
   * polars need, unless `columns` says otherwise.
   */
  readonly encoding?: ValueEncoding | undefined;
  /** Whether pages carry a CRC-32. Default false. */
  readonly checksums?: boolean | undefined;
  /** Default true. "auto" indexes only the row groups in which some chunk has several pages. */
  readonly pageIndex?: boolean | "auto" | undefined;
  /** False writes a variant as a bare group of `metadata` and `value`, for older readers. Default true. */
  readonly variantAnnotation?: boolean | undefined;
  /** True spares the copy of each batch. Its buffers must then stay unchanged until the file is closed. Default false. */
  readonly borrow?: boolean | undefined;
  readonly columns?: readonly ColumnOptions[] | undefined;
  readonly keyValueMetadata?: ReadonlyMap<string, string | undefined> | Readonly<Record<string, string>> | undefined;
  readonly signal?: AbortSignal | undefined;
}

export const WRITER_OPTIONS: readonly (keyof WriterOptions)[] = [
  "kernels",
  "compression",
  "codecs",
  "compressionLevel",
  "pageVersion",
  "rowGroupRows",
  "rowGroupBytes",
  "pageBytes",
  "pageRows",
  "dictionary",
  "dictionaryBytes",
  "encoding",
  "checksums",
  "pageIndex",
  "variantAnnotation",
  "borrow",
  "columns",
  "keyValueMetadata",
  "signal",
];

export type ChunkSettings = Omit<EncodeRequest, "pieces">;

export interface Settings {
  readonly encoder: Pick<ParquetKernels, "recodeChunk"> & {
    encodeChunk(request: EncodeRequest): Promise<EncodedChunk>;
  };
  readonly chunks: ReadonlyMap<LeafPlan, ChunkSettings>;
  readonly rowGroupRows: number;
  readonly rowGroupBytes: number;
  readonly pageIndex: boolean | "auto";
  readonly borrow: boolean;
  readonly keyValueMetadata: readonly KeyValue[];
}

const CODECS: readonly Codec[] = ["uncompressed", "snappy", "gzip", "zstd", "lz4_raw", "brotli"];
const LEVELS: Partial<Record<Codec, readonly [number, number]>> = { gzip: [0, 9], zstd: [1, 22], brotli: [0, 11] };
const LEGACY_CALENDAR_KEYS = ["org.apache.spark.legacyDateTime", "org.apache.spark.legacyINT96"];
const DEFAULT_BLOOM_RATE = 0.01;
const MIB = 1 << 20;

function invalid(option: string, rule: string, value: unknown): VarveError {
  return new VarveError("INVALID_OPTION", `The option ${option} ${rule}, not ${String(value)}.`, { option, value });
}

function oneOf<T>(option: string, value: T | undefined, allowed: readonly T[]): T | undefined {
  if (value === undefined || allowed.includes(value)) return value;
  throw invalid(option, `must be one of ${allowed.join(", ")}`, value);
}

export function flag(option: string, value: boolean | undefined): boolean | undefined {
  return oneOf(option, value, [true, false]);
}

function integer(option: string, value: number | undefined, least = 1, most = 1 << 30): number | undefined {
  if (value === undefined || (Number.isInteger(value) && value >= least && value <= most)) return value;
  throw invalid(option, `must be an integer from ${least} to ${most}`, value);
}

function encodingOf(value: ValueEncoding | undefined): ValueEncoding | undefined {
  return oneOf("encoding", value, Object.keys(ENCODING_TYPES) as ValueEncoding[]);
}

function levelOf(codec: Codec, level: number | undefined): number | null {
  if (level === undefined) return null;
  const range = LEVELS[codec];
  if (range === undefined)
    throw invalid("compressionLevel", `must be left out when the compression is ${codec}`, level);
  return integer("compressionLevel", level, ...range) ?? null;
}

function bloomRateOf(value: boolean | number): number | null {
  if (typeof value === "boolean") return value ? DEFAULT_BLOOM_RATE : null;
  if (typeof value === "number" && value > 0 && value < 1) return value;
  throw invalid("bloomFilter", "must be true, false or a rate between 0 and 1", value);
}

function keyValuesOf(given: WriterOptions["keyValueMetadata"] = {}): KeyValue[] {
  if (typeof given !== "object" || given === null) throw invalid("keyValueMetadata", "must be a Map or object", given);
  const entries = Symbol.iterator in given ? [...given] : Object.entries(given);
  return entries.map(([key, value]) => {
    for (const text of value === undefined ? [key] : [key, value]) {
      if (typeof text !== "string" || !text.isWellFormed()) throw invalid("keyValueMetadata", "must hold text", text);
    }
    if (LEGACY_CALENDAR_KEYS.includes(key)) throw invalid("keyValueMetadata", "must leave the calendar Gregorian", key);
    return { key, value };
  });
}

type Choices = Partial<Omit<ColumnOptions, "column">>;

function columnChoices(leaves: readonly LeafPlan[], columns: readonly ColumnOptions[] = []): Map<LeafPlan, Choices> {
  if (!Array.isArray(columns as unknown)) throw invalid("columns", "must be an array of { column, ... }", columns);
  const choices = new Map<LeafPlan, Choices>();
  for (const entry of columns) {
    checkOptions("An entry of columns", entry, ["column", "dictionary", "encoding", "bloomFilter"]);
    const path = typeof entry.column === "string" ? [entry.column] : entry.column;
    if (!Array.isArray(path as unknown) || path.length === 0) throw invalid("column", "must be a name or a path", path);
    const covered = leaves.filter((plan) => path.every((name, depth) => plan.path[depth] === name));
    const column = formatPath(path);
    if (covered.length === 0) {
      throw new VarveError("UNKNOWN_COLUMN", `The option columns names ${column}, which the schema lacks.`, { column });
    }
    const encoding = encodingOf(entry.encoding);
    for (const plan of covered) {
      if (encoding !== undefined && !ENCODING_TYPES[encoding].includes(plan.leaf.physicalType)) {
        throw invalid("encoding", `must suit ${formatPath(plan.path)}, stored as ${plan.leaf.physicalType}`, encoding);
      }
      const earlier = choices.get(plan);
      choices.set(plan, {
        dictionary: flag("dictionary", entry.dictionary) ?? earlier?.dictionary,
        encoding: encoding ?? earlier?.encoding,
        bloomFilter: entry.bloomFilter ?? earlier?.bloomFilter,
      });
    }
  }
  return choices;
}

function encoderOf({ kernels: given, codecs = {} }: WriterOptions, codec: Codec): Settings["encoder"] {
  const kernels = takeKernels(given);
  checkOptions("codecs", codecs, [...CODECS, "lz4"]);
  const plugIn = codecs[codec]?.compress;
  if (plugIn !== undefined && typeof plugIn !== "function") throw invalid("codecs", "must hold functions", plugIn);
  if (kernels.encodeChunk === undefined || plugIn !== undefined || codec === "brotli")
    return { encodeChunk: (request) => encodeChunk(request, plugIn) };
  return {
    ...kernels,
    encodeChunk: async (request) => (await kernels.encodeChunk!(request)) ?? encodeChunk(request, plugIn),
  };
}

/** Checks the options and applies their defaults. */
export function settle(options: WriterOptions, leaves: readonly LeafPlan[]): Settings {
  const codec = oneOf<Codec>("compression", options.compression, CODECS) ?? "snappy";
  const shared = {
    codec,
    compressionLevel: levelOf(codec, options.compressionLevel),
    pageVersion: oneOf<1 | 2>("pageVersion", options.pageVersion, [1, 2]) ?? 1,
    pageBytes: integer("pageBytes", options.pageBytes) ?? MIB,
    pageRows: integer("pageRows", options.pageRows) ?? 20_000,
    checksums: flag("checksums", options.checksums) ?? false,
  };
  const dictionary = flag("dictionary", options.dictionary);
  const dictionaryBytes = integer("dictionaryBytes", options.dictionaryBytes) ?? MIB;
  const general = encodingOf(options.encoding);
  const choices = columnChoices(leaves, options.columns);
  const chunkSettings = (plan: LeafPlan): ChunkSettings => {
    const { leaf } = plan;
    const own = choices.get(plan) ?? {};
    const portable = general === "PLAIN" || leaf.physicalType !== "FIXED_LEN_BYTE_ARRAY";
    const suits = general !== undefined && portable && ENCODING_TYPES[general].includes(leaf.physicalType);
    const encoding = own.encoding ?? (suits ? general : undefined);
    const bloomFilterRate = bloomRateOf(own.bloomFilter ?? false);
    const isBoolean = leaf.physicalType === "BOOLEAN";
    const usesDictionary = !isBoolean && (own.dictionary ?? dictionary ?? encoding === undefined);
    return {
      leaf,
      encoding: encoding ?? "PLAIN",
      dictionaryBytes: usesDictionary ? dictionaryBytes : 0,
      bloomFilterRate: isBoolean ? null : bloomFilterRate,
      ...shared,
    };
  };
  return {
    encoder: encoderOf(options, codec),
    chunks: new Map(leaves.map((plan) => [plan, chunkSettings(plan)])),
    rowGroupRows: integer("rowGroupRows", options.rowGroupRows, 1, Number.MAX_SAFE_INTEGER) ?? MIB,
    rowGroupBytes: integer("rowGroupBytes", options.rowGroupBytes, 1, Number.MAX_SAFE_INTEGER) ?? 128 * MIB,
    pageIndex: oneOf<boolean | "auto">("pageIndex", options.pageIndex, [true, false, "auto"]) ?? true,
    borrow: flag("borrow", options.borrow) ?? false,
    keyValueMetadata: keyValuesOf(options.keyValueMetadata),
  };
}
