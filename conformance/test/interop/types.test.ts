import { createTable, openTable } from "@varve/table";
import { beforeAll, describe, expect, test } from "vitest";
import { deltaRs } from "../../src/delta-rs.ts";
import { spark, sparkTable } from "../../src/spark.ts";
import { FLAT, filtersOf, literal, OTHER, rowsOf, schemaOf } from "./extremes.ts";
import { BACK_ENDS, byId, scratchTables } from "./support.ts";

const newPath = scratchTables();
const ordered = (columns) => rowsOf(columns, (column) => column.values);
const flatRows = rowsOf(FLAT);

/** Only entries show a property named `__proto__` to a comparison. */
const entries = (rows) => byId(rows).map((row) => new Map(Object.entries(row)));

/** For each row, a filter on all its values at once: one false bound in any column loses the row. */
function rowFilters(rows) {
  const term = (column, value) =>
    value === null
      ? [`${column.name} IS NULL`]
      : ["=", ">=", "<="].map((operator) => `${column.name} ${operator} ${literal(column, value, "spark")}`);
  return rows.map((row) => ({
    where: FLAT.flatMap((column) => term(column, row[column.name])).join(" AND "),
    id: row.id,
  }));
}

async function expectSparkFindsEachRow(path, rows) {
  const filters = rowFilters(rows);
  const selects = filters.map(({ where, id }) => `SELECT ${id} AS wanted, id FROM ${sparkTable(path)} WHERE ${where}`);
  // By default Spark hands a filter to Parquet as a java.sql date, which moves 5 to 14 October 1582 out of those days.
  const proleptic = "SET spark.sql.datetime.java8API.enabled = true";
  const found = await spark.sql([proleptic, `${selects.join(" UNION ALL ")} ORDER BY wanted`]);
  expect(found).toEqual(filters.map(({ id }) => ({ wanted: id, id })));
}

async function expectDeltaRsFilters(path, columns, rows) {
  const filters = columns.flatMap((column) => filtersOf(column, rows, "datafusion"));
  const source = `
table = deltalake.DeltaTable(input["path"])
result = [{"where": where, "ids": sorted(query(table, f"SELECT id FROM t WHERE {where}")["id"].to_pylist())} for where in input["filters"]]`;
  expect(await deltaRs.python(source, { path, filters: filters.map(({ where }) => where) })).toEqual(filters);
}

/** delta-rs's other reader, which hands the log's bounds to pyarrow as guarantees. */
async function expectDatasetFindsEachValue(path) {
  const source = `
import pyarrow.compute as pc
dataset = deltalake.DeltaTable(input).to_pyarrow_dataset()
whole = dataset.to_table()
result = []
for name in whole.column_names:
    for value in whole[name].unique():
        keep = pc.field(name) == value if value.is_valid else pc.field(name).is_null()
        if dataset.count_rows(keep) != whole.filter(keep).num_rows:
            result.append([name, str(value)])`;
  expect(await deltaRs.python(source, path)).toEqual([]);
}

async function writeFiles(name, rows, size, options) {
  const path = newPath(name);
  const table = await createTable(path, { schema: schemaOf(FLAT), fsync: false, ...options });
  for (let start = 0; start < rows.length; start += size) await table.append(rows.slice(start, start + size));
  return path;
}

describe.each(BACK_ENDS)("written with native %s", (native) => {
  describe.each(["none", "name"])("every type, with column mapping %s", (mode) => {
    const columns = [...FLAT, ...OTHER];
    const rows = rowsOf(columns);
    const path = newPath("types");
    beforeAll(async () => {
      const properties = { "delta.columnMapping.mode": mode };
      await createTable(path, { schema: schemaOf(columns), data: rows, properties, native });
    });

    test("delta-rs reads it exactly", async () => {
      expect(entries(await deltaRs.rows(path))).toEqual(entries(rows));
    });

    test("Spark reads it exactly", async () => {
      expect(entries(await spark.sql(`SELECT * FROM ${sparkTable(path)}`))).toEqual(entries(rows));
    });
  });

  test.each([1, 3])("S4 S5 S6: delta-rs's filters lose no row to the statistics of %i-row files", async (size) => {
    const rows = ordered(FLAT);
    const path = await writeFiles("stats", rows, size, { native });
    await expectDeltaRsFilters(path, FLAT, rows);
    await expectDatasetFindsEachValue(await writeFiles("dataset", flatRows, size, { native }));
  });

  test("S3 S4 S5 S6: Spark's filters lose no row to the statistics", async () => {
    await expectSparkFindsEachRow(await writeFiles("stats", flatRows, native === "off" ? 1 : 3, { native }), flatRows);
  });

  test.each(FLAT)("P1 P5 P6: delta-rs reads and filters $type partitions", async (column) => {
    const [path, rows] = [newPath(column.name), ordered([column])];
    await createTable(path, { schema: schemaOf([column]), data: rows, partitionBy: [column.name], native });
    expect(byId(await deltaRs.rows(path))).toEqual(rows);
    await expectDeltaRsFilters(path, [column], rows);
  });

  test("P1 P5 P6: Spark reads and filters partitions of every type", async () => {
    const rows = ordered(FLAT);
    const path = await writeFiles("partitions", rows, rows.length, {
      partitionBy: FLAT.map(({ name }) => name),
      native,
    });
    expect(byId(await spark.sql(`SELECT * FROM ${sparkTable(path)}`))).toEqual(rows);
    await expectSparkFindsEachRow(path, rows);
  });
});

test("L6: no row is lost to a checkpoint that holds statistics only as a struct", async () => {
  const properties = { "delta.checkpoint.writeStatsAsJson": "false", "delta.checkpoint.writeStatsAsStruct": "true" };
  const rows = ordered(FLAT);
  const path = await writeFiles("parsed", rows, 1, { properties });
  await (await openTable(path)).checkpoint();
  await expectDeltaRsFilters(path, FLAT, rows);
  await expectSparkFindsEachRow(path, rows);
});

describe("written by Spark", () => {
  const rows = ordered(FLAT);
  const paths = { data: newPath("data"), checkpoint: newPath("checkpoint"), partitions: newPath("partitions") };

  beforeAll(async () => {
    const cell = (column, value) => (value === null ? `CAST(NULL AS ${column.type})` : literal(column, value, "spark"));
    const tuples = rows.map((row) => `(${[row.id, ...FLAT.map((column) => cell(column, row[column.name]))]})`);
    const names = FLAT.map(({ name }) => name);
    const select = `SELECT /*+ COALESCE(1) */ * FROM VALUES ${tuples} AS v(id, ${names})`;
    const parsedOnly = "'delta.checkpointInterval' = '1', 'delta.checkpoint.writeStatsAsJson' = 'false'";
    await spark.sql([
      "SET spark.sql.parquet.datetimeRebaseModeInWrite = CORRECTED",
      "SET spark.sql.parquet.int96RebaseModeInWrite = CORRECTED",
      `CREATE TABLE ${sparkTable(paths.partitions)} USING delta PARTITIONED BY (${names}) AS ${select}`,
      "SET spark.sql.files.maxRecordsPerFile = 1",
      `CREATE TABLE ${sparkTable(paths.checkpoint)} (${schemaOf(FLAT)}) USING delta TBLPROPERTIES (${parsedOnly})`,
      `INSERT INTO ${sparkTable(paths.checkpoint)} ${select}`,
      "SET spark.sql.files.maxRecordsPerFile = 2",
      `CREATE TABLE ${sparkTable(paths.data)} USING delta AS ${select}`,
    ]);
  });

  describe.each(BACK_ENDS)("read with native %s", (native) => {
    test.each(Object.keys(paths))("S3 S4 S5 S6 P6: filters lose no row to what its %s say", async (kind) => {
      const snapshot = await (await openTable(paths[kind], { native })).snapshot();
      expect(byId(await snapshot.scan().toArray())).toEqual(rows);
      for (const { where, ids } of FLAT.flatMap((column) => filtersOf(column, rows, "spark"))) {
        const found = byId(await snapshot.scan({ where, columns: ["id"] }).toArray()).map((row) => row.id);
        expect({ where, ids: found, count: await snapshot.count({ where }) }).toEqual({
          where,
          ids,
          count: ids.length,
        });
      }
      expect(await snapshot.files({ where: "i32 = -2147483648" }).toArray()).toHaveLength(1);
    });
  });
});
