import { createTable } from "@varve/table";
import { loadRows } from "../arrow-files.ts";
import { type Cases, EVENT_LOOP_LIMIT_MS } from "../case.ts";
import { DATA_SHAPES, rows, variantCount } from "../datasets.ts";

export const writeCases: Cases = (size) =>
  DATA_SHAPES.map(({ suffix, shape, codec }) => ({
    name: `write${suffix}`,
    syncs: true,
    inputs: { source: rows(shape, variantCount(size)) },
    params: { codec },
    async varve({ inputs, folder, options, time }) {
      const batches = await loadRows(inputs.source!);
      const properties = { "delta.parquet.compression.codec": codec };
      await time(async () => {
        const table = await createTable(folder, { schema: batches[0]!.schema, properties, ...options });
        await table.append(batches);
      });
    },
    peers: [
      { name: "delta-rs", target: 2.5, routes: ["write.delta_rs"] },
      { name: "polars", target: 1, routes: ["write.polars"] },
    ],
    check: { kind: "table", sql: "FROM source" },
    limits: { eventLoopMs: EVENT_LOOP_LIMIT_MS },
  }));
