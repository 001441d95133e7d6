import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { openTable } from "@varve/table";
import { expect, test } from "vitest";
import { corpusPath } from "../../src/corpus.ts";
import { deltaRs } from "../../src/delta-rs.ts";
import { BACK_ENDS, scratchTables } from "../interop/support.ts";
import { bag, sparkFeeds } from "./support.ts";

const pathFor = scratchTables();
const FEED = "delta.enableChangeDataFeed";

/** The folders whose log mentions the change feed or holds a change file. */
function feedTables(root) {
  const commits = readdirSync(root, { recursive: true }).filter((name) => /(^|\/)_delta_log\/\d+\.json$/.test(name));
  const withFeed = commits.filter((name) =>
    /"delta\.enableChangeDataFeed":\s*"true"|"cdc":\s*\{/.test(readFileSync(join(root, name), "utf8")),
  );
  return [...new Set(withFeed.map((name) => name.split("/_delta_log/")[0]))].sort();
}

const tables = [];
for (const set of ["delta-rs", "delta-kernel-rs"]) {
  const root = await corpusPath(set);
  for (const folder of feedTables(root))
    tables.push([
      `${set} ${folder
        .replace(/\/delta$/, "")
        .split("/")
        .at(-1)}`,
      join(root, folder),
    ]);
}

/** The whole history, and each longest run of versions with one schema and the feed on. */
async function rangesOf(path) {
  const table = await openTable(path);
  const versions = (await table.history()).map(({ version }) => version).reverse();
  const runs = [];
  for (const version of versions) {
    const { properties, metadata } = await table.snapshot({ version });
    if (properties.get(FEED) !== "true") continue;
    const last = runs.at(-1);
    if (last?.to === version - 1 && last.schema === metadata.schemaString) last.to = version;
    else runs.push({ from: version, to: version, schema: metadata.schemaString });
  }
  const whole = { from: versions[0], to: versions.at(-1) };
  const ranges = runs.some(({ from, to }) => from === whole.from && to === whole.to) ? runs : [whole, ...runs];
  return ranges.map(({ from, to }) => ({ path, from, to }));
}

test("the corpus has change-feed tables in both sets", () => {
  expect(tables.filter(([name]) => name.startsWith("delta-rs")).length).toBeGreaterThanOrEqual(5);
  expect(tables.filter(([name]) => name.startsWith("delta-kernel-rs")).length).toBeGreaterThanOrEqual(16);
});

const SHORT_Z85 = "delta-kernel-rs cdf-table-with-dv";
const NO_FILES = "delta-kernel-rs table-with-cdf";
const pathOf = (wanted) => tables.find(([name]) => name === wanted)[1];

// A vector of version 5 ends in a short Z85 group as Rust writes one, which Spark takes for a row that does not exist.
test(`${SHORT_Z85}: the change feed is what delta-rs's versions differ by`, async () => {
  const path = pathOf(SHORT_Z85);
  const expected = [];
  for (let version = 0, before = []; version <= 6; version++) {
    const after = (await deltaRs.rows(path, { version })).map(({ value }) => value);
    const only = (these, those, type) =>
      these.filter((value) => !those.includes(value)).map((value) => `${version} ${type} ${value}`);
    expected.push(...only(before, after, "delete"), ...only(after, before, "insert"));
    before = after;
  }
  expect(expected).toContain("5 delete 3");
  for (const native of BACK_ENDS) {
    const rows = await (await openTable(path, { native })).changes({ from: 0 }).toArray();
    expect(rows.map((row) => `${row._commit_version} ${row._change_type} ${row.value}`).sort()).toEqual(
      expected.sort(),
    );
  }
});

// Its log names files that never were. Spark reads it in the latest schema, and so refuses even the empty version 3.
test(`${NO_FILES}: ranges with changes are refused, and those without are empty`, async () => {
  const table = await openTable(pathOf(NO_FILES));
  const read = (from, to) => table.changes({ from, to }).toArray();
  await expect(read(0, 1)).rejects.toMatchObject({ code: "CORRUPT_DATA" });
  await expect(read(2, 3)).rejects.toMatchObject({ code: "CHANGE_FEED_DISABLED", version: 2 });
  expect(await read(3, 4)).toEqual([]);
});

test.each(tables.filter(([name]) => name !== SHORT_Z85 && name !== NO_FILES))(
  "%s: the change feed is Spark's",
  async (name, original) => {
    // One table was edited after Hadoop wrote its hidden checksums, and Spark would stop at those.
    const path = pathFor(name);
    cpSync(original, path, {
      recursive: true,
      preserveTimestamps: true,
      filter: (file) => !/\/\.[^/]+\.crc$/.test(file),
    });
    const ranges = await rangesOf(path);
    const answers = await sparkFeeds(ranges);
    for (const native of BACK_ENDS) {
      const table = await openTable(path, { native });
      for (const [index, { from, to }] of ranges.entries()) {
        const { rows, error } = answers[index];
        const ours = await table
          .changes({ from, to })
          .toArray()
          .then(bag, ({ code }) => code);
        const refusal = expect.stringMatching(/^(CHANGE_FEED_DISABLED|SCHEMA_CHANGED|FILE_NOT_FOUND)$/);
        expect.soft(ours, `${from} to ${to}, native ${native}; ${error ?? ""}`).toEqual(rows ? bag(rows) : refusal);
      }
    }
  },
);
