import { openTable } from "@varve/table";
import { collect, saveRows } from "../arrow-files.ts";
import { type Cases, EVENT_LOOP_LIMIT_MS, KEEPS_DICTIONARIES } from "../case.ts";
import { DATA_SHAPES, sourceAndTable } from "../datasets.ts";

export const scanCases: Cases = (size) =>
  DATA_SHAPES.map(({ suffix, shape, codec }) => ({
    name: `scan${suffix}`,
    note: KEEPS_DICTIONARIES,
    inputs: sourceAndTable(size, { shape, codec }),
    async varve({ inputs, folder, options, time }) {
      const batches = await time(async () => collect((await openTable(inputs.table!, options)).scan()));
      await saveRows(batches, folder);
    },
    peers: [
      { name: "delta-rs", target: 2, routes: ["scan.scan", "scan.query_builder", "scan.pyarrow_dataset"] },
      { name: "polars", target: 1, routes: ["scan.polars"] },
    ],
    check: { kind: "rows", sql: "FROM source" },
    limits: { eventLoopMs: EVENT_LOOP_LIMIT_MS },
  }));
