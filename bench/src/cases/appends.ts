import { sliceBatch } from "@varve/columnar";
import { createTable, openTable } from "@varve/table";
import { loadRows } from "../arrow-files.ts";
import type { Cases, Run } from "../case.ts";
import { rows, scaled } from "../datasets.ts";

export const ROWS_PER_APPEND = 10;

/** Appends the input `source` ten rows at a time, to the copy of the input `table` or else to a new table. */
export async function appendAll({ inputs, folder, options, time, figures }: Run): Promise<void> {
  const pieces = (await loadRows(inputs.source!)).flatMap((batch) =>
    Array.from({ length: batch.rowCount / ROWS_PER_APPEND }, (_, piece) =>
      sliceBatch(batch, piece * ROWS_PER_APPEND, (piece + 1) * ROWS_PER_APPEND),
    ),
  );
  const marks: number[] = [];
  await time(async () => {
    const table = await ("table" in inputs
      ? openTable(folder, options)
      : createTable(folder, { schema: pieces[0]!.schema, ...options }));
    marks.push(performance.now());
    for (const piece of pieces) {
      await table.append([piece]);
      marks.push(performance.now());
    }
  });
  const fifth = Math.floor(pieces.length / 5);
  figures.slowdown = (marks.at(-1)! - marks.at(-1 - fifth)!) / (marks[fifth]! - marks[0]!);
}

export const appendCases: Cases = (size) => [
  {
    name: "appends",
    syncs: true,
    inputs: { source: rows("variants", scaled(500, size, 15) * ROWS_PER_APPEND) },
    varve: appendAll,
    peers: [{ name: "delta-rs", target: 10, routes: ["appends.append_all"] }],
    check: { kind: "table", sql: "FROM source" },
    limits: { slowdown: 1.5 },
  },
];
