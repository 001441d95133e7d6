import { field, formatSchema, parseSchema, parseType } from "@varve/columnar";
import { expect, test } from "vitest";
import * as delta from "../src/index.ts";
import { add, context, failure, table, vector } from "./support.ts";

const plain = table("x int");
const remove = (path, rest = {}) => ({ remove: { path, dataChange: true, ...rest } });
const race = (transaction, ...actions) =>
  failure(() => delta.checkConflicts({ reads: {}, ...transaction }, plain, { version: 1, actions }));
const commit = (config, actions, rest = {}) =>
  delta.finishCommit({ version: 4, config, actions, now: 50, txnId: "t", ...rest });

test("L8: unknown reader features block reads, and unknown writer features only writes", () => {
  const open = (readerFeatures, writerFeatures) =>
    new delta.TableConfig({ minReaderVersion: 3, minWriterVersion: 7, readerFeatures, writerFeatures }, plain.metaData);
  expect(() => open(["geospatial"], ["geospatial"])).toThrow("geospatial");
  const config = open(["typeWidening-preview"], ["typeWidening-preview", "collations"]);
  expect([config.supports("typeWidening"), failure(() => config.checkWritable())]).toEqual([
    true,
    "UNSUPPORTED_FEATURE",
  ]);
});

test("L9: a table gets the lowest protocol, and an upgrade lists what was implied", () => {
  expect(plain.protocol).toEqual({ minReaderVersion: 1, minWriterVersion: 2 });
  expect(table("x int", { "delta.enableChangeDataFeed": "true" }).protocol).toEqual({
    minReaderVersion: 1,
    minWriterVersion: 4,
  });
  expect(delta.addFeature(plain, "deletionVectors").protocol).toEqual({
    minReaderVersion: 3,
    minWriterVersion: 7,
    readerFeatures: ["deletionVectors"],
    writerFeatures: ["appendOnly", "invariants", "deletionVectors"],
  });
});

test("M2, M3, V7: mapping keeps old names, a column added again is new, and ids never fall", () => {
  const start = table("a int, c int");
  expect(failure(() => delta.dropColumn(start, "c", context))).toBe("INVALID_SCHEMA");
  expect(failure(() => delta.setProperties(start, { "delta.columnMapping.mode": "id" }, context))).toBe(
    "INVALID_PROPERTY",
  );
  const mapped = delta.setProperties(start, { "delta.columnMapping.mode": "name" }, context);
  const again = delta.addColumn(delta.dropColumn(mapped, "c", context), field("c", parseType("int")), context);
  expect(again.physicalSchema.fields).toMatchObject([
    { name: "a", fieldId: 1 },
    { name: expect.stringMatching(/^col-/), fieldId: 3 },
  ]);
  const { config } = delta.restoreMetadata(again, mapped, undefined);
  expect([config.physicalPath(["c"]), config.property("delta.columnMapping.maxColumnId")]).toEqual([["c"], 3]);
  expect(() => delta.renameColumn(delta.addConstraint(mapped, "k", "a > 0"), "a", "b", context)).toThrow(
    'constraint "k"',
  );
});

test("M4, M5: names are unique ignoring case, and void columns stay out of files", () => {
  const twins = { fields: ["id", "ID"].map((name) => field(name, parseType("int"))) };
  expect(failure(() => delta.defineTable({ schema: twins }, context))).toBe("INVALID_SCHEMA");
  expect(table("a int, v void").fileSchema.fields.map(({ name }) => name)).toEqual(["a"]);
  expect(failure(() => table("a int, v array<void>").fileSchema)).toBe("INVALID_SCHEMA");
});

test("a misspelt key of a definition is refused, not ignored", () => {
  const definition = { schema: parseSchema("a int, b int"), partitionColumns: ["a"] };
  expect(() => delta.defineTable(definition, context)).toThrow(/no option "partitionColumns"/);
});

test("M6, M9: evolution adds nullable columns at any depth, and unknown metadata survives exactly", () => {
  const merged = delta.mergeSchema(
    table("a int not null, s array<struct<b: int>>"),
    parseSchema("A long, s array<struct<c: int>>, d int not null"),
    context,
  );
  expect(formatSchema(merged.schema)).toBe(
    formatSchema(parseSchema("a int not null, s array<struct<b: int, c: int>>, d int")),
  );
  expect(delta.mergeSchema(merged, parseSchema("s array<struct<c: int>>"), context)).toBe(merged);
  const text =
    '{"type":"struct","fields":[{"name":"i","type":"interval day","nullable":true,"metadata":{"n":9007199254740993}}]}';
  expect(delta.formatSchemaString(delta.parseSchemaString(text))).toBe(text);
});

test("Q9: clustering columns are written as paths, and read as paths or strings", () => {
  const { config, actions } = delta.defineTable(
    { schema: parseSchema("a int, s struct<b: int>"), clusterBy: ["a", ["s", "b"]] },
    context,
  );
  const domain = actions.at(-1).domainMetadata;
  expect([actions.length, domain.configuration]).toEqual([3, '{"clusteringColumns":[["a"],["s","b"]]}']);
  expect(delta.clusteringColumns(config, { ...domain, configuration: '{"clusteringColumns":["a"]}' })).toEqual([["a"]]);
});

test("C1, Q7: duplicate actions and removals from an append-only table are refused", () => {
  expect(failure(() => commit(plain, [{ add: add("a") }, { add: add("a") }]))).toBe("INVALID_COMMIT");
  const appendOnly = table("x int", { "delta.appendOnly": "true" });
  expect([true, false].map((dataChange) => failure(() => commit(appendOnly, [remove("a", { dataChange })])))).toEqual([
    "APPEND_ONLY",
    "none",
  ]);
});

test("C3: files conflict by path, whatever their vectors", () => {
  expect(race({ actions: [remove("a", { deletionVector: vector("v") })] }, remove("a"))).toBe("concurrentDeleteDelete");
  expect(race({ reads: { paths: new Set(["a"]) }, actions: [] }, remove("a"))).toBe("concurrentDeleteRead");
  expect(
    [true, false].map((match) => race({ reads: { mayMatch: () => match }, actions: [] }, { add: add("b") })),
  ).toEqual(["concurrentAppend", "none"]);
});

test("C4, C6: metadata and application ids conflict, but an append survives new nullable columns", () => {
  const append = { actions: [{ add: add("a") }] };
  const widened = delta.changeActions(plain, delta.addColumn(plain, field("y", parseType("int")), context));
  expect([race(append, ...widened), race({ actions: [remove("a")] }, ...widened)]).toEqual(["none", "metadataChanged"]);
  expect(race(append, ...delta.changeActions(plain, delta.addConstraint(plain, "k", "x > 0")))).toBe("metadataChanged");
  const txn = { txn: { appId: "a", version: 1n } };
  expect(race({ actions: [txn] }, txn)).toBe("concurrentTransaction");
});

test("C5: a blind append is excused under WriteSerializable, and by a rearrangement", () => {
  const winner = [{ commitInfo: { isBlindAppend: true } }, { add: add("b") }];
  const reads = { mayMatch: () => true };
  expect(
    ["Serializable", "WriteSerializable"].map((isolation) =>
      race({ reads, isolation, actions: [remove("a")] }, ...winner),
    ),
  ).toEqual(["concurrentAppend", "none"]);
  expect(race({ reads, actions: [remove("a", { dataChange: false })] }, ...winner)).toBe("none");
});

test("C7: an attempt gets its timestamp, enablement properties and row ids", () => {
  const after = delta.setProperties(
    plain,
    { "delta.enableInCommitTimestamps": "true", "delta.enableRowTracking": "true" },
    context,
  );
  const files = ["a", "b"].map((path) => ({ add: add(path, { stats: '{"numRecords":3}' }) }));
  const { actions, config } = commit(plain, [...delta.changeActions(plain, after), ...files], {
    previousTimestamp: 70,
    rowIdHighWaterMark: 9n,
  });
  expect(actions[0].commitInfo).toMatchObject({ inCommitTimestamp: 71, txnId: "t" });
  expect([config.inCommitTimestampsFrom, config.property("delta.inCommitTimestampEnablementTimestamp")]).toEqual([
    4, 71,
  ]);
  expect(actions.flatMap(({ add }) => (add ? [add.baseRowId, add.defaultRowCommitVersion] : []))).toEqual([
    10n,
    4,
    13n,
    4,
  ]);
  expect(delta.rowIdHighWaterMark(actions.at(-1).domainMetadata)).toBe(15n);
});

test("a misspelt parent does not add the column at the top", () => {
  const add = (options) => delta.addColumn(table("s struct<a: int>"), field("b", parseType("int")), context, options);
  expect(failure(() => add({ parents: ["s"] }))).toBe("INVALID_OPTION");
});
