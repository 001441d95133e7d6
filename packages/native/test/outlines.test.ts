import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openParquet, writeParquet } from "@varve/parquet";
import { afterAll, describe, expect, test } from "vitest";
import { loadNative } from "../src/index.ts";

const { kernels } = loadNative();
const scratch = mkdtempSync(join(tmpdir(), "varve-outlines-"));
afterAll(() => rmSync(scratch, { recursive: true }));

function numbersOf(contents) {
  const files = contents.map((bytes, at) => ({ path: join(scratch, String(at)), length: bytes.length }));
  for (const [at, { path }] of files.entries()) writeFileSync(path, contents[at]);
  return kernels.numberOutlines(files);
}

const fileOf = (count, options = {}) =>
  writeParquet(
    Array.from({ length: count }, (_, at) => ({ id: BigInt(at * count), tags: [`tag ${at}`] })),
    { dictionary: false, ...options },
  );

/** All that a reader may judge a file by. */
async function outlineOf(bytes) {
  const { metadata } = await openParquet(bytes);
  const varies = /^(numRows|numValues|total.*|.*Offset|.*Length|ordinal|encodingStats|sizeStatistics|fileBytes)$/;
  const text = (value) =>
    JSON.stringify(value, (key, part) =>
      key === "statistics" ? Object.keys(part) : varies.test(key) && key !== "typeLength" ? typeof part : part,
    );
  return text({ ...metadata, rowGroups: [...new Set(metadata.rowGroups.map(text))].sort() });
}

describe.runIf(process.platform === "linux" && (kernels !== undefined || process.env.CI === "true"))(
  "numberOutlines",
  () => {
    test("files share a number whatever their rows, and not across settings", async () => {
      const alike = [fileOf(3), fileOf(500), fileOf(500, { rowGroupRows: 100 })];
      const settings = [
        { checksums: true },
        { compression: "gzip" },
        { keyValueMetadata: { geo: "" } },
        { encoding: "DELTA_BINARY_PACKED" },
        { columns: [{ column: "id", bloomFilter: true }] },
        { schema: "id long not null, tags array<string>" },
      ];
      const files = await Promise.all([...alike, ...settings.map((options) => fileOf(3, options))]);
      expect([...(await numbersOf(files))]).toEqual([0, 0, 0, 1, 2, 3, 4, 5, 6]);
    });

    test("a file that is missing, cut short or empty has none", async () => {
      const whole = await fileOf(3);
      expect([...(await numbersOf([whole.subarray(0, -1), whole.subarray(-12), new Uint8Array(0)]))]).toEqual([
        -1, -1, -1,
      ]);
      expect([...(await kernels.numberOutlines([{ path: join(scratch, "none"), length: 99 }]))]).toEqual([-1]);
    });

    test("no flipped bit in a footer changes how a file is stored and keeps its number", async () => {
      const whole = await fileOf(3);
      const start = whole.length - 8 - Buffer.from(whole).readUInt32LE(whole.length - 8);
      const changed = Array.from({ length: (whole.length - start) * 8 }, (_, bit) =>
        whole.with(start + (bit >> 3), whole[start + (bit >> 3)] ^ (1 << (bit & 7))),
      );
      const [, ...numbers] = await numbersOf([whole, ...changed]);
      const same = changed.filter((_, at) => numbers[at] === 0);
      expect(same.length).toBeGreaterThan(100);
      const expected = await outlineOf(whole);
      // What is left out of an outline may be damaged, which is for whoever reads the file to find.
      const refused = (error) => (error.code === "CORRUPT_DATA" ? expected : error);
      for (const bytes of same) expect(await outlineOf(bytes).catch(refused)).toBe(expected);
    });
  },
);
