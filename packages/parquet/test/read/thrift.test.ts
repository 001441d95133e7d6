import { expect, test } from "vitest";
import { decodeThrift } from "../../src/thrift/decode.ts";
import { encodeThrift } from "../../src/thrift/encode.ts";
import { bool, i64, list, string, struct } from "../../src/thrift/types.ts";

const RECORD = struct("Record", {
  size: [1, i64, "required"],
  flags: [2, list(bool)],
  no: [3, bool],
  name: [40, string],
});

test("J6: both directions follow the compact protocol, past 32 bits too", () => {
  const value = { size: 2 ** 32, flags: [true, false], no: false, name: "\uFEFF" };
  const bytes = Uint8Array.of(
    0x16,
    0x80,
    0x80,
    0x80,
    0x80,
    0x20,
    0x19,
    0x21,
    1,
    2,
    0x12,
    8,
    80,
    3,
    0xef,
    0xbb,
    0xbf,
    0,
  );
  expect(encodeThrift(RECORD, value)).toEqual(bytes);
  expect(decodeThrift(RECORD, bytes)).toEqual({ value, end: bytes.length });
  for (let end = 0; end < bytes.length; end++)
    expect(() => decodeThrift(RECORD, bytes.subarray(0, end))).toThrow(/short/);
});

test("K8: unknown fields of every type are skipped", () => {
  const unknown = [
    [0x41],
    [0x13, 7],
    [0x17, ...Array(8).fill(1)],
    [0x1b, 1, 0x85, 1, 97, 2],
    [0x1c, 0x11, 0x1a, 0x21, 1, 2, 0],
  ];
  expect(decodeThrift(RECORD, Uint8Array.of(0x16, 1, ...unknown.flat(), 0)).value).toEqual({ size: -1 });
});

test("K8: missing fields, false counts and endless nesting are refused", () => {
  expect(() => decodeThrift(RECORD, Uint8Array.of(0))).toThrow(/lacks its size/);
  expect(() => decodeThrift(RECORD, Uint8Array.of(0x29, 0xf1, 0xff, 0xff, 0xff, 0x7f, 0))).toThrow(/short/);
  expect(() => decodeThrift(RECORD, new Uint8Array(100_000).fill(0x5c))).toThrow(/deeply/);
});
