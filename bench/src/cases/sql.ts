import { openSession } from "@varve/sql";
import { collect, saveRows } from "../arrow-files.ts";
import type { Cases } from "../case.ts";
import { sourceAndTable } from "../datasets.ts";

/** Its answers are whole numbers and extremes, which do not depend on the order of the rows. */
function groupBy(table: string): string {
  return `SELECT chrom, count(*) AS variants, CAST(sum(depth) AS BIGINT) AS total_depth, max(qual) AS best
    FROM ${table} WHERE qual > 50 AND passed GROUP BY chrom`;
}

export const sqlCases: Cases = (size) => [
  {
    name: "sql-group-by",
    inputs: sourceAndTable(size),
    params: { query: groupBy("t") },
    async varve({ inputs, params, folder, options, time }) {
      const session = openSession(options);
      // Loading the engine is left out, as importing deltalake is on the other side.
      await (await session.execute("SELECT 1")).toArray();
      const batches = await time(async () => {
        session.register("t", inputs.table!);
        return collect(await session.execute(String(params.query)));
      });
      await session.close();
      await saveRows(batches, folder);
    },
    peers: [{ name: "delta-rs", target: 1, routes: ["sql.query_builder"] }],
    check: { kind: "rows", sql: groupBy("source") },
  },
];
