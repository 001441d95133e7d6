import { type ColumnPath, comparator, concatColumns, isValid, sortIndices } from "@varve/columnar";
import { FileBatch, type TableConfig } from "@varve/delta-protocol";
import { estimatedRows } from "../../layout/choose-files.ts";
import type { LiveFile } from "../../layout/live-file.ts";

/**
 * The share of a partition's rows that a search for one value of a column reads, by the log's bounds. It is the mean
 * over one value from the middle of each file. A file without bounds is always read.
 */
export function pointReadShare(config: TableConfig, files: readonly LiveFile[], path: ColumnPath): number {
  const { min, max, nullCounts, rowCounts } = FileBatch.fromAdds(files.map(({ add }) => add)).bounds(config, path);
  const ends = concatColumns([min, max]);
  const compare = comparator(ends, ends);
  const order = sortIndices([ends]);
  const ranks = new Int32Array(order.length);
  for (let at = 1; at < order.length; at++) {
    ranks[order[at]!] = ranks[order[at - 1]!]! + Number(compare(order[at - 1]!, order[at]!) !== 0);
  }

  const rowsAtRank = new Float64Array(order.length + 1);
  const probes: { rank: number; rows: number }[] = [];
  for (const [index, file] of files.entries()) {
    if (nullCounts[index] === rowCounts[index]) continue;
    const rows = estimatedRows([file]);
    const first = isValid(min, index) ? ranks[index]! : 0;
    const last = isValid(max, index) ? ranks[files.length + index]! : ranks[order.at(-1)!]!;
    rowsAtRank[first]! += rows;
    rowsAtRank[last + 1]! -= rows;
    probes.push({ rank: (first + last) >>> 1, rows });
  }
  for (let rank = 1; rank < rowsAtRank.length; rank++) rowsAtRank[rank]! += rowsAtRank[rank - 1]!;
  const probedRows = probes.reduce((sum, { rows }) => sum + rows, 0);
  const rowsRead = probes.reduce((sum, { rank, rows }) => sum + rowsAtRank[rank]! * rows, 0);
  return probedRows === 0 ? 0 : rowsRead / probedRows / estimatedRows(files);
}
