import { expect, test } from "vitest";
import { failure, intercept, memoryTable } from "./helpers.ts";

const PROPERTY = "delta.compatibility.symlinkFormatManifest.enabled";
const FOLDER = "t/_symlink_format_manifest/";
const enabled = { [PROPERTY]: "true" };
const partitioned = { schema: "id int, part string", partitionBy: ["part"], properties: enabled };

/** Expects the manifests to list the table's files, and gives their folders. */
async function currentFolders({ store, keys, table }) {
  const lines = [];
  for (const key of await keys(FOLDER)) lines.push(...new TextDecoder().decode(await store.get(key)).split("\n"));
  const files = await (await table.snapshot()).files().toArray();
  expect(lines.filter(Boolean).sort()).toEqual(
    files.map(({ path }) => `${table.location}/${decodeURIComponent(path)}`).sort(),
  );
  return (await keys(FOLDER)).map((key) => key.slice(FOLDER.length, -"manifest".length));
}

test("manifests follow every kind of write, and go with their partitions", async () => {
  const made = await memoryTable({ ...partitioned, data: [{ id: 1, part: "a" }] });
  const { table } = made;
  expect(await currentFolders(made)).toEqual(["part=a/"]);
  await table.append([{ id: 2, part: "b/é" }, { id: 3 }, { id: 4, part: "a" }]);
  expect(await currentFolders(made)).toEqual(["part=__HIVE_DEFAULT_PARTITION__/", "part=a/", "part=b%2Fé/"]);
  await table.optimize();
  await table.delete({ where: "id IN (2, 3)" });
  expect(await currentFolders(made)).toEqual(["part=a/"]);
  await table.overwrite([], { overwriteSchema: true, schema: "id int", partitionBy: [] });
  expect(await currentFolders(made)).toEqual([""]);
  await table.restore({ version: 0 });
  await table.vacuum({ retention: 0, allowShortRetention: true });
  expect(await currentFolders(made)).toEqual(["part=a/"]);
});

test("a slow writer does not leave its older manifest over a rival's", async () => {
  const made = await memoryTable({ schema: "id int", properties: enabled });
  let hasRaced = false;
  const storage = intercept(made.store, async (method, [key], proceed) => {
    if (method === "put" && key.startsWith(FOLDER) && !hasRaced) {
      hasRaced = true;
      await made.table.append([{ id: 2 }]);
    }
    return proceed();
  });
  const slow = await made.open({
    storage: { ...intercept(made.store, (_, __, proceed) => proceed()), put: storage.put },
  });
  await slow.append([{ id: 1 }]);
  expect(hasRaced).toBe(true);
  await currentFolders(made);
});

test("a manifest that fails is a warning, and setting the property again mends it", async () => {
  const made = await memoryTable({ ...partitioned, data: [{ id: 1, part: "a" }] });
  const storage = intercept(made.store, (method, [key], proceed) =>
    method === "put" && key.startsWith(FOLDER) ? Promise.reject(new Error("No room.")) : proceed(),
  );
  const { warnings } = await (await made.open({ storage })).append([{ id: 2, part: "b" }]);
  expect(warnings).toEqual([failure("MANIFEST_FAILED")]);
  await made.table.setProperties(enabled);
  expect(await currentFolders(made)).toEqual(["part=a/", "part=b/"]);
});

test("what a manifest cannot express is refused, whichever comes first", async () => {
  const refused = failure("INVALID_PROPERTY", { property: PROPERTY });
  const vectors = { "delta.enableDeletionVectors": "true" };
  for (const other of [vectors, { "delta.columnMapping.mode": "name" }]) {
    for (const [first, second] of [
      [enabled, other],
      [other, enabled],
    ]) {
      const { table } = await memoryTable({ schema: "id int", properties: first });
      await expect(table.setProperties(second)).rejects.toEqual(refused);
    }
  }
  const made = await memoryTable({ data: [{ id: 1 }, { id: 2 }], properties: vectors });
  await made.table.delete({ where: "id = 1" });
  await made.table.setProperties({ "delta.enableDeletionVectors": "false" });
  await expect(made.table.setProperties(enabled)).rejects.toEqual(refused);
  await made.table.optimize({ purge: true });
  await made.table.setProperties(enabled);
  expect(await currentFolders(made)).toEqual([""]);
});
