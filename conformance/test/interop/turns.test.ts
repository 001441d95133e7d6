import { createTable, openTable, verifyTable } from "@varve/table";
import { expect, test } from "vitest";
import { deltaRs } from "../../src/delta-rs.ts";
import { sparkQueries, sparkRun, sparkState } from "./spark-table.ts";
import { BACK_ENDS, byId, FULL, randomFrom, range, scratchTables } from "./support.ts";

const newPath = scratchTables();
const CITIES = ["São Paulo/50% #1?", "New York", "a+b=c", null];
const ON = "target.id = source.id";

const quote = (value) => (typeof value === "string" ? `'${value}'` : String(value));
const values = (rows) =>
  `(SELECT /*+ COALESCE(1) */ * FROM VALUES ${rows.map((row) => `(${row.id}, CAST(${quote(row.city)} AS string), ${row.n})`)} AS v(id, city, n))`;
const inPlaceOf = (model, rows) => [...model.filter(({ id }) => !rows.some((row) => row.id === id)), ...rows];

/** Each operation in the words of each engine, and of the model, which is a list of rows. */
const OPERATIONS = {
  append: {
    model: (model, { fresh }) => [...model, ...fresh],
    varve: (table, { fresh }) => table.append(fresh),
    spark: ({ fresh }) => `INSERT INTO $t ${values(fresh)}`,
    deltaRs: 'deltalake.write_deltalake(table, rows("fresh"), mode="append")',
  },
  delete: {
    model: (model, { matches }) => model.filter((row) => !matches(row)),
    varve: (table, { where }) => table.delete({ where }),
    spark: ({ where }) => `DELETE FROM $t WHERE ${where}`,
    deltaRs: 'table.delete(input["where"])',
  },
  update: {
    model: (model, { matches, city }) => model.map((row) => (matches(row) ? { ...row, city, n: row.n + 1 } : row)),
    varve: (table, { where, city }) => table.update({ where, set: { n: "n + 1", city: quote(city) } }),
    spark: ({ where, city }) => `UPDATE $t SET n = n + 1, city = ${quote(city)} WHERE ${where}`,
    deltaRs: `table.update({"n": "n + 1", "city": "'" + input["city"] + "'"}, predicate=input["where"])`,
  },
  merge: {
    model: (model, { mixed }) => inPlaceOf(model, mixed),
    varve: (table, { mixed }) =>
      table.merge(mixed, { on: ON, whenMatched: [{ update: "*" }], whenNotMatched: [{ insert: "*" }] }),
    spark: ({ mixed }) =>
      `MERGE INTO $t AS target USING ${values(mixed)} AS source ON ${ON} WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *`,
    deltaRs: `table.merge(rows("mixed"), "${ON}", "source", "target").when_matched_update_all().when_not_matched_insert_all().execute()`,
  },
  optimize: {
    model: (model) => model,
    varve: (table) => table.optimize(),
    spark: () => "OPTIMIZE $t",
    deltaRs: "table.optimize.compact()",
  },
  restore: {
    model: (_, { past }) => past.rows,
    varve: (table, { past }) => table.restore({ version: past.version }),
    spark: ({ past }) => `RESTORE TABLE $t TO VERSION AS OF ${past.version}`,
    deltaRs: 'if input["version"] < table.version(): table.restore(input["version"])',
  },
  checkpoint: { model: (model) => model, varve: (table) => table.checkpoint(), deltaRs: "table.create_checkpoint()" },
};

const DELTA_RS_PRELUDE = `
table = deltalake.DeltaTable(input["path"])
schema = pa.schema([("id", pa.int32()), ("city", pa.string()), ("n", pa.int32())])
rows = lambda name: pa.Table.from_pylist(input[name], schema)
`;

const FEED = { "delta.enableChangeDataFeed": "true", "delta.checkpointInterval": "4" };
const SERIES = [
  {
    name: "partitioned",
    engines: ["varve", "spark", "varve", "deltaRs"],
    partitionBy: ["city"],
    properties: FEED,
    // delta-rs misspells the removal of a file that Spark logged with "ã", and all three engines then read it twice.
    cities: CITIES.with(0, "Sao Paulo/50% #1?"),
  },
  { name: "without Spark", engines: ["varve", "deltaRs"], partitionBy: ["city"], properties: FEED, turns: 60 },
  {
    name: "with deletion vectors",
    engines: ["varve", "spark", "varve", "deltaRs"],
    // delta-rs's OPTIMIZE and RESTORE overlook vectors.
    deltaRsTakes: ["append", "delete", "update", "merge", "checkpoint"],
    properties: { ...FEED, "delta.enableDeletionVectors": "true" },
  },
];

function drawArguments(random, turn, versions, cities) {
  const pick = (list) => list[Math.floor(random() * list.length)];
  const rowOf = (id) => ({ id, city: pick(cities), n: Math.floor(random() * 10) });
  const [rest, limit, city] = [pick([0, 1, 2, 3]), pick([2, 5, 8]), pick(cities.slice(0, -1))];
  const fresh = range(5, (at) => rowOf(100 + turn * 5 + at));
  const known = versions.at(-1).rows.filter(() => random() < 0.25);
  const filter = pick([
    { where: `id % 4 = ${rest}`, matches: (row) => row.id % 4 === rest },
    { where: `city = '${city}' AND n < ${limit}`, matches: (row) => row.city === city && row.n < limit },
    { where: `city IS NULL OR n = ${limit}`, matches: (row) => row.city === null || row.n === limit },
  ]);
  return { ...filter, city, fresh, mixed: [...known.map(({ id }) => rowOf(id)), fresh[0]], past: pick(versions), pick };
}

/** The rows that a change feed adds up to. */
function replay(changes) {
  const counts = new Map();
  for (const { id, city, n, _change_type: type } of changes) {
    const key = JSON.stringify({ id, city, n });
    counts.set(key, (counts.get(key) ?? 0) + (/insert|postimage/.test(type) ? 1 : -1));
  }
  return byId(
    [...counts].flatMap(([key, count]) => (count === 0 ? [] : count === 1 ? JSON.parse(key) : { key, count })),
  );
}

const SEEDS = process.env.VARVE_SEED ? [Number(process.env.VARVE_SEED)] : range(FULL ? 5 : 1, (at) => at + 1);

test.each(SERIES.flatMap((series) => SEEDS.map((seed) => ({ ...series, seed }))))(
  "engines take turns, $name, from seed $seed",
  async ({ name, engines, deltaRsTakes, partitionBy, properties, cities = CITIES, seed, turns = FULL ? 32 : 16 }) => {
    const [path, random] = [newPath(name), randomFrom(seed * 100 + name.length)];
    const data = range(12, (id) => ({ id, city: cities[id % 4], n: id % 10 }));
    const native = BACK_ENDS[seed % BACK_ENDS.length];
    const table = await createTable(path, {
      schema: "id int, city string, n int",
      data,
      partitionBy,
      properties,
      native,
    });
    const versions = [{ version: 0, rows: data }];
    const story = [];
    for (const turn of range(turns)) {
      const engine = engines[turn % engines.length];
      const args = drawArguments(random, turn, versions, cities);
      const known = Object.keys(OPERATIONS).filter((kind) => OPERATIONS[kind][engine]);
      const kind = args.pick((engine === "deltaRs" && deltaRsTakes) || known);
      const operation = OPERATIONS[kind];
      story.push(`${engine} ${kind}`);
      if (engine === "varve") expect((await operation.varve(table, args)).warnings ?? []).toEqual([]);
      else if (engine === "spark") await sparkRun(path, operation.spark(args));
      else await deltaRs.python(DELTA_RS_PRELUDE + operation.deltaRs, { ...args, path, version: args.past.version });
      const rows = byId(operation.model(versions.at(-1).rows, args));
      const snapshot = await (await openTable(path, { native })).snapshot();
      expect(byId(await snapshot.scan().toArray()), story.join(", ")).toEqual(rows);
      expect(byId(await deltaRs.rows(path)), story.join(", ")).toEqual(rows);
      versions.push({ version: snapshot.version, rows });
    }
    const { rows } = versions.at(-1);
    for (const past of versions) expect(byId(await table.scan({ version: past.version }).toArray())).toEqual(past.rows);
    expect(replay(await table.changes({ from: 0 }).toArray()), story.join(", ")).toEqual(rows);
    expect((await verifyTable(path, { deep: true })).findings.filter(({ severity }) => severity === "error")).toEqual(
      [],
    );
    expect(byId((await sparkState(path)).rows)).toEqual(rows);
    const { feed } = await sparkQueries(path, { feed: "SELECT * FROM table_changes('$t', 0)" });
    expect(replay(feed)).toEqual(rows);
  },
);
