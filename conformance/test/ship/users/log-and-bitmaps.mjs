import assert from "node:assert/strict";
import { test } from "node:test";
import { createTable } from "varve";
import { Roaring32, Roaring64 } from "varve/deletion-vectors";
import { actionsFromBatch, actionsFromRows, checkpointName, resolvePath } from "varve/delta-protocol";
import { openParquet, readParquet } from "varve/parquet";

test("a checkpoint has the same files as batches and as rows", async () => {
  const table = await createTable("./checkpointed", { data: [{ id: 1 }] });
  await table.append([{ id: 2 }]);
  await table.delete({ where: "id = 1" });
  await table.checkpoint();
  const path = `checkpointed/_delta_log/${checkpointName(2)}`;
  const fromBatches = [];
  for await (const batch of (await openParquet(path)).read()) fromBatches.push(...actionsFromBatch(batch));
  for (const actions of [fromBatches, actionsFromRows(await readParquet(path))])
    assert.deepEqual(actions.flatMap(Object.keys).sort(), ["add", "metaData", "protocol", "remove"]);
});

test("a logged path leads where a URI would", () => {
  for (const [root, logged, due] of [
    ["/data/t", "p=a%20b/x%25.parquet", "/data/t/p=a b/x%.parquet"],
    ["/data/50%/", "../u/x", "/data/u/x"],
    ["/data/t", "file:/else%20where/x", "/else where/x"],
    ["s3://bucket", "x", "s3://bucket/x"],
    ["s3://bucket/t", "/u/x", "s3://bucket/u/x"],
    ["s3://bucket/t", "s3://other/x+y", "s3://other/x+y"],
    ["./t", "x", "./t/x"],
  ])
    assert.equal(resolvePath(root, logged), due);
});

for (const Roaring of [Roaring32, Roaring64]) {
  test(`${Roaring.name} ranks, selects and removes as a sorted array does`, () => {
    const steps = (first, step, length) => Array.from({ length }, (_, at) => first + at * step);
    // An array, a bitset and a run.
    let members = [...steps(3, 700, 50), ...steps(65_536, 3, 5000), ...steps(200_000, 1, 3000), 2 ** 32 - 1];
    const bitmap = Roaring.from(new Set(members).values());
    const copy = bitmap.clone();
    for (const step of [97, 3, 1]) {
      for (let at = 0; at < members.length; at += 37) {
        assert.equal(bitmap.select(at), members[at]);
        assert.deepEqual([bitmap.rank(members[at] - 1), bitmap.rank(members[at])], [at, at + 1]);
      }
      assert.equal(bitmap.select(members.length), undefined);
      for (const member of members.filter((_, at) => at % step === 0)) bitmap.remove(member).remove(member);
      members = members.filter((_, at) => at % step !== 0);
      assert.deepEqual(Roaring.deserialize(bitmap.serialize()).toArray(), members);
    }
    assert.equal(copy.cardinality, 8051);
  });
}
