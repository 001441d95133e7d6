import { batchFromRows, parseSchema } from "../src/index.ts";

/** For each type, values at its extremes. */
const SAMPLES = [
  ["void", [null, null]],
  ["boolean", [true, false]],
  ["byte", [-128, 127]],
  ["short", [-32768, 32767]],
  ["int", [-(2 ** 31), 2 ** 31 - 1]],
  ["long", [-(2n ** 63n), 2n ** 63n - 1n]],
  ["uint8", [0, 255]],
  ["uint16", [0, 65535]],
  ["uint32", [0, 2 ** 32 - 1]],
  ["uint64", [0n, 2n ** 64n - 1n]],
  ["float16", [1.5, -65504]],
  ["float", [Number.NaN, -0.25]],
  ["double", [Number.NEGATIVE_INFINITY, 5e-324]],
  ["string", ["\uFEFF😀 longer than twelve bytes", ""]],
  ["binary", [Uint8Array.of(0, 255), new Uint8Array(0)]],
  ["binary(2)", [Uint8Array.of(1, 2), Uint8Array.of(255, 0)]],
  ["uuid", ["f24f9b64-81fa-49d1-b74e-8c09a6e31c56", "00000000-0000-0000-0000-000000000001"]],
  ["decimal(38,2)", [`-${"9".repeat(36)}.99`, `${"9".repeat(36)}.99`]],
  ["decimal(76,0)", [`-${"9".repeat(76)}`, "1"]],
  ["date", ["0001-01-01", "9999-12-31"]],
  ["time(3)", ["00:00:00.000", "23:59:59.999"]],
  ["time(9)", ["00:00:00.000000001", "23:59:59.999999999"]],
  ["timestamp", ["0001-01-01T00:00:00.000000Z", "9999-12-31T23:59:59.999999Z"]],
  ["timestamp_ntz(9)", ["1969-12-31T23:59:59.999999999", "2024-06-15T19:30:45.000000001"]],
  ["interval day to second", [-1n, 2n ** 62n]],
  ["interval year to month", [-13, 7]],
  [
    "interval",
    [
      { months: 1, days: 2, milliseconds: 2 ** 32 - 1 },
      { months: 0, days: 0, milliseconds: 0 },
    ],
  ],
  ["array<string>", [["a", null], []]],
  [
    "map<string, array<int>>",
    [
      new Map([
        ["k", [1, null]],
        ["é", null],
      ]),
      new Map(),
    ],
  ],
  [
    "struct<a: int not null, b: struct<c: string>>",
    [
      { a: 1, b: { c: null } },
      { a: 2, b: null },
    ],
  ],
  ["variant", [{ a: [1, "b"] }, 5n]],
];

/** Eleven rows with nulls, in one column for each type that `keep` lets through. A column is named as its type. */
export function sampleBatch(keep = (_type) => true) {
  const samples = SAMPLES.filter(([type]) => keep(type));
  const schema = parseSchema(samples.map(([type]) => `\`${type}\` ${type}`).join(", "));
  const rows = Array.from({ length: 11 }, (_, row) =>
    Object.fromEntries(samples.map(([type, values]) => [type, values[row % 3] ?? null])),
  );
  return { rows, batch: batchFromRows(rows, schema) };
}

/**
 * Changes a few bytes of `bytes`, `count` times over. `check` must pass, or fail with one of the documented codes.
 * Returns how many mutants were refused.
 */
export function mutate(bytes, count, check) {
  let state = bytes.length;
  const random = (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  let refused = 0;
  for (let round = 0; round < count; round++) {
    const mutant = new Uint8Array(bytes);
    for (let edits = 1 + random(3); edits > 0; edits--) {
      const at = random(bytes.length);
      mutant[at] = [0, 0x7f, 0x80, 0xff, mutant[at] + 1, mutant[at] - 1, random(256)][random(7)];
    }
    try {
      check(mutant);
    } catch (error) {
      if (!/^(CORRUPT_DATA|UNSUPPORTED_FEATURE|LIMIT_EXCEEDED|COLUMN_TOO_LARGE|INVALID_VALUE)$/.test(error.code))
        throw error;
      refused++;
    }
  }
  return refused;
}

/** Asserts, in the plainest way, what column.ts promises of a column. */
export function checkInvariants(column) {
  const require = (holds, what) => {
    if (!holds) throw new Error(`A ${column.layout} column breaks its invariant: ${what}`);
  };
  const rows = Array.from({ length: column.length }, (_, row) => row);
  const isNull = (row) => column.validity !== null && !((column.validity[row >> 3] >> (row & 7)) & 1);
  require(rows.filter(isNull).length === column.nullCount, "null count");
  require((column.validity === null) === (column.nullCount === 0), "validity");
  if (column.offsets) {
    const { offsets } = column;
    require(offsets.length === column.length + 1 && offsets[0] >= 0, "first offset");
    require(rows.every((row) => offsets[row] <= offsets[row + 1]), "order");
    require(offsets.at(-1) <= (column.data ?? column.child).length, "last offset");
    const text = (row) => Buffer.from(column.data.subarray(offsets[row], offsets[row + 1]));
    require(column.type.kind !== "string" ||
      rows.every((row) => Buffer.from(text(row).toString()).equals(text(row))), "UTF-8");
  }
  if (column.indices) {
    const inRange = (index, row) => (isNull(row) ? index === 0 : index >= 0 && index < column.dictionary.length);
    require(column.indices.every(inRange) && column.dictionary.nullCount === 0, "indices");
  }
  require((column.children ?? []).every((child) => child.length === column.length), "children");
  for (const child of [column.child, column.dictionary, column.children].flat()) if (child) checkInvariants(child);
}
