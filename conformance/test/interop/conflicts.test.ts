import { cpSync, readFileSync } from "node:fs";
import { openStore } from "@varve/storage";
import { createTable, openTable } from "@varve/table";
import { expect, test } from "vitest";
import { spark } from "../../src/spark.ts";
import { FULL, logFile, scratchTables } from "./support.ts";

const newPath = scratchTables();

/** `reads` is the filter that Spark's own form of the operation records. */
const OPERATIONS = {
  "append to a": { run: (table) => table.append([{ id: 1, p: "a" }]) },
  "append to b": { run: (table) => table.append([{ id: 1, p: "b" }]) },
  "append with txn": {
    run: (table) => table.append([{ id: 9, p: "b" }], { txn: { appId: "job", version: 1 } }),
    app: "job",
  },
  "delete in a": { run: (table) => table.delete({ where: "p = 'a' AND id = 1" }), reads: "p = 'a' AND id = 1" },
  "update in b": {
    run: (table) => table.update({ set: { id: "0" }, where: "p = 'b' AND id = 2" }),
    reads: "p = 'b' AND id = 2",
  },
  overwrite: { run: (table) => table.overwrite([{ id: 5, p: "a" }]), reads: "true" },
  "optimize a": { run: (table) => table.optimize({ where: "p = 'a'" }), reads: "p = 'a'" },
  "set a property": { run: (table) => table.setProperties({ team: "lakes" }) },
};
const EVERY_PAIR = Object.keys(OPERATIONS).flatMap((loser) => Object.keys(OPERATIONS).map((winner) => [loser, winner]));
const SOME_PAIRS = [
  ["append to a", "overwrite"],
  ["append to a", "set a property"],
  ["append with txn", "append with txn"],
  ["delete in a", "append to a"],
  ["delete in a", "append to b"],
  ["optimize a", "append to a"],
  ["optimize a", "delete in a"],
];

/** A file that an operation both reads and removes may be reported as either. */
const KINDS = {
  DELTA_CONCURRENT_APPEND: "concurrentAppend",
  DELTA_CONCURRENT_DELETE_READ: "concurrentDelete",
  DELTA_CONCURRENT_DELETE_DELETE: "concurrentDelete",
  DELTA_CONCURRENT_TRANSACTION: "concurrentTransaction",
  DELTA_METADATA_CHANGED: "metadataChanged",
};

/** Spark commits the loser's actions from version 1, and so meets the winner at version 2. */
const SPARK_LOSES = `
jvm, delta = spark._jvm, spark._jvm.org.apache.spark.sql.delta
seq = lambda items: jvm.scala.jdk.javaapi.CollectionConverters.asScala(items).toList()
none = jvm.scala.Option.empty()
log = delta.DeltaLog.forTable(spark._jsparkSession, input["path"])
txn = log.startTransaction(none, jvm.scala.Option.apply(log.getSnapshotAt(1, none, none, False)))
if input.get("reads"):
    frame = spark.sql("SELECT 0 AS id, '' AS p")
    terms = [frame.where(term)._jdf.queryExecution().analyzed().condition() for term in input["reads"].split(" AND ")]
    txn.filterFiles(seq(terms), False)
if input.get("app"):
    txn.txnVersion(input["app"])
actions = [delta.actions.Action.fromJson(line) for line in input["actions"]]
txn.commit(seq(actions), getattr(getattr(delta, "DeltaOperations$ManualUpdate$"), "MODULE$"))`;

function copyOf(path) {
  const copy = newPath("conflict");
  cpSync(path, copy, { recursive: true });
  return copy;
}

/** Runs the loser, and lets the winner commit just before it does. */
async function varveVerdict(path, loser, winner) {
  const { store, key } = await openStore(path);
  const rivals = [winner];
  const storage = new Proxy(store, {
    get: (_, name) =>
      name === "putIfAbsent"
        ? async (...args) => {
            await rivals.pop()?.run(await openTable(path));
            return store.putIfAbsent(...args);
          }
        : (store[name].bind?.(store) ?? store[name]),
  });
  return loser.run(await openTable(key, { storage, retries: 0 })).then(
    ({ version }) => `commits as ${version}`,
    (error) => error.kind?.replace(/(?<=Delete)(Read|Delete)$/, "") ?? Promise.reject(error),
  );
}

async function sparkVerdict(path, loser, winner) {
  const alone = copyOf(path);
  await loser.run(await openTable(alone));
  await winner.run(await openTable(path));
  const actions = readFileSync(logFile(alone, 2), "utf8")
    .trim()
    .split("\n")
    .filter((line) => !JSON.parse(line).commitInfo);
  return spark.python(SPARK_LOSES, { path, actions, reads: loser.reads, app: loser.app }).then(
    () => "commits as 3",
    (error) => KINDS[error.errorClass.split(".")[0]] ?? Promise.reject(error),
  );
}

test.each(FULL ? EVERY_PAIR : SOME_PAIRS)("C3 C4 C5 C6: %s, behind %s, ends as Spark's rules say", async (...names) => {
  const [loser, winner] = names.map((name) => OPERATIONS[name]);
  const path = newPath("conflict");
  const data = ["a", "b"].flatMap((p) => [1, 2].map((id) => ({ id, p })));
  await (await createTable(path, { schema: "id int, p string", partitionBy: ["p"], data })).append(data);
  expect(await varveVerdict(copyOf(path), loser, winner)).toBe(await sparkVerdict(path, loser, winner));
});
