import { openTable } from "@varve/table";
import { collect, saveRows } from "../arrow-files.ts";
import type { Cases } from "../case.ts";
import { sourceAndTable, variantCount } from "../datasets.ts";

export const lookupCases: Cases = (size) => {
  const id = Math.floor(variantCount(size) * 0.6180339);
  const where = `id = ${id}`;
  return [
    {
      name: "lookup",
      inputs: sourceAndTable(size, { files: 50 }),
      params: { id },
      async varve({ inputs, folder, options, time }) {
        const batches = await time(async () => collect((await openTable(inputs.table!, options)).scan({ where })));
        await saveRows(batches, folder);
      },
      peers: [{ name: "delta-rs", target: 3, routes: ["lookup.scan", "lookup.pyarrow_dataset"] }],
      check: { kind: "rows", sql: `FROM source WHERE ${where}` },
    },
  ];
};
