import { field, formatSchema, listOf, mapOf, structOf } from "@varve/columnar";
import { expect, test } from "vitest";
import * as delta from "../src/index.ts";
import { context, failure, table } from "./support.ts";

const DAY = 86_400_000;

function withFeatures(readerFeatures, writerOnly = [], properties = {}) {
  const writerFeatures = [...readerFeatures, ...writerOnly];
  return new delta.TableConfig(
    { minReaderVersion: 3, minWriterVersion: 7, readerFeatures, writerFeatures },
    { ...table("id int").metaData, configuration: new Map(Object.entries(properties)) },
  );
}

test("L8: a preview spelling serves as its feature, and survives an upgrade without a twin", () => {
  const previews = ["typeWidening-preview", "variantType-preview", "variantShredding-preview"];
  let config = withFeatures(previews, [], { "delta.enableTypeWidening": "true" });
  config = delta.widenColumn(config, "id", { kind: "int64" }, context);
  config = delta.addColumn(config, field("v", { kind: "variant" }), context);
  const { protocol } = delta.addFeature(config, "deletionVectors");
  const listed = [...previews, "deletionVectors"];
  expect([protocol.readerFeatures, protocol.writerFeatures]).toEqual([listed, listed]);
  expect(failure(() => withFeatures(["columnMapping-preview"]))).toBe("UNSUPPORTED_FEATURE");
});

test.each([
  [["checkpointProtection"], "4", undefined],
  [["checkpointProtection"], "3", 3],
  [[], "4", 3],
])("L8, V5: with %j before version %s, cleanup starts the history at %s", (features, before, start) => {
  const names = [0, 1, 2, 3, 4].map((version) => delta.commitName(version));
  names.push(delta.checkpointName(1), delta.checkpointName(3));
  const listing = names.map((name) => ({ name, size: 1, modifiedAt: DAY }));
  const config = withFeatures([], features, { "delta.requireCheckpointProtectionBeforeVersion": before });
  const { expired } = delta.planLogCleanup(listing, config, 100 * DAY).next().value;
  expect(expired.toSorted()).toEqual(names.filter((name) => Number.parseInt(name, 10) < (start ?? 0)).toSorted());
});

test("V5: a sidecar goes only when it is old and no checkpoint refers to it", () => {
  const now = 100.5 * DAY;
  const listing = Object.entries({
    "_sidecars/old.parquet": 0,
    "_sidecars/named.parquet": 0,
    "_sidecars/with space.parquet": 0,
    "_sidecars/young.parquet": now - DAY,
    [delta.commitName(0)]: 0,
  }).map(([name, modifiedAt]) => ({ name, size: 1, modifiedAt }));
  const referenced = [{ path: "named.parquet" }, { path: "s3://b/t/_delta_log/_sidecars/with%20space.parquet" }];
  expect(delta.expiredSidecars(listing, referenced, now)).toEqual(["_sidecars/old.parquet"]);
});

const converted = (type) => formatSchema(delta.toDeltaSchema({ fields: [field("c", type)] }));

test.each([
  [{ kind: "uint8" }, "short"],
  [{ kind: "uint16" }, "int"],
  [{ kind: "uint32" }, "long"],
  [{ kind: "uint64" }, "decimal(20,0)"],
  [{ kind: "float16" }, "float"],
  [{ kind: "uuid" }, "binary"],
  [{ kind: "fixedBinary", byteLength: 3 }, "binary"],
  [{ kind: "timestamp", unit: "nano", utc: true }, "timestamp"],
  [{ kind: "timestamp", unit: "milli", utc: false }, "timestamp_ntz"],
])("M5: %j is stored as %s, at any depth", (type, stored) => {
  expect(converted(type)).toBe(`c ${stored}`);
  expect(converted(mapOf(type, listOf(structOf([field("x", type)]))))).toBe(
    `c map<${stored}, array<struct<x: ${stored}>>>`,
  );
});

test.each([{ kind: "time", unit: "micro" }, { kind: "interval" }, { kind: "decimal", precision: 39, scale: 0 }])(
  "M5: no Delta type holds %j",
  (type) => {
    expect(() => converted(listOf(type))).toThrow(
      expect.objectContaining({ code: "INVALID_SCHEMA", column: "c.element" }),
    );
  },
);
