// Each rule of Spark's conflict checker, with a case on each side of it.
import { field, parseType } from "@varve/columnar";
import { expect, test } from "vitest";
import * as delta from "../src/index.ts";
import { add, context, table } from "./support.ts";

const plain = table("x int, s struct<a: int>");
const adding = (path, rest = {}) => ({ add: add(path, rest) });
const remove = (path, rest = {}) => ({ remove: { path, dataChange: true, ...rest } });
const txn = (appId) => ({ txn: { appId, version: 1n } });
const domain = (name) => ({ domainMetadata: { domain: name, configuration: "{}", removed: false } });
const APPEND = { actions: [adding("a")] };
const MATCHES = { mayMatch: () => true };

function race(transaction, winner, config = plain) {
  try {
    delta.checkConflicts({ reads: {}, actions: [], ...transaction }, config ?? undefined, {
      version: 1,
      actions: winner,
    });
    return { kind: "none" };
  } catch (error) {
    return error;
  }
}
const kindOf = (...args) => race(...args).kind;

test("C5: only added rows, with nothing read, are a blind append", () => {
  const isBlind = (...actions) => delta.isBlindAppend({ reads: {}, actions });
  expect(isBlind(adding("a"), txn("app"))).toBe(true);
  for (const other of [remove("b"), { cdc: add("c") }, adding("d", { dataChange: false })])
    expect(isBlind(adding("a"), other)).toBe(false);
});

test("C5: a rearrangement survives an append only if it does nothing else", () => {
  const moved = [remove("a", { dataChange: false }), adding("b", { dataChange: false })];
  const against = (actions) => kindOf({ reads: MATCHES, actions }, [adding("z")]);
  expect(against(moved)).toBe("none");
  expect(against([...moved, domain("d")])).toBe("none");
  for (const other of [adding("c"), txn("app"), { protocol: plain.protocol }, { metaData: plain.metaData }])
    expect(against([...moved, other])).toBe("concurrentAppend");
  expect(against([domain("d")])).toBe("concurrentAppend");
});

test("C5: WriteSerializable excuses only a rival that says it was blind, and never a change of metadata", () => {
  const blind = [{ commitInfo: { isBlindAppend: true } }, adding("z")];
  const transaction = { reads: MATCHES, isolation: "WriteSerializable" };
  expect(kindOf(transaction, blind)).toBe("none");
  expect(kindOf(transaction, [adding("z")])).toBe("concurrentAppend");
  expect(kindOf({ ...transaction, actions: [{ metaData: plain.metaData }] }, blind)).toBe("concurrentAppend");
  expect(kindOf({ reads: MATCHES }, blind)).toBe("concurrentAppend");
});

test("C3: a read of the whole table conflicts with any file's coming or going, and with nothing else", () => {
  const whole = { reads: { wholeTable: true } };
  const info = { commitInfo: { operation: "DELETE" } };
  expect(race(whole, [info, remove("z")])).toMatchObject({
    kind: "concurrentDeleteRead",
    path: "z",
    version: 1,
    operation: "DELETE",
  });
  expect(race(whole, [info, remove("z")]).message).toMatch(/^Version 1 \(DELETE\) was committed/);
  expect(race(whole, [remove("z")]).message).toMatch(/^Version 1 was committed/);
  expect(kindOf(whole, [info, txn("other")])).toBe("none");
  expect(race({ actions: [txn("own"), adding("a")] }, [remove("a")])).toMatchObject({
    kind: "concurrentDeleteDelete",
    path: "a",
  });
});

test("C4: an append survives a new column at any depth, unless the column needs a value", () => {
  const withColumn = (config, extra = {}, options = {}) =>
    delta.changeActions(
      config,
      delta.addColumn(config, { ...field("y", parseType("int")), ...extra }, context, options),
    );
  expect(kindOf(APPEND, withColumn(plain, {}, { parent: ["s"] }))).toBe("none");
  const mapped = table("x int", { "delta.columnMapping.mode": "name" });
  expect(kindOf(APPEND, withColumn(mapped), mapped)).toBe("none");

  const withFields = (edit) => {
    const schema = JSON.parse(plain.metaData.schemaString);
    edit(schema.fields);
    return [{ metaData: { ...plain.metaData, schemaString: JSON.stringify(schema) } }];
  };
  const y = { name: "y", type: "long", nullable: true, metadata: {} };
  const changes = [
    ...["CURRENT_DEFAULT", "delta.generationExpression", "delta.identity.start", "delta.invariants"].map(
      (key) => (fields) => fields.push({ ...y, metadata: { [key]: "1" } }),
    ),
    (fields) => fields.push({ ...y, nullable: false }),
    (fields) => fields[1].type.fields.push({ ...y, nullable: false }),
    (fields) => fields.shift(),
    (fields) => Object.assign(fields[0], { type: "long" }),
    (fields) => Object.assign(fields[1].type.fields[0], { type: "long" }),
  ];
  for (const change of changes) expect(kindOf(APPEND, withFields(change))).toBe("metadataChanged");
});

test("C4: the order of properties is no change", () => {
  const config = table("x int", { a: "1", b: "2" });
  const configuration = new Map([...config.metaData.configuration].reverse());
  expect(kindOf(APPEND, [{ metaData: { ...config.metaData, configuration } }], config)).toBe("none");
});

test("C4: a new protocol conflicts with another, with a dropped feature, and with one that cannot be written", () => {
  const upgraded = delta.addFeature(plain, "deletionVectors");
  const upgrade = [{ protocol: upgraded.protocol }];
  expect(kindOf(APPEND, upgrade)).toBe("none");
  expect(kindOf({ actions: [adding("a"), ...upgrade] }, upgrade)).toBe("protocolChanged");
  expect(kindOf({ actions: upgrade }, [adding("z")])).toBe("none");
  expect(kindOf(APPEND, [{ protocol: plain.protocol }], upgraded)).toBe("protocolChanged");
  const unknown = { minReaderVersion: 1, minWriterVersion: 7, writerFeatures: ["appendOnly", "invariants", "future"] };
  expect(race(APPEND, [{ protocol: unknown }]).code).toBe("UNSUPPORTED_FEATURE");
  expect(kindOf(APPEND, upgrade, null)).toBe("protocolChanged");
});

test("C6: applications and domains conflict only with themselves, and the row id mark with nothing", () => {
  const own = { actions: [adding("a"), txn("app"), domain("d"), domain(delta.ROW_TRACKING_DOMAIN)] };
  expect(kindOf(own, [txn("other"), domain("other"), domain(delta.ROW_TRACKING_DOMAIN)])).toBe("none");
  expect(race(own, [txn("app")])).toMatchObject({ kind: "concurrentTransaction", appId: "app" });
  expect(kindOf({ reads: { appIds: new Set(["app"]) } }, [txn("app")])).toBe("concurrentTransaction");
  expect(race(own, [domain("d")])).toMatchObject({ kind: "concurrentDomain", domain: "d" });
});
