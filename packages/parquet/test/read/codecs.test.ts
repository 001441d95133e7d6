import { gzipSync } from "node:zlib";
import snappyjs from "snappyjs";
import { expect, test, vi } from "vitest";
import { decompressGzip } from "../../src/codecs/gzip.ts";
import { decompressLz4Hadoop, decompressLz4Raw } from "../../src/codecs/lz4.ts";
import { decompressSnappy } from "../../src/codecs/snappy.ts";
import { decompressZstd } from "../../src/codecs/zstd/frames.ts";
import { loadZstdDecompressor, readParquet, writeParquet } from "../../src/index.ts";
import { Random, seeds } from "../write/random-files.ts";

const text = (bytes) => Buffer.from(bytes).toString("latin1");
const bytes = (...parts) => new Uint8Array(Buffer.concat(parts.map((part) => Buffer.from(part))));

function repetitive(random) {
  const words = Array.from({ length: 9 }, () => random.bytes(random.pick([1, 1, 2, 3, 5, 17, 70, 300])));
  const repeats = Array.from({ length: random.below(60) }, () =>
    Array(random.pick([1, 1, 30])).fill(random.pick(words)),
  );
  return bytes(...repeats.flat());
}

test("K6: snappy agrees with snappyjs, and refuses cut and overlong streams", () => {
  for (const seed of seeds(100)) {
    const random = new Random(seed);
    const plain = repetitive(random);
    const stream = snappyjs.compress(plain);
    expect(text(decompressSnappy(stream, plain.length))).toBe(text(plain));
    expect(() => decompressSnappy(stream.subarray(0, random.below(stream.length)), plain.length)).toThrow(/snappy/);
    expect(() => decompressSnappy(bytes(stream, [0, 0]), plain.length)).toThrow(/snappy/);
    expect(() => decompressSnappy(stream, plain.length + 1)).toThrow(/snappy/);
  }
});

test("snappy copies may have four-byte offsets, but not reach before the start", () => {
  expect(text(decompressSnappy(bytes([7, 4], "ab", [(4 << 2) | 3, 2, 0, 0, 0]), 7))).toBe("abababa");
  expect(() => decompressSnappy(bytes([7, 4], "ab", [(4 << 2) | 3, 3, 0, 0, 0]), 7)).toThrow(/snappy/);
});

test("K6: LZ4 comes bare, or in Hadoop's frames of one or more blocks", () => {
  const block = bytes([0x22], "ab", [2, 0, 0x10], "c");
  expect(text(decompressLz4Raw(block, 9))).toBe("ababababc");
  expect(text(decompressLz4Hadoop(block, 9))).toBe("ababababc");
  const sized = bytes([0, 0, 0, block.length], block);
  expect(text(decompressLz4Hadoop(bytes([0, 0, 0, 18], sized, sized, [0, 0, 0, 9], sized), 27))).toBe(
    "ababababc".repeat(3),
  );
  for (let end = 0; end < block.length; end++) expect(() => decompressLz4Raw(block.subarray(0, end), 9)).toThrow(/LZ4/);
});

test("K6: gzip without Node reads every member, and no more than was promised", () => {
  const large = new Random(1).bytes(70_000);
  const members = bytes(gzipSync(large), gzipSync("two"));
  expect(text(decompressGzip(members, 70_003))).toBe(`${text(large)}two`);
  expect(() => decompressGzip(members, 70_002)).toThrow();
});

test("K6: zstd reads every frame, though Node's decoder stops after the first", async () => {
  const frame = bytes([0x28, 0xb5, 0x2f, 0xfd, 0x20, 3, (3 << 3) | 1, 0, 0], "abc");
  const builtins = vi.spyOn(process, "getBuiltinModule").mockReturnValue({ zstdDecompressSync: () => bytes("abc") });
  const decompress = await loadZstdDecompressor().finally(() => builtins.mockRestore());
  expect(text(decompress(bytes(frame, frame), 6))).toBe("abcabc");
});

test("K6: zstd without Node reads every frame, and no more than was promised", () => {
  const magic = [0x28, 0xb5, 0x2f, 0xfd];
  const sized = bytes(magic, [0x20, 3, (3 << 3) | 1, 0, 0], "abc");
  const unsized = bytes(magic, [0, 0, (5 << 3) | 3, 0, 0], "z");
  const skippable = bytes([0x50, 0x2a, 0x4d, 0x18, 1, 0, 0, 0, 9]);
  expect(text(decompressZstd(bytes(sized, skippable, unsized), 8))).toBe("abczzzzz");
  expect(() => decompressZstd(sized, 2)).toThrow();
  expect(() => decompressZstd(unsized, 4)).toThrow();
  expect(() => decompressZstd(sized.subarray(0, -1), 3)).toThrow();
});

test("without Node, brotli is refused by name until a plug-in supplies it", async () => {
  const file = await writeParquet([{ a: 1 }], { compression: "brotli" });
  const { brotliDecompressSync } = process.getBuiltinModule("node:zlib");
  const builtIn = vi.spyOn(process, "getBuiltinModule").mockReturnValue(undefined);
  try {
    await expect(readParquet(file)).rejects.toMatchObject({ code: "UNSUPPORTED_FEATURE", feature: "brotli" });
    const codecs = { brotli: { decompress: (input) => brotliDecompressSync(input) } };
    expect(await readParquet(file, { codecs })).toEqual([{ a: 1 }]);
  } finally {
    builtIn.mockRestore();
  }
});
