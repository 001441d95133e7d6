import { readdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import {
  DeletionVectorFileBuilder,
  decodeDeletionVector,
  locateDeletionVector,
  Roaring32,
  Roaring64,
} from "@varve/deletion-vectors";
import { expect, test } from "vitest";
import { corpusPath } from "../../src/corpus.ts";

const sample = async (name) => readFile(join(await corpusPath("RoaringFormatSpec"), name));
const range = (start, end, step = 1) =>
  Array.from({ length: Math.ceil((end - start) / step) }, (_, i) => start + i * step);

const known32 = [range(0, 100_000, 1000), range(300_000, 600_000, 3), range(700_000, 800_000)].flat();
const bucket = [range(0, 0x9001), range(0xa000, 0x10001), 0x20000, 0x20005, range(0x80000, 0x90000, 2)].flat();

test.each([
  ["testdata/bitmapwithruns.bin", Roaring32, known32],
  ["testdata/bitmapwithoutruns.bin", Roaring32, known32],
  ["testdata64/bitmap64.bin", Roaring64, [range(0, 2 ** 16, 2), range(2 ** 32, 2 ** 32 + 1e6), 2 ** 48].flat()],
  ["testdata64/portable_bitmap64.bin", Roaring64, bucket.concat(bucket.map((value) => value + 2 ** 32))],
])("%s holds its known values, and is written back byte for byte", async (name, Bitmap, known) => {
  const bytes = await sample(name);
  const bitmap = Bitmap.deserialize(bytes);
  const values = bitmap.toArray();
  expect(values.length).toBe(known.length);
  expect(values.findIndex((value, i) => value !== known[i])).toBe(-1);
  expect(bytes.equals(bitmap.serialize())).toBe(true);
});

test("the known values encode to the sample with runs", async () => {
  expect((await sample("testdata/bitmapwithruns.bin")).equals(Roaring32.from(known32).serialize())).toBe(true);
});

test("the vector files of delta-rs's golden tables decode, and their rows encode to the same bytes", async () => {
  const root = await corpusPath("delta-rs");
  const names = await readdir(root, { recursive: true });
  const unchecked = new Set(names.filter((name) => /deletion_vector_.*\.bin$/.test(name)));
  expect(unchecked.size).toBeGreaterThan(10);
  const tables = new Set([...unchecked].map((name) => dirname(name)));
  for (const log of names.filter((name) => /\d\.json$/.test(name) && tables.has(dirname(dirname(name))))) {
    for (const line of (await readFile(join(root, log), "utf8")).trim().split("\n")) {
      const descriptor = JSON.parse(line).add?.deletionVector;
      if (!descriptor) continue;
      const { path, start, end } = locateDeletionVector(descriptor);
      const name = join(dirname(dirname(log)), path);
      const file = await readFile(join(root, name));
      const rows = decodeDeletionVector(descriptor, file.subarray(start, end));
      const builder = new DeletionVectorFileBuilder(path.slice(-40, -4));
      expect(builder.add(rows)).toEqual({ ...descriptor, offset: 1 });
      expect(file.subarray(descriptor.offset, end).equals(builder.toBytes().subarray(1)), name).toBe(true);
      unchecked.delete(name);
    }
  }
  // No commit refers to this one.
  expect([...unchecked]).toEqual([expect.stringContaining("deletion_vector_7fa0092e")]);
});
