import { checkOptions } from "@varve/base";
import { type Batch, formatPath } from "@varve/columnar";
import { locate } from "../errors.ts";
import { isBytes } from "../scratch.ts";
import { readAlike } from "./alike.ts";
import type { FileToRead } from "./assemble.ts";
import { bloomFilter } from "./bloom-filter.ts";
import { pageBounds, rowGroupBounds } from "./bounds.ts";
import { startsWithChecksum } from "./chunks.ts";
import { inColumn, type JudgedFile } from "./context.ts";
import * as extras from "./extras.ts";
import { filterRowGroup } from "./filter.ts";
import { openContext } from "./open-context.ts";
import { checkReadOptions, checkRowGroup, demand } from "./options.ts";
import { project, resolve } from "./projection.ts";
import { readRawField, storedFieldOf } from "./raw.ts";
import { readRawRows } from "./raw-rows.ts";
import { readBatches } from "./row-group.ts";
import { numberRows } from "./row-numbers.ts";
import { type LeafNode, leavesOf } from "./schema-tree.ts";
import type { ParquetSource } from "./sources.ts";
import { streamBatches } from "./stream.ts";
import type { Abortable, BoundsOptions, ColumnSelector, OpenOptions, ParquetFile } from "./types.ts";
import { trustIn, UNPROVEN } from "./writers.ts";

/** Reads a file's footer. Columns that come from bytes in memory never borrow them, but leave them unchanged while reading. */
export async function openParquet(source: ParquetSource, options: OpenOptions = {}): Promise<ParquetFile> {
  const file = await openContext(source, options);
  return fileOf({ ...file, extras, trustOf: trustIn(file.metadata) });
}

function fileOf(file: JudgedFile & FileToRead): ParquetFile {
  const { metadata, tree, rowGroups, keyValueMetadata } = file;
  const storedFields = tree.roots.map((_, index) => storedFieldOf(file, index));

  /** The leaf at a path, if it has one value in each row. */
  const flatLeaf = (selector: ColumnSelector): LeafNode | undefined => {
    const node = resolve(tree.roots, selector).at(-1)!;
    return node.kind === "leaf" && node.leaf.ancestors.every(({ kind }) => kind === "struct") ? node : undefined;
  };
  const forBounds = ({ asStated }: BoundsOptions): JudgedFile =>
    asStated ? { ...file, trustOf: () => UNPROVEN } : file;
  const checkCall = (call: string, rowGroup: number, options: Abortable, ...more: readonly string[]): void => {
    checkOptions(call, options, [...more, "signal"]);
    checkRowGroup(rowGroup, rowGroups.length);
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
      return {
        [Symbol.asyncIterator]: () => streamBatches(file, nodes, options, options.rowNumbers ? numberRows : undefined),
      };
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
    async readAlike(sources, options) {
      checkOptions("readAlike", options, ["columns", "program", "maxBytes", "extraRowBytes", "signal"]);
      return readAlike(file, sources, options);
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
