import { range } from "./support.ts";

// A step says one thing twice: `sql` to Spark, in which the table is $t, and `run` to Varve. With no `run`, it is
// Spark's alone. `refused` holds Spark's and Varve's names for the error. `renumbers` marks rows that get new row ids,
// and `skipsChecksum` a commit for which Varve writes no .crc file. `loggedAs` is Varve's name for it, if not Spark's.

const quote = (text) => `'${text}'`;
const propertyList = (properties) => Object.entries(properties).map((pair) => pair.map(quote).join(" = "));
const sqlValue = (value) => (value === null ? "NULL" : typeof value === "string" ? quote(value) : String(value));
const tuples = (rows) => rows.map((row) => `(${Object.values(row).map(sqlValue)})`).join(", ");
const source = (rows) => `(SELECT /*+ COALESCE(1) */ * FROM VALUES ${tuples(rows)} AS v(${Object.keys(rows[0])}))`;

const insert = (rows, more = {}) => ({
  sql: `INSERT INTO $t (${Object.keys(rows[0])}) ${source(rows)}`,
  run: (table) => table.append(rows),
  ...more,
});
const remove = (where, more = {}) => ({
  sql: `DELETE FROM $t WHERE ${where}`,
  run: (table) => table.delete({ where }),
  ...more,
});
const update = (set, where, more = {}) => ({
  sql: `UPDATE $t SET ${Object.entries(set).map((pair) => pair.join(" = "))} WHERE ${where}`,
  run: (table) => table.update({ set, where }),
  ...more,
});
const setProperties = (properties) => ({
  sql: `ALTER TABLE $t SET TBLPROPERTIES (${propertyList(properties)})`,
  run: (table) => table.setProperties(properties),
});
const alter = (clause, run, more = {}) => ({ sql: `ALTER TABLE $t ${clause}`, run, ...more });
const optimize = { sql: "OPTIMIZE $t", run: (table) => table.optimize() };
const restore = (version) => ({
  sql: `RESTORE TABLE $t TO VERSION AS OF ${version}`,
  run: (table) => table.restore({ version }),
  renumbers: true,
});

function create(columns, clause, properties, options = {}) {
  return {
    sql: `CREATE TABLE $t (${columns}) USING delta ${clause} TBLPROPERTIES (${propertyList(properties)})`,
    options: { schema: options.schema ?? columns, properties, ...options },
  };
}

const CITIES = ["São Paulo/50% #1?", "New York", null];
const sale = (id, n = id * 10) => ({ id, city: CITIES[id % 3], n });
const sales = (from, to) => range(to - from, (index) => sale(from + index));

/** One of every kind of clause. */
function merge(rows) {
  const values = { id: "source.id", city: "source.city", n: "source.n" };
  return {
    sql: `MERGE INTO $t AS target USING ${source(rows)} AS source ON target.id = source.id
      WHEN MATCHED AND source.n IS NULL THEN DELETE WHEN MATCHED THEN UPDATE SET n = source.n
      WHEN NOT MATCHED THEN INSERT (${Object.keys(values)}) VALUES (${Object.values(values)})
      WHEN NOT MATCHED BY SOURCE AND target.id = 11 THEN UPDATE SET n = 1`,
    run: (table) =>
      table.merge(rows, {
        on: "target.id = source.id",
        whenMatched: [{ where: "source.n IS NULL", delete: true }, { update: { n: "source.n" } }],
        whenNotMatched: [{ insert: values }],
        whenNotMatchedBySource: [{ where: "target.id = 11", update: { n: "1" } }],
      }),
  };
}

function replaceWhere(where, rows) {
  return {
    sql: `INSERT INTO $t BY NAME REPLACE WHERE ${where} ${source(rows)}`,
    run: (table) => table.overwrite(rows, { where }),
    renumbers: true,
  };
}

const CHECK_FAILS = ["DELTA_VIOLATE_CONSTRAINT_WITH_VALUES", "CONSTRAINT_VIOLATION"];

export const SCENARIOS = [
  {
    name: "rewritten files, partitions, constraints and generated columns",
    features: ["checkConstraints", "generatedColumns", "changeDataFeed"],
    create: create(
      "id int NOT NULL, city string, n int, twice int GENERATED ALWAYS AS (n * 2)",
      "PARTITIONED BY (city)",
      { "delta.enableChangeDataFeed": "true", "delta.checkpointInterval": "3" },
      {
        schema: "id int NOT NULL, city string, n int, twice int",
        partitionBy: ["city"],
        columns: { twice: { generatedAs: "n * 2" } },
      },
    ),
    steps: [
      insert(sales(0, 12)),
      update({ id: "NULL" }, "id = 1", { refused: ["DELTA_NOT_NULL_CONSTRAINT_VIOLATED", "NOT_NULL_VIOLATION"] }),
      alter("ADD CONSTRAINT small CHECK (id < 100)", (table) => table.addConstraint("small", "id < 100")),
      insert([sale(100)], { refused: CHECK_FAILS }),
      insert([{ ...sale(20), twice: 1 }], { refused: CHECK_FAILS }),
      update({ n: "n + 1", city: "'Oslo'" }, "id IN (0, 1)"),
      remove("id = 3 OR n > 95 AND n < 105"),
      merge([sale(4, null), sale(5, 7), sale(12), sale(13)]),
      remove("city = 'Oslo'"),
      { sql: "OPTIMIZE $t ZORDER BY (id, n)", run: (table) => table.optimize({ zOrderBy: ["id", "n"] }) },
      replaceWhere("id >= 9", sales(14, 16)),
      restore(3),
      {
        sql: [
          "SET spark.sql.sources.partitionOverwriteMode = dynamic",
          `INSERT OVERWRITE $t (id, city, n) ${source([sale(16)])}`,
        ],
        run: (table) => table.overwrite([sale(16)], { partitions: "dynamic" }),
      },
    ],
  },
  {
    name: "deletion vectors, row ids, clustering and mapping by name",
    features: [
      "deletionVectors",
      "rowTracking",
      "clustering",
      "domainMetadata",
      "columnMapping",
      "inCommitTimestamp",
      "v2Checkpoint",
      "vacuumProtocolCheck",
      "changeDataFeed",
    ],
    create: create(
      "id int, city string, n int",
      "CLUSTER BY (id, n)",
      {
        "delta.enableChangeDataFeed": "true",
        "delta.enableDeletionVectors": "true",
        "delta.enableRowTracking": "true",
        "delta.enableInCommitTimestamps": "true",
        "delta.columnMapping.mode": "name",
        "delta.checkpointPolicy": "v2",
        "delta.checkpointInterval": "3",
        "delta.feature.vacuumProtocolCheck": "supported",
      },
      { clusterBy: ["id", "n"] },
    ),
    steps: [
      insert(sales(0, 12)),
      remove("id = 3"),
      remove("id IN (2, 10)"),
      update({ n: "n + 1" }, "id IN (0, 1)"),
      merge([sale(4, null), sale(5, 7), sale(0, 8), sale(12), sale(13)]),
      restore(2),
      insert(sales(20, 23)),
      optimize,
      alter("CLUSTER BY (city)", (table) => table.clusterBy(["city"])),
      update({ n: "0" }, "id IN (6, 20)"),
      { sql: "OPTIMIZE $t FULL", run: (table) => table.optimize({ full: true }) },
      replaceWhere("id >= 9", sales(14, 16)),
      { sql: "REORG TABLE $t APPLY (PURGE)", run: (table) => table.optimize({ purge: true }), loggedAs: "OPTIMIZE" },
    ],
  },
  {
    name: "schema changes, identities, defaults, variants and mapping by id",
    features: [
      "columnMapping",
      "identityColumns",
      "allowColumnDefaults",
      "typeWidening",
      "timestampNtz",
      "variantType",
    ],
    identity: { column: "serial", start: 100n, step: -3n },
    create: create(
      `id int, serial bigint GENERATED ALWAYS AS IDENTITY (START WITH 100 INCREMENT BY -3), city string DEFAULT 'Oslo',
        n int, day date, price decimal(6,2), s struct<a: smallint, b: array<float>>, code varchar(3)`,
      "PARTITIONED BY (city)",
      {
        "delta.columnMapping.mode": "id",
        "delta.enableTypeWidening": "true",
        "delta.feature.allowColumnDefaults": "supported",
        "delta.feature.timestampNtz": "supported",
      },
      {
        schema: `id int, serial bigint, city string, n int, day date, price decimal(6,2),
          s struct<a: smallint, b: array<float>>, code varchar(3)`,
        partitionBy: ["city"],
        columns: { serial: { identity: { start: 100, step: -3 } }, city: { default: "'Oslo'" } },
      },
    ),
    steps: [
      insert(sales(0, 4)),
      insert([{ id: 4, n: 40 }]),
      insert([{ id: 5, serial: 1 }], {
        refused: ["DELTA_IDENTITY_COLUMNS_EXPLICIT_INSERT_NOT_SUPPORTED", "INVALID_VALUE"],
      }),
      insert([{ id: 5, code: "four" }], { refused: ["DELTA_EXCEED_CHAR_VARCHAR_LIMIT", "CONSTRAINT_VIOLATION"] }),
      update(
        { day: "DATE '2024-02-29'", price: "1.50", s: "named_struct('a', 7S, 'b', array(CAST(0.1 AS float)))" },
        "id < 3",
      ),
      alter("ALTER COLUMN day TYPE timestamp_ntz", (table) => table.alterColumn("day", { type: "timestamp_ntz" })),
      alter("ALTER COLUMN price TYPE decimal(20,4)", (table) => table.alterColumn("price", { type: "decimal(20,4)" })),
      alter("ALTER COLUMN s.b.element TYPE double", (table) =>
        table.alterColumn(["s", "b", "element"], { type: "double" }),
      ),
      alter("RENAME COLUMN city TO `home town`", (table) => table.renameColumn("city", "home town")),
      alter("DROP COLUMN n", (table) => table.dropColumns(["n"])),
      alter("ADD COLUMNS (n bigint AFTER id)", (table) => table.addColumns("n bigint", { after: "id" })),
      alter("ADD COLUMNS (v variant)", (table) => table.addColumns("v variant")),
      {
        sql: `INSERT INTO $t (id, v) VALUES (6, parse_json('{"a":[1,null,"😀"]}'))`,
        run: (table) => table.append([{ id: 6, v: { a: [1, null, "😀"] } }]),
      },
      {
        sql: "INSERT WITH SCHEMA EVOLUTION INTO $t BY NAME SELECT 7 AS id, 'new' AS note",
        run: (table) => table.append([{ id: 7, note: "new" }], { mergeSchema: true }),
      },
      update({ n: "9007199254740993" }, "price = 1.5 OR id = 6"),
    ],
  },
  {
    name: "features turned on, and dropped, in a table that has rows",
    features: ["appendOnly", "checkpointProtection", "rowTracking", "inCommitTimestamp", "columnMapping"],
    create: create("id int, city string, n int", "", { owner_team: "lakes" }),
    steps: [
      insert(sales(0, 6)),
      setProperties({ "delta.columnMapping.mode": "name" }),
      setProperties({ "delta.enableInCommitTimestamps": "true", "delta.enableDeletionVectors": "true" }),
      remove("id = 1"),
      { ...setProperties({ "delta.enableRowTracking": "true" }), skipsChecksum: true },
      update({ n: "0" }, "id = 2"),
      { sql: "ALTER TABLE $t DROP FEATURE deletionVectors" },
      update({ n: "1" }, "id = 3"),
      setProperties({ "delta.appendOnly": "true" }),
      remove("id = 0", { refused: ["DELTA_CANNOT_MODIFY_APPEND_ONLY", "APPEND_ONLY"] }),
      insert(sales(6, 8)),
      optimize,
    ],
  },
  {
    name: "rarer changes of definition, overwrites and REPLACE",
    features: ["identityColumns", "allowColumnDefaults", "deletionVectors", "rowTracking"],
    create: create(
      "id int NOT NULL, city string, n int, serial bigint GENERATED BY DEFAULT AS IDENTITY",
      "",
      {
        "delta.enableDeletionVectors": "true",
        "delta.enableRowTracking": "true",
        "delta.enableTypeWidening": "true",
        "delta.feature.allowColumnDefaults": "supported",
      },
      {
        schema: "id int NOT NULL, city string, n int, serial bigint",
        columns: { serial: { identity: { allowExplicitInsert: true } } },
      },
    ),
    identity: { column: "serial", start: 1n, step: 1n },
    steps: [
      insert(sales(0, 6)),
      alter("ALTER COLUMN n SET DEFAULT 7", (table) => table.alterColumn("n", { default: "7" })),
      alter("ALTER COLUMN city COMMENT 'São'", (table) => table.alterColumn("city", { comment: "São" })),
      alter("ALTER COLUMN n FIRST", (table) => table.alterColumn("n", { first: true })),
      alter("ALTER COLUMN id DROP NOT NULL", (table) => table.alterColumn("id", { nullable: true })),
      {
        sql: `MERGE WITH SCHEMA EVOLUTION INTO $t AS target USING ${source([
          { id: 1, note: "a" },
          { id: 9, note: "b" },
        ])} AS source
          ON target.id = source.id WHEN MATCHED THEN UPDATE SET note = source.note
          WHEN NOT MATCHED THEN INSERT (id, note) VALUES (source.id, source.note)`,
        run: (table) =>
          table.merge(
            [
              { id: 1, note: "a" },
              { id: 9, note: "b" },
            ],
            {
              on: "target.id = source.id",
              sourceSchema: "id int, note string",
              mergeSchema: true,
              whenMatched: [{ update: { note: "source.note" } }],
              whenNotMatched: [{ insert: { id: "source.id", note: "source.note" } }],
            },
          ),
      },
      alter("ADD CONSTRAINT small CHECK (id < 10)", (table) => table.addConstraint("small", "id < 10")),
      alter("DROP CONSTRAINT small", (table) => table.dropConstraint("small")),
      alter("UNSET TBLPROPERTIES ('delta.enableTypeWidening')", (table) =>
        table.unsetProperties(["delta.enableTypeWidening"]),
      ),
      {
        sql: `INSERT OVERWRITE $t (id, city, n) ${source(sales(20, 22))}`,
        run: (table) => table.overwrite(sales(20, 22)),
        renumbers: true,
      },
      {
        sql: `CREATE OR REPLACE TABLE $t USING delta PARTITIONED BY (city) AS SELECT *, id + 1L AS serial FROM ${source(sales(0, 3))}`,
        options: {
          replace: true,
          // Spark keeps these two by itself.
          properties: { "delta.enableDeletionVectors": "true", "delta.enableRowTracking": "true" },
          schema: "id int, city string, n int, serial bigint",
          partitionBy: ["city"],
          data: sales(0, 3).map((row) => ({ ...row, serial: row.id + 1 })),
        },
        renumbers: true,
      },
    ],
  },
];
