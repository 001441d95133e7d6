import { isFloat } from "@varve/columnar";
import type { ColumnMetaData, FileMetaData } from "../format/footer.ts";
import type { LeafNode } from "./schema-tree.ts";

/** How far one column chunk's statistics can be believed, in the footer and in the page index alike. */
export interface Trust {
  /** False where its writer is known to get them wrong. */
  readonly bounds: boolean;
  readonly nullCounts: boolean;
  /** Whether its writer is known to get both right. Those of a writer that is not known either way are not sound. */
  readonly isSound: boolean;
}

type Applies = (node: LeafNode, chunk: ColumnMetaData) => boolean;

interface Fault {
  readonly wrong: "bounds" | "nullCounts" | "both";
  readonly in: Applies;
  /** The first release without it, as major.minor. */
  readonly fixedIn?: readonly [number, number];
}

interface Writer {
  /** Matches `created_by`. */
  readonly name: RegExp;
  /** Whether it is right but for its faults. */
  readonly isSound: boolean;
  readonly faults: readonly Fault[];
}

const everything: Applies = () => true;
const floats: Applies = ({ field }) => isFloat(field.type);
const decimals: Applies = ({ field }) => field.type.kind === "decimal";
const byteArrays: Applies = ({ leaf }) => leaf.physicalType === "BYTE_ARRAY";
const byteDecimals: Applies = ({ field, leaf }) =>
  field.type.kind === "decimal" && leaf.physicalType.endsWith("BYTE_ARRAY");
const varyingDecimals: Applies = (node, chunk) => decimals(node, chunk) && byteArrays(node, chunk);
const unsigned: Applies = ({ order }) => order === "unsigned";
const nested: Applies = ({ leaf }) => leaf.ancestors.length > 0;
const dictionaries: Applies = (_, { encodings }) => encodings.some((name) => name.endsWith("_DICTIONARY"));
/** Varve's encoder lists RLE first. No writer with a fault below does, other than for booleans. */
const copiedChunks: Applies = (_, { encodings }) => encodings[0] !== "RLE";

/** Every writer whose statistics are known to be right or wrong. The first that matches counts. */
const WRITERS: readonly Writer[] = [
  // Before it named a build, Varve copied other writers' chunks with whatever statistics they had.
  { name: /^varve version 0\.1\.0$/, isSound: true, faults: [{ wrong: "both", in: copiedChunks }] },
  { name: /^varve /, isSound: true, faults: [] },
  // Its old releases err only where the file declares no column order, which the reader checks for every writer.
  { name: /^parquet-mr version /, isSound: true, faults: [] },
  {
    // Arrow C++, and so pyarrow and pandas, before Arrow 4.
    name: /^parquet-cpp version /,
    isSound: false,
    faults: [
      // apache/arrow#42906: compared as signed bytes.
      { wrong: "bounds", in: byteDecimals },
      { wrong: "both", in: byteArrays },
    ],
  },
  {
    name: /^parquet-cpp-arrow version /,
    isSound: true,
    // Of a dictionary array, it counted no nulls (ARROW-12513), then saw only the first piece (apache/arrow#15042).
    faults: [{ wrong: "both", in: byteArrays, fixedIn: [11, 0] }],
  },
  {
    name: /^parquet-rs version /,
    isSound: true,
    faults: [
      // apache/arrow-rs#641 and #1532: strings were ordered by length, and unsigned integers as signed.
      { wrong: "bounds", in: unsigned, fixedIn: [14, 0] },
      { wrong: "bounds", in: byteDecimals, fixedIn: [14, 0] },
      // apache/arrow-rs#10860 and #11073.
      { wrong: "bounds", in: varyingDecimals },
    ],
  },
  // These write with arrow-rs under their own names.
  { name: /^(delta-rs|datafusion) version /, isSound: true, faults: [{ wrong: "bounds", in: varyingDecimals }] },
  // Polars before it had a writer of its own. pola-rs/polars#7842: even an integer's maximum can be too low.
  { name: /^Arrow2 /, isSound: false, faults: [{ wrong: "both", in: everything }] },
  {
    // It states its version from 2.0 on.
    name: /^Polars\b/,
    isSound: false,
    faults: [
      // pola-rs/polars#29347: the bounds of pages were merged as unsigned bytes.
      { wrong: "bounds", in: byteDecimals, fixedIn: [2, 0] },
      // pola-rs/polars#29321: each page of a dictionary counted the nulls of the whole chunk.
      { wrong: "nullCounts", in: everything, fixedIn: [2, 0] },
      // pola-rs/polars#20621.
      { wrong: "nullCounts", in: nested },
      // Beside a NaN, the maximum can be too low.
      { wrong: "bounds", in: floats },
    ],
  },
  {
    // It states its version from 1.1 on.
    name: /^DuckDB$/,
    isSound: false,
    // Releases 0.3 and 0.7 miscount nulls. duckdb/duckdb#4907 has a string maximum that is too low.
    faults: [
      { wrong: "nullCounts", in: everything },
      { wrong: "bounds", in: byteArrays },
    ],
  },
  { name: /^DuckDB version /, isSound: true, faults: [] },
  // The bounds of a pandas category follow the order of its categories.
  { name: /^fastparquet/, isSound: false, faults: [{ wrong: "bounds", in: dictionaries }] },
  // ClickHouse/ClickHouse#83754: compared as unsigned.
  { name: /^ClickHouse/, isSound: false, faults: [{ wrong: "bounds", in: decimals, fixedIn: [25, 8] }] },
  // hyparam/hyparquet-writer#38.
  { name: /^hyparquet/, isSound: false, faults: [{ wrong: "bounds", in: decimals }] },
];

export type TrustOf = (node: LeafNode, rowGroup: number) => Trust;

const SOUND: Trust = { bounds: true, nullCounts: true, isSound: true };
export const UNPROVEN: Trust = { bounds: true, nullCounts: true, isSound: false };

/** Judges a file's statistics by its writer. A release that states no version is taken for an early one. */
export function trustIn({ createdBy = "", rowGroups }: FileMetaData): TrustOf {
  const writer = WRITERS.find(({ name }) => name.test(createdBy));
  const [, major = 0, minor = 0] = / version v?(\d+)\.(\d+)/.exec(createdBy)?.map(Number) ?? [];
  const faults = writer?.faults.filter(({ fixedIn }) => !fixedIn || (major - fixedIn[0] || minor - fixedIn[1]) < 0);
  return (node, rowGroup) => {
    const chunk = rowGroups[rowGroup]!.columns[node.index]!.metaData!;
    const found = faults?.filter((fault) => fault.in(node, chunk)) ?? [];
    if (found.length === 0) return writer?.isSound ? SOUND : UNPROVEN;
    return {
      bounds: found.every(({ wrong }) => wrong === "nullCounts"),
      nullCounts: found.every(({ wrong }) => wrong === "bounds"),
      isSound: false,
    };
  };
}
