import { openTable, type TableOptions } from "@varve/table";
import { collect, saveRows } from "../arrow-files.ts";
import type { Case, Cases, Run } from "../case.ts";
import { type Shape, sourceAndTable } from "../datasets.ts";
import { Z_ORDER_TARGET } from "./optimize.ts";

const CHROM = "chrom = 'chr7'";
const POS = "pos BETWEEN 55000000 AND 55999999";
/** How many times faster a locus query should be once the table is in Z-order. */
const LOCUS_GAIN = 10;

async function query({ folder, params, time }: Run, native: TableOptions["native"]): Promise<void> {
  const where = String(params.where);
  await saveRows(await time(async () => collect((await openTable(folder, { native })).scan({ where }))), folder);
}

/** The harness turns the addon off for peers, which here would flatter the gain. */
function shuffled(run: Run): Promise<void> {
  return query(run, "auto");
}

function queryCase(size: number, name: string, shape: Shape, where: string, target?: number): Case {
  return {
    name,
    inputs: sourceAndTable(size, { shape }),
    copies: "table",
    params: { where, targetSize: Z_ORDER_TARGET },
    async varve(run) {
      const table = await openTable(run.folder, run.options);
      await table.optimize({ zOrderBy: ["chrom", "pos"], targetSize: Z_ORDER_TARGET });
      await query(run, run.options.native);
    },
    peers: [
      { name: "Varve before Z-order", ...(target && { target }), routes: [shuffled] },
      { name: "delta-rs after its Z-order", routes: ["optimize.query_after_z_order"] },
    ],
    check: { kind: "rows", sql: `FROM source WHERE ${where}` },
  };
}

/** What Z-order buys: a query's time after it, beside the same query before. The Z-order is off the clock. */
export const locusCases: Cases = (size) => [
  queryCase(size, "locus", "variants", `${CHROM} AND ${POS}`, LOCUS_GAIN),
  queryCase(size, "locus-chrom", "variants", CHROM),
  queryCase(size, "locus-pos", "variants", POS),
  queryCase(size, "locus-skewed", "skewed", `${CHROM} AND ${POS}`, LOCUS_GAIN),
];
