import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { columnToValues } from "@varve/columnar";
import { decodePath } from "@varve/delta-protocol";
import { expect, test } from "vitest";
import { corpusPath } from "../../src/corpus.ts";
import { deltaRs } from "../../src/delta-rs.ts";
import { openLog, readRows } from "./own-reader.ts";

const data = join(await corpusPath("delta-rs"), "crates/test/tests/data");
const tables = readdirSync(data).filter(
  (name) => existsSync(join(data, name, "_delta_log")) && name !== "simple_table_features",
);

test.each(tables)("%s has delta-rs's version, columns and files", async (name) => {
  const { version, config, batches } = await openLog(join(data, name));
  const expected = await deltaRs.python(
    `table = deltalake.DeltaTable(input)
sizes = pa.table(table.get_add_actions()).to_pydict().get("size_bytes", [])
names = [uri.rsplit("/", 1)[-1] for uri in table.file_uris()]
result = dict(version=table.version(), columns=[f.name for f in table.schema().fields], files=sorted(names), bytes=sum(sizes))`,
    join(data, name),
  );
  const files = batches.flatMap((batch) => [...batch.adds()]);
  expect({
    version,
    columns: config.schema.fields.map((field) => field.name),
    files: files.map(({ path }) => decodePath(path).split("/").at(-1)).sort(),
    bytes: files.reduce((sum, { size }) => sum + size, 0),
  }).toEqual(expected);
});

test.each([
  "simple_table",
  "simple_table_with_checkpoint",
  "delta-0.8.0-special-partition",
  "delta-0.8.0-null-partition",
  "delta-2.2.0-partitioned-types",
  "table-with-dv-small",
  "table_with_column_mapping",
  "table_with_deletion_logs",
  "checkpoint-v2-table",
])("%s has delta-rs's integers and strings, read with hyparquet", async (name) => {
  const root = join(data, name);
  const { config, batches } = await openLog(root);
  const fields = config.schema.fields.filter(({ type }) => /^(int|string)/.test(type.kind));
  const rows = [];
  for (const batch of batches) {
    const partitions = new Map(
      config.partitionFields.map(({ name }) => [name, columnToValues(batch.partitionColumn(config, name))]),
    );
    for (let file = 0; file < batch.length; file++) {
      for (const row of await readRows(root, batch.addAt(file))) {
        rows.push(
          fields.map(({ name }) =>
            partitions.has(name) ? partitions.get(name)[file] : (row[config.physicalPath([name])[0]] ?? null),
          ),
        );
      }
    }
  }
  const expected = (await deltaRs.rows(root)).map((row) => fields.map(({ name }) => row[name]));
  expect(fields.length * rows.length).toBeGreaterThan(0);
  expect(rows.sort()).toEqual(expected.sort());
});

test("a malformed protocol is refused", async () => {
  await expect(openLog(join(data, "simple_table_features"))).rejects.toMatchObject({ code: "UNSUPPORTED_FEATURE" });
});
