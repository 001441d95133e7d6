import { batchFromRows } from "@varve/columnar";
import { openSession } from "@varve/sql";
import { openTable } from "@varve/table";
import { collect, saveRows } from "../arrow-files.ts";
import { type Case, type Cases, EVERYDAY_LIMITS, KEEPS_DICTIONARIES, type Run } from "../case.ts";
import { type Dataset, rows, scaled, tpch, tpchTable } from "../datasets.ts";

const SCAN_ROUTES = ["scan.scan", "scan.query_builder", "scan.pyarrow_dataset"];

/** Reads the input `table`, by the parameters `columns` and `where` if there are any. */
export async function scan({ inputs, params, folder, options, time }: Run): Promise<void> {
  const request = {
    ...("columns" in params && { columns: String(params.columns).split(", ") }),
    ...("where" in params && { where: String(params.where) }),
  };
  const { batches, schema } = await time(async () => {
    const found = (await openTable(inputs.table!, options)).scan(request);
    return { batches: await collect(found), schema: await found.schema };
  });
  // A filter may match nothing, and the judge still checks the types.
  await saveRows(Object.assign(batches, { schema }), folder);
}

function scans(size: number): Case[] {
  const [source, byMonth] = [tpch(size), tpch(size, { month: true })];
  const deleted = "l_partkey % 50 = 7";
  const withVectors: Dataset = {
    ...tpchTable(size, source, true),
    // delta-rs writes no vectors.
    finish: async (folder) => (await openTable(folder)).delete({ where: deleted }),
  };
  const common = { note: KEEPS_DICTIONARIES, varve: scan, check: { kind: "rows", sql: "FROM source" } } as const;
  return [
    {
      ...common,
      name: "tpch-scan",
      everyday: "Full scan",
      inputs: { source, table: tpchTable(size, source) },
      peers: [
        { name: "delta-rs", target: 1.5, firstCallTarget: 1.5, routes: SCAN_ROUTES },
        { name: "polars", routes: ["scan.polars"] },
      ],
    },
    {
      ...common,
      name: "tpch-scan-partitioned",
      everyday: "Scan of 84 partitions",
      inputs: { source: byMonth, table: partitioned(byMonth) },
      peers: [{ name: "delta-rs", target: 1.5, routes: SCAN_ROUTES }],
    },
    {
      ...common,
      name: "tpch-scan-vectors",
      everyday: "Scan with 2% deleted by vectors",
      inputs: { source, table: withVectors },
      peers: [{ name: "delta-rs", target: 2.5, routes: ["scan.scan", "scan.query_builder"] }],
      check: { kind: "rows", sql: `FROM source WHERE NOT (${deleted})` },
    },
  ];
}

function partitioned(source: Dataset): Dataset {
  return { make: "tpch.partitioned", options: { rows: source, by: "month" } };
}

function changeFeed(size: number): Case {
  const [source, where] = [tpch(size), "l_shipmode = 'AIR'"];
  const after = "* REPLACE ((l_quantity + 1)::DECIMAL(15, 2) AS l_quantity)";
  return {
    name: "tpch-changes",
    everyday: "Change feed of an UPDATE",
    note: KEEPS_DICTIONARIES,
    inputs: { source, table: { make: "tpch.updated", options: { rows: source, files: scaled(8, size, 8), where } } },
    async varve({ inputs, folder, options, time }) {
      const batches = await time(async () => {
        const table = await openTable(inputs.table!, options);
        return collect(table.changes({ from: (await table.snapshot()).version }));
      });
      // The commit's version and time are not in the source.
      const judged = batches.map(({ schema, rowCount, columns }) => ({
        schema: { fields: schema.fields.slice(0, -2) },
        rowCount,
        columns: columns.slice(0, -2),
      }));
      await saveRows(judged, folder);
    },
    peers: [{ name: "delta-rs", target: 2.5, routes: ["everyday.changes"] }],
    check: {
      kind: "rows",
      sql: `WITH old AS MATERIALIZED (FROM source WHERE ${where})
        SELECT *, 'update_preimage' AS _change_type FROM old UNION ALL SELECT ${after}, 'update_postimage' FROM old`,
    },
  };
}

function filters(size: number): Case[] {
  const source = tpch(size);
  const keys = Array.from({ length: 1000 }, (_, index) => 1 + ((index * 7919) % scaled(80_000, size, 200)));
  const columns = "l_orderkey, l_extendedprice";
  const shipped = "l_shipdate >= DATE '1994-01-01' AND l_shipdate < DATE '1995-01-01'";
  return [
    ["range", "ranges of dates and decimals", `${shipped} AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24`],
    ["like", "LIKE", "l_comment LIKE '%special%requests%'"],
    ["in", "IN 1,000 values", `l_partkey IN (${keys.join(", ")})`],
    ["computed", "arithmetic and lower()", "l_extendedprice * (1 - l_discount) > 80000 AND lower(l_shipmode) = 'rail'"],
  ].map(([filter, label, where]) => ({
    name: `tpch-filter-${filter}`,
    everyday: `Filter: ${label}`,
    inputs: { source, table: tpchTable(size, source) },
    params: { columns, where: where!, filter: filter!, keys: JSON.stringify(keys) },
    varve: scan,
    peers: [
      {
        name: "delta-rs",
        target: 2,
        routes: ["everyday.filter_scan", "everyday.filter_query", "everyday.filter_pyarrow"],
      },
    ],
    check: { kind: "rows", sql: `SELECT ${columns} FROM source WHERE ${where}` },
  }));
}

const total = (value: string): string => `CAST(sum(${value}) AS DECIMAL(38, 6))`;
const REVENUE = "l_extendedprice * (1 - l_discount)";

const groups = (lines: string): string =>
  `SELECT l_returnflag, l_linestatus, ${total("l_quantity")} AS quantity, ${total("l_extendedprice")} AS price,
    ${total(REVENUE)} AS revenue, count(*) AS n
  FROM ${lines} WHERE l_shipdate <= DATE '1998-09-02' GROUP BY l_returnflag, l_linestatus`;

const join = (lines: string, orders: string): string =>
  `SELECT o_orderpriority, ${total(REVENUE)} AS revenue, count(*) AS n
  FROM ${lines} JOIN ${orders} ON l_orderkey = o_orderkey WHERE o_orderdate < DATE '1995-03-15' GROUP BY o_orderpriority`;

function queries(size: number): Case[] {
  const [source, orders] = [tpch(size, { month: true }), tpch(size, {}, "orders")];
  return (
    [
      ["groups", "groups and sums", groups],
      ["join", "a join", join],
    ] as const
  ).map(([name, label, query]) => ({
    name: `tpch-sql-${name}`,
    everyday: `SQL: ${label}`,
    inputs: { source, orders, table: partitioned(source), orders_table: tpchTable(size, orders) },
    params: { query: query("t", "o") },
    async varve({ inputs, params, folder, options, time }) {
      const session = openSession(options);
      // Loading the engine is left out, as importing deltalake is on the other side.
      await (await session.execute("SELECT 1")).toArray();
      const batches = await time(async () => {
        session.register("t", inputs.table!);
        session.register("o", inputs.orders_table!);
        return collect(await session.execute(String(params.query)));
      });
      await session.close();
      await saveRows(batches, folder);
    },
    peers: [{ name: "delta-rs", target: 1.5, routes: ["everyday.query"] }],
    check: { kind: "rows", sql: query("source", "orders") },
  }));
}

/** The rows that go in and come out as objects: flat, which are everyday work, and nested. */
export function objectSources(size: number): [suffix: string, source: Dataset][] {
  const count = scaled(300_000, size, 2000);
  return [
    ["tpch", tpch(size, { count })],
    ["nested", rows("nested", count)],
  ];
}

function objectsOut(size: number): Case[] {
  return objectSources(size).map(([shape, source]) => ({
    name: `${shape}-objects-out`,
    ...(shape === "tpch" && { everyday: "300,000 rows out, as objects" }),
    note: "Varve gives decimals and times as text; pyarrow makes Python's objects for them.",
    inputs: { source, table: tpchTable(1, source) },
    async varve({ inputs, folder, options, time }) {
      const found = await time(async () => (await openTable(inputs.table!, options)).scan().toArray());
      const { schema } = await (await openTable(inputs.table!)).snapshot();
      await saveRows([batchFromRows(found, schema)], folder);
    },
    peers: [{ name: "delta-rs", target: shape === "tpch" ? 4 : 1, routes: ["everyday.objects_out"] }],
    check: { kind: "rows", sql: "FROM source" },
  }));
}

export const everydayReadCases: Cases = (size) =>
  [...scans(size), changeFeed(size), ...filters(size), ...queries(size), ...objectsOut(size)].map((work) => ({
    ...work,
    limits: EVERYDAY_LIMITS,
  }));
