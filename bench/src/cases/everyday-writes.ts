import { execFile } from "node:child_process";
import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { batchToRows } from "@varve/columnar";
import { repositoryRoot } from "@varve/conformance/cache";
import { createTable, openTable } from "@varve/table";
import { loadRows } from "../arrow-files.ts";
import { type Case, type Cases, EVERYDAY_LIMITS, type Run } from "../case.ts";
import { type Dataset, scaled, tpch, tpchTable } from "../datasets.ts";
import { objectSources } from "./everyday-reads.ts";

const SAME_ROWS = { kind: "table", sql: "FROM source" } as const;

/** Writes the input `source` to a new table. The parameter `partitionBy` is a JSON list. */
export async function write({ inputs, params, folder, options, time }: Run): Promise<void> {
  const data = await loadRows(inputs.source!);
  const partitionBy: string[] = JSON.parse(String(params.partitionBy));
  await time(() => createTable(folder, { data, partitionBy, ...options }));
}

function writes(size: number): Case[] {
  const shuffled = (partitions: number): Dataset =>
    tpch(size, { count: scaled(2_000_000, size, 2000), partitions: scaled(partitions, Math.min(1, size), 10) });
  const all: [name: string, label: string, source: Dataset, partitionBy: string[], target: number][] = [
    ["", "Write from Arrow", tpch(size), [], 2.5],
    ["-partitioned", "Write into 84 partitions", tpch(size, { month: true }), ["month"], 2],
    ["-1000", "Write into 1,000 partitions", shuffled(1000), ["part"], 1],
    ["-10000", "Write into 10,000 partitions", shuffled(10_000), ["part"], 1],
  ];
  return all.map(([name, everyday, source, partitionBy, target]) => ({
    name: `tpch-write${name}`,
    everyday,
    inputs: { source },
    params: { partitionBy: JSON.stringify(partitionBy) },
    varve: write,
    peers: [{ name: "delta-rs", target, routes: ["everyday.write"] }],
    check: SAME_ROWS,
    filePerPartition: partitionBy.length > 0,
  }));
}

function objectsIn(size: number): Case[] {
  return objectSources(size).map(([shape, source]) => ({
    name: `${shape}-objects-in`,
    ...(shape === "tpch" && { everyday: "300,000 rows in, as objects" }),
    note: "Varve parses decimals and times from text; pyarrow takes Python's objects for them.",
    inputs: { source },
    async varve({ inputs, folder, options, time }) {
      const batches = await loadRows(inputs.source!);
      const data = batches.flatMap((batch) => batchToRows(batch));
      await time(() => createTable(folder, { schema: batches[0]!.schema, data, ...options }));
    },
    peers: [{ name: "delta-rs", target: shape === "tpch" ? 3 : 1, routes: ["everyday.objects_in"] }],
    check: SAME_ROWS,
  }));
}

function merge(size: number): Case {
  const [source, on] = [tpch(size, { key: true }), "target.key = source.key"];
  return {
    name: "tpch-merge",
    everyday: "MERGE 1% on a text key",
    note: "The matched rows change in one column, and Varve copies the other columns' chunks. In `merge`, all change.",
    inputs: { source, table: tpchTable(size, source), upserts: tpch(size, { key: true, upserts: 0.01 }) },
    copies: "table",
    params: { on },
    async varve({ inputs, folder, options, time }) {
      const upserts = await loadRows(inputs.upserts!);
      await time(async () =>
        (await openTable(folder, options)).merge(upserts, {
          on,
          whenMatched: [{ update: "*" }],
          whenNotMatched: [{ insert: "*" }],
        }),
      );
    },
    peers: [{ name: "delta-rs", target: 3, routes: ["change_rows.merge_streamed", "change_rows.merge_in_memory"] }],
    check: {
      kind: "table",
      sql: "WITH u AS MATERIALIZED (FROM upserts) FROM source ANTI JOIN u USING (key) UNION ALL FROM u",
    },
  };
}

function update(size: number): Case {
  const [source, where] = [tpch(size), "l_quantity <= 15"];
  const set = { l_comment: "upper(l_comment)", l_tax: "l_tax + l_discount" };
  const replaced = `if(${where}, ${set.l_comment}, l_comment) AS l_comment, if(${where}, ${set.l_tax}, l_tax)::DECIMAL(15, 2) AS l_tax`;
  return {
    name: "tpch-update",
    everyday: "UPDATE 30%",
    inputs: { source, table: tpchTable(size, source) },
    copies: "table",
    params: { where, set: JSON.stringify(set) },
    async varve({ folder, options, time }) {
      await time(async () => (await openTable(folder, options)).update({ set, where }));
    },
    peers: [{ name: "delta-rs", target: 2, routes: ["everyday.update"] }],
    check: { kind: "table", sql: `SELECT * REPLACE (${replaced}) FROM source` },
  };
}

async function runCommand({ inputs, folder, options, time, figures }: Run): Promise<void> {
  // Node cannot ask for a child's peak memory, so the child tells it.
  const [script, peak] = [`${folder}.cjs`, `${folder}.peak`];
  const save = `require("node:fs").writeFileSync(${JSON.stringify(peak)}, String(process.resourceUsage().maxRSS * 1024))`;
  await writeFile(script, `process.on("exit", () => ${save});`);
  const args = [
    "--require",
    script,
    join(repositoryRoot, "dist/cli/bin.js"),
    "write",
    folder,
    join(inputs.csv!, "rows.csv"),
  ];
  const env = { ...process.env, VARVE_NATIVE: { off: "0", wasm: "wasm", require: "" }[options.native] };
  await time(() => promisify(execFile)(process.execPath, args, { env }));
  figures.peakBytes = Number(await readFile(peak, "utf8"));
  await Promise.all([rm(script), rm(peak)]);
}

function importCsv(size: number): Case {
  const source = tpch(size, { count: scaled(1_000_000, size, 2000) });
  const doubles = ["l_quantity", "l_extendedprice", "l_discount", "l_tax"].map((name) => `${name}::DOUBLE AS ${name}`);
  return {
    name: "tpch-csv",
    everyday: "varve write of a CSV file",
    note: "Both sides are whole processes. The command syncs. The peer reads with pyarrow.",
    inputs: { source, csv: { make: "tpch.csv", options: { rows: source } } },
    varve: runCommand,
    peers: [{ name: "delta-rs", target: 1, routes: ["everyday.import_csv"] }],
    check: {
      kind: "table",
      sql: `SELECT * REPLACE (l_linenumber::BIGINT AS l_linenumber, ${doubles.join(", ")}) FROM source`,
    },
  };
}

export const everydayWriteCases: Cases = (size) => [
  ...[...writes(size), ...objectsIn(size), merge(size), update(size)].map((work) => ({
    ...work,
    syncs: true,
    limits: EVERYDAY_LIMITS,
  })),
  importCsv(size),
];
