import { batchFromRows, parseSchema } from "@varve/columnar";
import { openTable } from "@varve/table";
import { saveRows } from "../arrow-files.ts";
import { type Case, type Cases, GIGABYTE } from "../case.ts";
import { type Dataset, rows, scaled } from "../datasets.ts";
import { appendAll, ROWS_PER_APPEND } from "./appends.ts";

const APPENDS = 30;

export const bigLogCases: Cases = (size): Case[] => {
  const files = rows("file_names", scaled(1_000_000, size, 200));
  const table: Dataset = { make: "big_log", options: { files } };
  return [
    {
      name: "big-log-list",
      inputs: { files, table },
      async varve({ inputs, folder, options, time }) {
        const found = await time(async () => {
          const snapshot = await (await openTable(inputs.table!, options)).snapshot();
          return snapshot.files({ where: "part = 7" }).toArray();
        });
        const paths = found.map(({ path }) => ({ path }));
        await saveRows([batchFromRows(paths, parseSchema("path string"))], folder);
      },
      peers: [{ name: "delta-rs", target: 3, routes: ["big_log.list_with_stats", "big_log.list_without_stats"] }],
      check: { kind: "rows", sql: "SELECT path FROM files WHERE part = 7" },
      limits: { peakBytes: GIGABYTE },
    },
    {
      name: "big-log-checkpoint",
      inputs: { files, table },
      copies: "table",
      async varve({ folder, options, time }) {
        await time(async () => (await openTable(folder, options)).checkpoint());
      },
      peers: [{ name: "delta-rs", target: 2, routes: ["big_log.checkpoint", "big_log.checkpoint_without_files"] }],
      check: { kind: "log", checkpoints: 1, appends: 0 },
      limits: { peakBytes: GIGABYTE },
    },
    {
      name: "big-log-appends",
      inputs: { files, table, source: rows("events", APPENDS * ROWS_PER_APPEND) },
      copies: "table",
      varve: (run) => appendAll(run),
      peers: [{ name: "delta-rs", target: 3, routes: ["appends.append_all"] }],
      check: { kind: "log", checkpoints: APPENDS / 10, appends: APPENDS },
    },
  ];
};
