import { openTable } from "@varve/table";
import { loadRows } from "../arrow-files.ts";
import { type Case, type Cases, GIGABYTE } from "../case.ts";
import { rows, scaled, sourceAndTable, variantCount } from "../datasets.ts";

const where = "id % 1000 = 7";
const on = "target.id = source.id";

function changes(size: number, deletionVectors: boolean): Case[] {
  const inputs = sourceAndTable(size, { deletionVectors });
  const suffix = deletionVectors ? "-vectors" : "";
  const note = deletionVectors ? "Varve writes deletion vectors; delta-rs rewrites every file." : undefined;
  const common = { note, syncs: true, inputs, copies: "table", params: { where, on }, limits: { peakBytes: GIGABYTE } };
  const deltaRs = (vectorTarget: number, ...routes: string[]): Case["peers"] => [
    { name: "delta-rs", target: deletionVectors ? vectorTarget : 2, routes },
  ];
  return [
    {
      ...common,
      name: `delete${suffix}`,
      async varve({ folder, options, time }) {
        await time(async () => (await openTable(folder, options)).delete({ where }));
      },
      peers: deltaRs(20, "change_rows.delete"),
      check: { kind: "table", sql: `FROM source WHERE NOT (${where})` },
    },
    {
      ...common,
      name: `update${suffix}`,
      async varve({ folder, options, time }) {
        await time(async () => (await openTable(folder, options)).update({ set: { qual: "qual + 1" }, where }));
      },
      peers: deltaRs(15, "change_rows.update"),
      check: { kind: "table", sql: `SELECT * REPLACE (if(${where}, qual + 1, qual) AS qual) FROM source` },
    },
    {
      ...common,
      name: `merge${suffix}`,
      inputs: { ...inputs, upserts: rows("upserts", scaled(50_000, size, 20), { existing: variantCount(size) }) },
      async varve({ inputs, folder, options, time }) {
        const source = await loadRows(inputs.upserts!);
        await time(async () =>
          (await openTable(folder, options)).merge(source, {
            on,
            whenMatched: [{ update: "*" }],
            whenNotMatched: [{ insert: "*" }],
          }),
        );
      },
      peers: deltaRs(10, "change_rows.merge_streamed", "change_rows.merge_in_memory"),
      check: {
        kind: "table",
        sql: "WITH u AS MATERIALIZED (FROM upserts) FROM source ANTI JOIN u USING (id) UNION ALL FROM u",
      },
    },
  ];
}

export const changeRowsCases: Cases = (size) => [...changes(size, false), ...changes(size, true)];
