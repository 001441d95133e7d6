import { readZstd } from "@varve/parquet";
import { expect, test } from "vitest";
import { xxhash64 } from "../../../packages/base/src/xxhash64.ts";
import { decompressZstd } from "../../../packages/parquet/src/codecs/zstd/frames.ts";
import { deltaRs } from "../../src/delta-rs.ts";

// libzstd, through pyarrow, on data that calls for every kind of block, table, literal and offset.
const FRAMES = `
import numpy as np
random = np.random.default_rng(input)
def sample(size):
    words = [random.bytes(random.integers(1, 40)) for _ in range(random.choice([2, 30, 3000]))]
    makers = [
        lambda: random.bytes(size),
        lambda: bytes(size),
        lambda: random.geometric(random.choice([0.02, 0.3, 0.9]), size).astype(np.uint8).tobytes(),
        lambda: random.integers(0, random.choice([2, 9, 200]), size, dtype=np.uint8).tobytes(),
        lambda: random.integers(0, 1000, size // 8 + 1).cumsum().tobytes(),
        lambda: b"".join(words[at] for at in random.integers(0, len(words), size // 20 + 1)),
        lambda: b"".join(words[at] + b"-" for at in random.integers(0, 2, size // 20 + 1)),
    ]
    return makers[random.integers(len(makers))]()[:size]
result = []
for size in [0, 1, 7, 60, 250, 300, 1100, 5000, 17_000, 70_000, 140_000, 400_000]:
    first = sample(size)
    for plain in [first, first + sample(size // 2) + first[size // 3 :]]:
        level = int(random.choice([-5, 1, 3, 7, 13, 19]))
        result.append([plain.hex(), pa.Codec("zstd", level).compress(plain, asbytes=True).hex()])`;

test.each([1, 2, 3, 4, 5, 6, 7, 8])("K6: the TypeScript zstd reads what libzstd writes, from seed %i", async (seed) => {
  const frames = await deltaRs.python(FRAMES, seed);
  expect(frames).toHaveLength(24);
  for (const [plain, packed] of frames.map((pair) => pair.map((hex) => Buffer.from(hex, "hex")))) {
    expect(Buffer.compare(decompressZstd(packed, plain.length), plain)).toBe(0);
    expect(() => decompressZstd(packed.subarray(0, -1), plain.length)).toThrow();
    if (plain.length > 0) expect(() => decompressZstd(packed, plain.length - 1)).toThrow();
  }
});

test("a frame's checksum is verified", () => {
  // One empty block. XXH64 of nothing is 0xef46db3751d8e999.
  const frame = (...checksum) => Uint8Array.of(0x28, 0xb5, 0x2f, 0xfd, 0x24, 0, 1, 0, 0, ...checksum);
  expect(decompressZstd(frame(0x99, 0xe9, 0xd8, 0x51), 0)).toHaveLength(0);
  expect(() => decompressZstd(frame(0x98, 0xe9, 0xd8, 0x51), 0)).toThrow(/zstd/);
});

const LONG_STREAM = `
import numpy as np
random = np.random.default_rng(1)
words = [random.bytes(random.integers(1, 40)) for _ in range(30_000)]
plain = b"".join(words[at] for at in random.integers(0, len(words), 200_000))
sink = pa.BufferOutputStream()
with pa.CompressedOutputStream(sink, "zstd") as stream:
    stream.write(plain)
result = [plain.hex(), sink.getvalue().to_pybytes().hex()]`;

test("a stream is read through its window, frame after frame, and its checksum is verified", async () => {
  const [plain, packed] = (await deltaRs.python(LONG_STREAM)).map((hex) => Buffer.from(hex, "hex"));
  const read = async (...parts) => {
    const [bytes, found] = [Buffer.concat(parts), []];
    async function* chunks() {
      for (let at = 0; at < bytes.length; at += 70_001) yield bytes.subarray(at, at + 70_001);
    }
    for await (const block of readZstd(chunks())) found.push(block);
    return Buffer.concat(found);
  };
  const hash = new Int32Array(2);
  xxhash64(plain, 0, plain.length, hash, 0);
  const checked = Buffer.concat([packed, new Uint8Array(hash.buffer, 0, 4)]);
  checked[4] |= 4;
  const skippable = Buffer.from("502a4d1802000000ffff", "hex");
  expect((await read(skippable, packed, checked)).equals(Buffer.concat([plain, plain]))).toBe(true);
  const altered = Buffer.from(checked);
  altered[altered.length - 1] ^= 1;
  for (const bad of [[altered], [checked.subarray(0, -1)], [packed.subarray(0, 5000)], [packed, Buffer.from("x")]])
    await expect(read(...bad)).rejects.toMatchObject({ code: "CORRUPT_DATA" });
});
