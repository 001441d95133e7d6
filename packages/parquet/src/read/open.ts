import { checkOptions, takeKernels } from "@varve/base";
import { type Batch, batchToRows, type Convert, checkConvert, formatPath, type Row } from "@varve/columnar";
import { decodeChunk } from "../decode/chunk.ts";
import { checkSignal, locate } from "../errors.ts";
import { isBytes } from "../scratch.ts";
import { bloomFilter } from "./bloom-filter.ts";
import { pageBounds, rowGroupBounds } from "./bounds.ts";
import { startsWithChecksum } from "./chunks.ts";
import { type FileContext, inColumn } from "./context.ts";
import { filterRowGroup } from "./filter.ts";
import { describeRowGroups, readFooter } from "./footer.ts";
import { legacyCalendarOf } from "./legacy-calendar.ts";
import {
  checkOpenOptions,
  checkReadOptions,
  checkRowGroup,
  demand,
  limitsOf,
  OPEN_OPTIONS,
  sourceOf,
} from "./options.ts";
import { project, resolve } from "./projection.ts";
import { RangeReader } from "./ranges.ts";
import { readRawField, storedFieldOf } from "./raw.ts";
import { readRawRows } from "./raw-rows.ts";
import { readBatches } from "./row-group.ts";
import { buildSchemaTree, type LeafNode, leavesOf } from "./schema-tree.ts";
import { streamBatches } from "./stream.ts";
import type {
  Abortable,
  BoundsOptions,
  ByteSource,
  ColumnSelector,
  OpenOptions,
  ParquetFile,
  ReadOptions,
} from "./types.ts";
import { trustIn, UNPROVEN } from "./writers.ts";

const DEFAULT_COALESCE_BYTES = 256 << 10;

/** Reads a file's footer. Columns that come from a Uint8Array never borrow it, but leave it unchanged while reading. */
export async function openParquet(
  source: ByteSource | Uint8Array | Blob,
  options: OpenOptions = {},
): Promise<ParquetFile> {
  checkOpenOptions(options);
  const { name = "the Parquet file", codecs, verifyChecksums = true } = options;
  const kernels = takeKernels(options.kernels);
  const limits = limitsOf(options.limits);
  const bytes = sourceOf(source);
  const path = "path" in bytes && codecs === undefined && kernels.decodeCachedChunk ? bytes.path : undefined;
  const ranges = new RangeReader(bytes, options.coalesceBytes ?? DEFAULT_COALESCE_BYTES);
  try {
    const metadata = await readFooter(ranges, limits.footerBytes, options.signal);
    const keyValueMetadata = new Map(metadata.keyValueMetadata?.map(({ key, value }) => [key, value]));
    const tree = buildSchemaTree(metadata.schema, limits.nestingDepth, options.int96 ?? "micro");
    const context: FileContext = {
      name,
      ranges,
      metadata,
      limits,
      verifyChecksums,
      tree,
      calendar: legacyCalendarOf(keyValueMetadata, metadata.createdBy),
      trustOf: trustIn(metadata),
      pageLocations: new Map(),
      decodeChunk(request) {
        const plugIn = codecs?.[request.codec]?.decompress;
        return kernels.decodeChunk === undefined || plugIn !== undefined || request.leaf.isExact
          ? decodeChunk(request, plugIn)
          : kernels.decodeChunk(request);
      },
      // Kernels know nothing of plug-ins.
      kernels: codecs === undefined ? kernels : {},
      path: tree.leaves.some(({ leaf }) => leaf.isExact) ? undefined : path,
    };
    return fileOf(context, keyValueMetadata);
  } catch (error) {
    throw locate(error, { file: name });
  }
}

function fileOf(file: FileContext, keyValueMetadata: ParquetFile["keyValueMetadata"]): ParquetFile {
  const { metadata, tree } = file;
  const rowGroups = describeRowGroups(metadata, tree.leaves);
  const storedFields = tree.roots.map((_, index) => storedFieldOf(file, index));

  /** The leaf at a path, if it has one value in each row. */
  const flatLeaf = (selector: ColumnSelector): LeafNode | undefined => {
    const node = resolve(tree.roots, selector).at(-1)!;
    return node.kind === "leaf" && node.leaf.ancestors.every(({ kind }) => kind === "struct") ? node : undefined;
  };
  const forBounds = ({ asStated }: BoundsOptions): FileContext =>
    asStated ? { ...file, trustOf: () => UNPROVEN } : file;
  const checkCall = (call: string, rowGroup: number, options: Abortable, ...more: readonly string[]): void => {
    checkOptions(call, options, [...more, "signal"]);
    checkRowGroup(rowGroup, rowGroups.length);
    checkSignal(options.signal);
    options.signal?.throwIfAborted();
  };
  const checkSelection = (rowGroup: number, selection: Uint8Array | undefined): void => {
    const { rowCount } = rowGroups[rowGroup]!;
    const covers = selection === undefined || (isBytes(selection) && selection.length * 8 >= rowCount);
    demand(covers, "selection", `a bitmap of at least ${rowCount} bits`);
  };

  return {
    schema: { fields: tree.roots.map((node) => node.field) },
    rowCount: rowGroups.reduce((sum, group) => sum + group.rowCount, 0),
    rowGroups,
    keyValueMetadata,
    createdBy: metadata.createdBy,
    metadata,
    storedFields,
    read(options = {}) {
      checkReadOptions(options, rowGroups.length);
      const nodes = project(tree.roots, options.columns);
      return { [Symbol.asyncIterator]: () => streamBatches(file, rowGroups, nodes, options) };
    },
    async readRowGroup(index, options = {}) {
      checkCall("readRowGroup", index, options, "columns", "selection");
      const { columns, selection, signal } = options;
      checkSelection(index, selection);
      const batches: Batch[] = [];
      for await (const batch of readBatches(file, index, project(tree.roots, columns), selection ?? null, signal)) {
        batches.push(batch);
      }
      return batches;
    },
    async filterRowGroup(index, options) {
      checkCall("filterRowGroup", index, options, "program", "inputs", "selection");
      checkSelection(index, options.selection);
      return filterRowGroup(file, index, options);
    },
    rowGroupBounds(path, options = {}) {
      checkOptions("rowGroupBounds", options, ["asStated"]);
      const node = flatLeaf(path);
      try {
        return node && rowGroupBounds(forBounds(options), node);
      } catch (error) {
        throw locate(error, { file: file.name, column: formatPath(node!.path) });
      }
    },
    async pageBounds(rowGroup, path, options = {}) {
      checkCall("pageBounds", rowGroup, options, "asStated");
      const node = flatLeaf(path);
      return (
        node && inColumn(file, rowGroup, node, () => pageBounds(forBounds(options), rowGroup, node, options.signal))
      );
    },
    hasSoundStatistics(path) {
      const leaves = leavesOf(resolve(tree.roots, path).at(-1)!);
      return leaves.every((node) => rowGroups.every((_, rowGroup) => file.trustOf(node, rowGroup).isSound));
    },
    async hasPageChecksums(options = {}) {
      checkOptions("hasPageChecksums", options, ["signal"]);
      checkSignal(options.signal);
      try {
        return await startsWithChecksum(file, options.signal);
      } catch (error) {
        throw locate(error, { file: file.name });
      }
    },
    async bloomFilter(rowGroup, path, options = {}) {
      checkCall("bloomFilter", rowGroup, options);
      const node = flatLeaf(path);
      return node && inColumn(file, rowGroup, node, () => bloomFilter(file, rowGroup, node, options.signal));
    },
    async readRawField(rowGroup, name, options = {}) {
      checkCall("readRawField", rowGroup, options);
      return readRawField(file, rowGroup, tree.roots.indexOf(resolve(tree.roots, [name])[0]!), options.signal);
    },
    async readRawRows(rowGroup, options = {}) {
      checkCall("readRawRows", rowGroup, options);
      return readRawRows(file, storedFields, rowGroup, options.signal);
    },
  };
}

export interface ReadParquetOptions extends OpenOptions, Omit<ReadOptions, "rowNumbers"> {
  /** Default "exact". */
  readonly convert?: Convert | undefined;
}

/** Reads a file into rows, all in memory. */
export async function readParquet(
  source: ByteSource | Uint8Array | Blob,
  options: ReadParquetOptions = {},
): Promise<Row[]> {
  checkOptions("readParquet", options, [...OPEN_OPTIONS, "columns", "rowGroups", "rows", "convert"]);
  const { columns, rowGroups, rows, convert = "exact", ...open } = options;
  checkConvert(convert);
  const file = await openParquet(source, open);
  const result: Row[] = [];
  for await (const batch of file.read({ columns, rowGroups, rows, signal: open.signal })) {
    for (const row of batchToRows(batch, convert)) result.push(row);
  }
  return result;
}
