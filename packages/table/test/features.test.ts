import { batchFromRows, parseSchema } from "@varve/columnar";
import { openParquet, writeParquet } from "@varve/parquet";
import { describe, expect, test } from "vitest";
import { failure, ids, memoryTable } from "./helpers.ts";

const SUPPORTED = "supported";

async function redefine({ actionsOf, writeCommit }, version, change, ...more) {
  const [metaData] = await actionsOf(0, "metaData");
  const schema = JSON.parse(metaData.schemaString);
  change(schema.fields, metaData.configuration);
  await writeCommit(version, [{ metaData: { ...metaData, schemaString: JSON.stringify(schema) } }, ...more]);
}

describe("C4: a transaction that loses a race", () => {
  const domain = (name) => ({ domainMetadata: { domain: name, configuration: "", removed: false } });
  const protocol = (...more) => ({
    protocol: {
      minReaderVersion: 1,
      minWriterVersion: 7,
      writerFeatures: ["appendOnly", "invariants", "domainMetadata", ...more],
    },
  });

  async function race(ours, theirs) {
    const { table, writeCommit } = await memoryTable({
      schema: "id int",
      properties: { "delta.feature.domainMetadata": SUPPORTED },
    });
    const transaction = await table.transaction();
    transaction.stage(ours);
    await writeCommit(1, [theirs]);
    return transaction.commit({ operation: "Manual Update" });
  }

  test.each([
    ["the same domain", domain("a"), domain("a"), failure("COMMIT_CONFLICT", { kind: "concurrentDomain" })],
    [
      "the protocol too",
      protocol("changeDataFeed"),
      protocol("checkConstraints"),
      failure("COMMIT_CONFLICT", { kind: "protocolChanged" }),
    ],
    ["to a protocol that Varve cannot write", domain("a"), protocol("futureFeature"), failure("UNSUPPORTED_FEATURE")],
  ])("fails if the winner changed %s", (_, ours, theirs, error) => expect(race(ours, theirs)).rejects.toEqual(error));

  test.each([
    ["another domain", domain("b")],
    ["only the protocol", protocol("checkConstraints")],
  ])("commits if the winner changed %s", async (_, theirs) =>
    expect((await race(domain("a"), theirs)).version).toBe(2),
  );

  test("commits though both moved the row id mark", async () => {
    const { table, open, actionsOf } = await memoryTable({
      schema: "id int",
      properties: { "delta.enableRowTracking": "true" },
    });
    await Promise.all([table.append([{ id: 1 }, { id: 2 }]), (await open()).append([{ id: 3 }, { id: 4 }])]);
    const adds = [...(await actionsOf(1, "add")), ...(await actionsOf(2, "add"))];
    expect(adds.map(({ baseRowId }) => baseRowId)).toEqual([0, 2]);
  });
});

test("C7: row ids are owed where the feature is listed, unless it is suspended", async () => {
  const baseRowIdWith = async (properties) => {
    const definition = { properties: { "delta.feature.rowTracking": SUPPORTED, ...properties } };
    const { actionsOf } = await memoryTable({ data: [{ id: 1 }], ...definition });
    return (await actionsOf(0, "add"))[0].baseRowId;
  };
  expect(await baseRowIdWith({})).toBe(0);
  expect(await baseRowIdWith({ "delta.rowTrackingSuspended": "true" })).toBeUndefined();
});

test("M1: the mapping mode is ignored where the protocol lacks the feature", async () => {
  const made = await memoryTable({ schema: "id int", data: [{ id: 1 }] });
  await redefine(made, 1, ([id], configuration) => {
    id.metadata = { "delta.columnMapping.id": 1, "delta.columnMapping.physicalName": "col-1" };
    configuration["delta.columnMapping.mode"] = "name";
  });
  expect(await ids(made.table)).toEqual([1]);
});

describe("M2: mapping by id", () => {
  async function withFile(fieldIds) {
    const { table, store, writeCommit } = await memoryTable({
      schema: "id int, n int",
      properties: { "delta.columnMapping.mode": "id" },
    });
    const fields = parseSchema("id int, n int").fields.map((field, at) => ({ ...field, fieldId: fieldIds[at] }));
    const bytes = await writeParquet([batchFromRows([{ id: 10, n: 20 }], { fields })]);
    await store.put("t/a.parquet", bytes);
    await writeCommit(1, [{ add: { path: "a.parquet", size: bytes.length } }]);
    return table.scan().toArray();
  }

  test("goes by the ids, whatever the names", async () => expect(await withFile([2, 1])).toEqual([{ id: 20, n: 10 }]));

  test("refuses a file that has none", () =>
    expect(withFile([])).rejects.toEqual(failure("CORRUPT_DATA", { message: expect.stringMatching(/no field ids/) })));
});

test("L6, L7: a checkpoint has no dictionary, and the log has its empty maps", async () => {
  const { table, store, keys, actionsOf } = await memoryTable({ schema: "id int" });
  for (let id = 0; id < 9; id++) await table.append([{ id: 0 }]);
  await table.checkpoint();
  const { metadata } = await openParquet(await store.get((await keys()).find((key) => key.includes(".checkpoint."))));
  const encodings = metadata.rowGroups.flatMap(({ columns }) => columns.flatMap((chunk) => chunk.metaData.encodings));
  expect([...new Set(encodings)].sort()).toEqual(["PLAIN", "RLE"]);
  const [[{ format, configuration }], [{ partitionValues }]] = [
    await actionsOf(0, "metaData"),
    await actionsOf(1, "add"),
  ];
  expect([format, configuration, partitionValues]).toEqual([{ provider: "parquet", options: {} }, {}, {}]);
});

test("S8: a collated column reads, but is not compared by its bytes", async () => {
  const rows = [{ id: 1, name: "Ada", code: "a", s: { tags: ["x"] } }];
  const made = await memoryTable({
    schema: "id int, name string, code string, s struct<tags array<string>>",
    data: rows,
  });
  const protocol = { minReaderVersion: 1, minWriterVersion: 7, writerFeatures: ["collations", "domainMetadata"] };
  const collate = ([, name, code, s]) => {
    name.metadata = { __COLLATIONS: { name: "spark.UTF8_LCASE" } };
    code.metadata = { __COLLATIONS: { code: "spark.UTF8_BINARY" } };
    s.type.fields[0].metadata = { __COLLATIONS: { "tags.element": "ICU.de_DE" } };
  };
  await redefine(made, 1, collate, { protocol });
  expect(await made.table.scan({ where: "id = 1 AND code = 'a'" }).toArray()).toEqual(rows);
  for (const where of ["name = 'ada'", "s.tags[0] = 'X'"])
    await expect(made.table.count({ where })).rejects.toEqual(
      failure("UNSUPPORTED_FEATURE", { feature: "collations" }),
    );
  const { table: copy } = await memoryTable({ data: made.table.scan() });
  const upsert = { on: "target.name = source.name", whenNotMatched: [{ insert: "*" }] };
  await expect(copy.merge([{ ...rows[0], name: "ada" }], upsert)).rejects.toEqual(
    failure("UNSUPPORTED_FEATURE", { feature: "collations" }),
  );
});
