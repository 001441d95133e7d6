import { xxhash64 } from "@varve/base";
import { encodeUtf8 } from "@varve/columnar";
import { compressors } from "hyparquet-compressors";
import snappy from "snappyjs";
import { expect, test } from "vitest";
import { compressLz4 } from "../../src/codecs/compress-lz4.ts";
import { compressSnappy } from "../../src/codecs/compress-snappy.ts";
import { writeDeltaPacked } from "../../src/encode/delta.ts";
import { packBits, writeHybrid } from "../../src/encode/hybrid.ts";
import { Output } from "../../src/output.ts";
import { truncateMax, truncateMin } from "../../src/write/truncate.ts";
import { Random, seeds } from "./random-files.ts";

function written(write: (out: Output) => void): Uint8Array {
  const out = new Output();
  write(out);
  return out.written();
}

test("bit packing gives the specification's example", () => {
  const bytes = written((out) => packBits(out, Int32Array.from(seeds(8)), 0, 8, 3));
  expect([...bytes]).toEqual([0b10001000, 0b11000110, 0b11111010]);
});

test.each(seeds(32, 1))("J6: packing at width %i agrees with a BigInt model", (width) => {
  const random = new Random(width);
  const values = seeds(21).map(() => random.below(2 ** width));
  const bytes = written((out) => packBits(out, Int32Array.from(values), 0, 21, width));
  expect(bytes.length).toBe(3 * width);
  expect(bytes.reduceRight((all, byte) => (all << 8n) | BigInt(byte), 0n)).toBe(
    values.reduceRight((all, value) => (all << BigInt(width)) | BigInt(value), 0n),
  );
});

test.each([
  [9, 0x155, [0x55, 1]],
  [17, 0x10203, [3, 2, 1]],
  [32, -2, [254, 255, 255, 255]],
])("K3: a repeated value of width %i takes whole little-endian bytes", (width, value, stored) => {
  expect([...written((out) => writeHybrid(out, new Int32Array(10).fill(value), 0, 10, width))]).toEqual([
    20,
    ...stored,
  ]);
});

test("K8: deltas wrap at the type's width, and unused miniblocks have no body", () => {
  const longs = new Int32Array(BigInt64Array.of(2n ** 63n - 1n, -(2n ** 63n)).buffer);
  const largest = [254, ...Array(8).fill(255), 1];
  expect([...written((out) => writeDeltaPacked(out, longs, 2))]).toEqual([128, 1, 4, 2, ...largest, 2, 0, 0, 0, 0]);
});

test.each([
  ["", 0xef46db3751d8e999n],
  ["a", 0xd24ec4f1a98c6e5bn],
  ["abc", 0x44bc2cf5ad770999n],
  ["The quick brown fox jumps over the lazy dog", 0x0b242d361fda71bcn],
])("XXH64 of %j is the published value", (text, expected) => {
  const hash = new Int32Array(2);
  xxhash64(encodeUtf8(`<${text}>`), 1, text.length + 1, hash, 0);
  expect(new BigUint64Array(hash.buffer)[0]).toBe(expected);
});

test("K6: no input compresses to one zero byte", () => {
  for (const compress of [compressSnappy, compressLz4]) {
    expect([...written((out) => compress(new Uint8Array(0), out))]).toEqual([0]);
  }
});

test.each([1, 4, 12, 13, 61, 300, 65_535, 65_536, 65_540, 200_000])("K6: other decoders read %i bytes", (length) => {
  const random = new Random(length);
  const noise = random.bytes(length);
  const echoes = noise.slice();
  for (let at = 8; at < length; at += random.below(150)) {
    const from = Math.max(0, at - 1 - random.below(random.pick([4, 3000, 90_000])));
    echoes.copyWithin(at, from, from + random.below(300));
  }
  for (const input of [noise, echoes, new Uint8Array(length)]) {
    const snapped = written((out) => compressSnappy(input, out));
    expect(Buffer.compare(snappy.uncompress(snapped), input)).toBe(0);
    expect(snapped.length).toBeLessThanOrEqual(snappy.compress(input).length * 1.05 + 4);
    const lz4 = written((out) => compressLz4(input, out));
    expect(Buffer.compare(compressors.LZ4_RAW(lz4, length), input)).toBe(0);
  }
});

test.each([
  ["ab", "ab", "ab"],
  ["abc", "ab", "abc"],
  ["abcd", "ab", "abd"],
  ["a😀bc", "a😀", "a😀c"],
  ["ab\u{d7ff}z", "ab", "ab\u{e000}"],
  ["ab\u{7f}zz", "ab", "ab\u{80}"],
  ["ab\u{10ffff}cd", "ab", "ab\u{10ffff}d"],
  ["ab\u{10ffff}\u{10ffff}", "ab", "ab\u{10ffff}\u{10ffff}"],
])("K7: the bounds of %j are cut between characters, and the max is rounded up", (text, min, max) => {
  expect([...truncateMin(encodeUtf8(text), 2, true)]).toEqual([...encodeUtf8(min)]);
  expect([...truncateMax(encodeUtf8(text), 2, true)]).toEqual([...encodeUtf8(max)]);
});
