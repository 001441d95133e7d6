import { expect, test } from "vitest";
import {
  DeletionVectorFileBuilder,
  decodeDeletionVector,
  decodeZ85,
  deletionVectorId,
  encodeZ85,
  inlineDeletionVector,
  locateDeletionVector,
  Roaring32,
  Roaring64,
} from "../src/index.ts";

const UUID = "d2c639aa-8816-431a-aaf6-d3fe2512ff61";
const code = (name) => expect.objectContaining({ code: name });
const hex = (bytes) => Buffer.from(bytes).toString("hex");

function decodeFrom(file, descriptor) {
  const { start, end } = locateDeletionVector(descriptor);
  return decodeDeletionVector(descriptor, file.subarray(start, end));
}

test("D1: a file is a version, then each vector's length, data and checksum", () => {
  const builder = new DeletionVectorFileBuilder(UUID);
  const sets = [[0], [3, 4, 2 ** 32], []];
  const descriptors = sets.map((rows) => builder.add(Roaring64.from(rows)));
  const file = builder.toBytes();
  expect(descriptors[0]).toMatchObject({ storageType: "u", offset: 1, sizeInBytes: 34, cardinality: 1 });
  expect(descriptors[1].offset).toBe(43);
  expect([hex(file.subarray(0, 9)), hex(file.subarray(39, 43))]).toEqual(["0100000022d1d33964", "f7a6b4b5"]);
  expect([builder.byteLength, builder.vectorCount]).toEqual([file.length, 3]);
  expect(descriptors.map((descriptor) => decodeFrom(file, descriptor).toArray())).toEqual(sets);
});

test("D1: any changed byte, a cut file, and a wrong size or cardinality are errors that name the file", () => {
  const builder = new DeletionVectorFileBuilder(UUID);
  const descriptor = builder.add(Roaring64.from([3, 4, 7]));
  const file = builder.toBytes();
  const damaged = expect.objectContaining({ code: "CORRUPT_DATA", path: builder.path });
  for (let at = 1; at < file.length; at++) {
    expect(() => decodeFrom(file.with(at, file[at] ^ 1), descriptor)).toThrow(damaged);
    expect(() => decodeFrom(file.subarray(0, at), descriptor)).toThrow(damaged);
  }
  expect(() => decodeFrom(file.with(0, 2), descriptor)).toThrow(code("UNSUPPORTED_FEATURE"));
  expect(() => decodeFrom(file, { ...descriptor, cardinality: 2 })).toThrow(damaged);
  expect(() => decodeFrom(file, { ...descriptor, sizeInBytes: 30 })).toThrow(damaged);
  expect(() => decodeFrom(file, { ...descriptor, offset: -1 })).toThrow(code("CORRUPT_DATA"));
  expect(() => decodeDeletionVector(descriptor)).toThrow(code("INVALID_VALUE"));
});

test("D2: the set {0} inline is padded, and cut back to its size", () => {
  const descriptor = {
    storageType: "i",
    pathOrInlineDv: "^Bg9^0rr910000000000iXQKl0rr91000005c8Xg00000",
    sizeInBytes: 34,
    cardinality: 1,
  };
  expect(inlineDeletionVector(Roaring64.from([0]))).toStrictEqual(descriptor);
  expect(locateDeletionVector(descriptor)).toBeUndefined();
  expect(decodeDeletionVector(descriptor).toArray()).toEqual([0]);
  expect(() => decodeDeletionVector({ ...descriptor, sizeInBytes: 40 })).toThrow(code("CORRUPT_DATA"));
});

test("D2: the older magic number is read little-endian only", () => {
  const bitmap = Roaring32.from([3, 4]).serialize();
  const size = Uint32Array.of(bitmap.length);
  const parts = [Uint32Array.of(1681511376, 2), size, bitmap, size, bitmap];
  const data = Buffer.concat(parts.map((part) => new Uint8Array(part.buffer)));
  const inline = () => ({
    storageType: "i",
    pathOrInlineDv: encodeZ85(data),
    sizeInBytes: data.length,
    cardinality: 4,
  });
  expect(decodeDeletionVector(inline()).toArray()).toEqual([3, 4, 2 ** 32 + 3, 2 ** 32 + 4]);
  data.subarray(0, 12).swap32();
  expect(() => decodeDeletionVector(inline())).toThrow(/magic number/);
});

test("D3: a relative path is not percent-decoded, an absolute one is, and other types are refused", () => {
  const stored = {
    storageType: "u",
    pathOrInlineDv: "ab^-aqEH.-t@S}K{vb[*k^",
    offset: 4,
    sizeInBytes: 40,
    cardinality: 6,
  };
  const path = `ab/deletion_vector_${UUID}.bin`;
  expect(locateDeletionVector(stored)).toEqual({ path, uri: undefined, start: 4, end: 52 });
  expect(locateDeletionVector({ ...stored, pathOrInlineDv: `%20${stored.pathOrInlineDv}` }).path).toBe(`%20${path}`);
  const uri = "s3://lake/a%20b+%2520/v.bin";
  expect(locateDeletionVector({ ...stored, storageType: "p", pathOrInlineDv: uri })).toMatchObject({
    path: "s3://lake/a b+%20/v.bin",
    uri,
  });
  expect(() => locateDeletionVector({ ...stored, storageType: "x" })).toThrow(code("UNSUPPORTED_FEATURE"));
  const builder = new DeletionVectorFileBuilder(UUID.toUpperCase(), "ab");
  expect([builder.path, builder.add(Roaring64.from([1])).pathOrInlineDv]).toEqual([path, stored.pathOrInlineDv]);
  expect(deletionVectorId(stored)).toBe("uab^-aqEH.-t@S}K{vb[*k^@4");
  expect(deletionVectorId({ ...stored, offset: undefined })).toBe("uab^-aqEH.-t@S}K{vb[*k^");
});

test("a builder refuses a bad UUID, a prefix that leaves the table, and a 32-bit bitmap", () => {
  expect(() => new DeletionVectorFileBuilder("abc")).toThrow(code("INVALID_VALUE"));
  expect(() => new DeletionVectorFileBuilder(UUID, "../x")).toThrow(code("INVALID_VALUE"));
  expect(() => new DeletionVectorFileBuilder(UUID).add(Roaring32.from([1]))).toThrow(code("INVALID_VALUE"));
});

test("Z85 may end in a short group marked as Rust's z85 crate marks it, where the length agrees", () => {
  expect(hex(decodeZ85("Hello##093", 6))).toBe("864fd26f0300");
  for (const length of [undefined, 7, 8]) expect(() => decodeZ85("Hello##093", length)).toThrow(code("CORRUPT_DATA"));
});

test("Z85 matches its specification's example, and refuses what is not Z85", () => {
  expect(encodeZ85(Buffer.from("864fd26fb559f75b", "hex"))).toBe("HelloWorld");
  expect(hex(decodeZ85("HelloWorld"))).toBe("864fd26fb559f75b");
  for (const text of ["Hell", "Hell`", "Hellé", "#####"]) expect(() => decodeZ85(text)).toThrow(code("CORRUPT_DATA"));
});
