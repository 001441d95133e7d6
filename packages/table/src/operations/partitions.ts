import { checkOptions, VarveError } from "@varve/base";
import {
  batchToRows,
  bitsToIndices,
  type Column,
  type Convert,
  checkConvert,
  concatColumns,
  formatPath,
  groupRows,
  type Row,
  rowComparator,
  takeColumn,
} from "@varve/columnar";
import type { ExpressionInput } from "@varve/expressions";
import { liveFiles } from "../log/live-files.ts";
import type { TableState } from "../log/state.ts";
import { pruneFiles, sieveOf } from "../scan/plan.ts";
import { bindFilter } from "../scan/skipping.ts";
import { type Abortable, optionalWhere } from "../support/options.ts";

export interface PartitionsOptions extends Abortable {
  /** It may name only partition columns. */
  readonly where?: ExpressionInput;
  readonly convert?: Convert | undefined;
}

export interface Partition {
  /** The partition columns, as a row would give them. */
  readonly values: Row;
  readonly numFiles: number;
  readonly sizeInBytes: number;
  /** Null if the log does not count the rows of every file. */
  readonly numRows: number | null;
}

type Totals = readonly [files: number, bytes: number, rows: number];

/** Some keys, and the totals of each. */
interface Grouped {
  readonly keys: readonly Column[];
  readonly totals: readonly Totals[];
}

function regroup({ keys, totals }: Grouped): Grouped {
  const groups = groupRows(keys);
  const firsts = Int32Array.from(groups, ([first]) => first!);
  const sum = (rows: Int32Array, part: number): number => rows.reduce((total, row) => total + totals[row]![part]!, 0);
  return {
    keys: keys.map((key) => takeColumn(key, firsts)),
    totals: groups.map((rows) => [sum(rows, 0), sum(rows, 1), sum(rows, 2)]),
  };
}

/** A table without partition columns has no partitions. */
export async function listPartitions(state: TableState, options: PartitionsOptions): Promise<Partition[]> {
  checkOptions("partitions", options, ["where", "convert", "signal"]);
  const { config, context } = state;
  const fields = config.partitionFields;
  const convert = checkConvert(options.convert);
  const where = optionalWhere(options);
  const filter = where && bindFilter(state, where);
  const other = filter?.predicate.columns.find(([name]) => !fields.some((field) => field.name === name));
  if (other) {
    const message = `The option where names ${formatPath(other)}, which is not a partition column.`;
    throw new VarveError("INVALID_OPTION", message, { option: "where" });
  }
  if (fields.length === 0) return [];
  const parts: Grouped[] = [];
  for await (const files of liveFiles(state, { sieve: sieveOf(state, filter), signal: options.signal })) {
    const rows = bitsToIndices(pruneFiles(state, files, filter?.predicate).mayMatch, files.length);
    const [sizes, records, deleted] = [files.sizes(), files.recordCounts(), files.deletedCounts()];
    const keys = fields.map(({ name }) =>
      takeColumn(files.partitionColumn(config, name, { timeZone: context.timeZone }), rows),
    );
    parts.push(regroup({ keys, totals: Array.from(rows, (row) => [1, sizes[row]!, records[row]! - deleted[row]!]) }));
  }
  if (parts.length === 0) return [];
  const { keys, totals } = regroup({
    keys: fields.map((_, index) => concatColumns(parts.map((part) => part.keys[index]!))),
    totals: parts.flatMap((part) => part.totals),
  });
  const values = batchToRows({ schema: { fields }, rowCount: totals.length, columns: keys }, convert);
  return [...totals.keys()].sort(rowComparator(keys, keys)).map((index) => {
    const [numFiles, sizeInBytes, rows] = totals[index]!;
    return { values: values[index]!, numFiles, sizeInBytes, numRows: Number.isNaN(rows) ? null : rows };
  });
}
