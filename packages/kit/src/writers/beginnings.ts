import type { Row } from "@varve/columnar";
import { IDS, type Step, VECTORS, type WriterCase } from "../cases.ts";
import { addedWith, type Definition, type TableMaker } from "../model/table-maker.ts";

export const MONTH_AGO = Date.now() - 30 * 86_400_000;
export const PAIRS = "id int, v int";
export const pairs = (...values: readonly (number | null)[]): Row[] => values.map((v, id) => ({ id, v }));

export const creating =
  (schema: string, rows: readonly Row[], more: Partial<Step & { ask: "create" }> = {}): WriterCase["make"] =>
  async () => [{ ask: "create", schema, rows, ...more }];
export const ofValues = (type: string, values: readonly unknown[], partitionBy: string[] = []): WriterCase["make"] =>
  creating(
    `id int, v ${type}`,
    values.map((v, id) => ({ id, v })),
    { partitionBy },
  );

/** Steps on a table of one file, which the kit has written. */
export function on(definition: Definition, rows: readonly Row[], ...steps: readonly Step[]): WriterCase["make"] {
  return async (table) => {
    await table.define(definition).append(rows);
    return steps;
  };
}

/** A file whose second row a vector has deleted. */
export async function withVector(
  table: TableMaker,
  properties: Record<string, string> = VECTORS.properties,
): Promise<void> {
  const stats = { minValues: { id: 0, v: 1 }, maxValues: { id: 4, v: 4 }, nullCount: { id: 0, v: 1 } };
  const removed = await table
    .define({ ...VECTORS, schema: PAIRS, properties })
    .append(pairs(1, 2, 3, 4, null), { stats, parquet: { rowGroupRows: 2 } });
  table.commit({ removed }, ...table.without([[removed, [1]]]));
}

export const RAISE: Step = {
  ask: "update",
  where: "id = 2",
  set: { v: "v + 10" },
  change: ({ v }) => ({ v: Number(v) + 10 }),
};
export const UPSERT: Step = {
  ask: "merge",
  rows: [
    { id: 0, v: 50 },
    { id: 9, v: 90 },
  ],
};
export const FEED: Definition = {
  schema: PAIRS,
  properties: { "delta.enableChangeDataFeed": "true" },
  protocol: { minReaderVersion: 1, minWriterVersion: 4 },
};
export const CHECKED: Definition = {
  schema: PAIRS,
  properties: { "delta.constraints.positive": "v > 0" },
  protocol: { minReaderVersion: 1, minWriterVersion: 3 },
};
export const LATER: Definition = { ...IDS, writerFeatures: ["laterFeature"] };
export const refused = (step: Step): Step => ({ ...step, isRefused: true });

export const TRACKED: Definition = { schema: PAIRS, writerFeatures: ["rowTracking", "domainMetadata"] };

/** A file of three rows, whose row ids are below a high-water mark of 99. */
export async function withRowIds(table: TableMaker): Promise<void> {
  const file = await table.define(TRACKED).file(pairs(1, 2, 3));
  const domainMetadata = { domain: "delta.rowTracking", configuration: '{"rowIdHighWaterMark":99}', removed: false };
  table.commit(addedWith(file, { baseRowId: 10, defaultRowCommitVersion: 0 }), { action: { domainMetadata } });
}
