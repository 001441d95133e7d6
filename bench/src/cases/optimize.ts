import { openTable } from "@varve/table";
import { type Cases, GIGABYTE } from "../case.ts";
import { scaled, sourceAndTable } from "../datasets.ts";

const COMPACT_TARGET = 128 << 20;
export const Z_ORDER_TARGET = 4 << 20;

export const optimizeCases: Cases = (size) => {
  const common = {
    copies: "table",
    check: { kind: "table", sql: "FROM source", rewritesAll: true },
    limits: { peakBytes: GIGABYTE },
  } as const;
  return [
    {
      ...common,
      name: "compact",
      syncs: true,
      inputs: sourceAndTable(size, { files: scaled(1000, Math.min(size, 1), 20) }),
      params: { targetSize: COMPACT_TARGET },
      async varve({ folder, options, time }) {
        await time(async () => (await openTable(folder, options)).optimize({ targetSize: COMPACT_TARGET }));
      },
      peers: [{ name: "delta-rs", target: 2, routes: ["optimize.compact"] }],
    },
    {
      ...common,
      name: "z-order",
      syncs: true,
      inputs: sourceAndTable(size),
      params: { targetSize: Z_ORDER_TARGET },
      async varve({ folder, options, time }) {
        const layout = { zOrderBy: ["chrom", "pos"], targetSize: Z_ORDER_TARGET };
        await time(async () => (await openTable(folder, options)).optimize(layout));
      },
      peers: [{ name: "delta-rs", target: 2, routes: ["optimize.z_order"] }],
    },
  ];
};
