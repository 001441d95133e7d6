import { join } from "node:path";
import { openTable } from "@varve/table";
import { type Case, KEEPS_DICTIONARIES } from "../case.ts";
import type { Dataset } from "../datasets.ts";
import { scan } from "./everyday-reads.ts";
import { write } from "./everyday-writes.ts";

/** A user's table. `folder` holds its copy as `table`, and what delta-rs reads from that as `source` and `matching`. */
export interface OwnTable {
  readonly folder: string;
  readonly where: string | undefined;
  readonly partitionBy: readonly string[];
}

export function ownTableCases({ folder, where, partitionBy }: OwnTable): Case[] {
  const given = (name: string): Dataset => ({ make: "given", options: { path: join(folder, name) } });
  const [table, source, matching] = [given("table"), given("source"), given("matching")];
  const deltaRs = (...routes: string[]): Case["peers"] => [{ name: "delta-rs", routes }];
  const always: Case[] = [
    {
      name: "scan",
      note: KEEPS_DICTIONARIES,
      inputs: { table, source },
      varve: scan,
      peers: deltaRs("scan.scan", "scan.query_builder"),
      check: { kind: "rows", sql: "FROM source" },
    },
    {
      name: "write",
      syncs: true,
      inputs: { source },
      params: { partitionBy: JSON.stringify(partitionBy) },
      varve: write,
      peers: deltaRs("everyday.write"),
      check: { kind: "table", sql: "FROM source" },
    },
  ];
  if (where === undefined) return always;
  return [
    ...always,
    {
      name: "filter",
      inputs: { table, matching },
      params: { where },
      varve: scan,
      peers: deltaRs("everyday.filter_scan", "everyday.filter_query"),
      check: { kind: "rows", sql: "FROM matching" },
    },
    {
      name: "delete",
      note: "Varve writes deletion vectors if the table allows them; delta-rs rewrites files.",
      syncs: true,
      inputs: { table, source, matching },
      copies: "table",
      params: { where },
      async varve({ folder, options, time }) {
        await time(async () => (await openTable(folder, options)).delete({ where }));
      },
      peers: deltaRs("change_rows.delete"),
      check: { kind: "table", sql: "FROM source EXCEPT ALL FROM matching" },
    },
  ];
}
