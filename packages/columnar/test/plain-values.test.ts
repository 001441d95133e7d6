import { expect, test } from "vitest";
import { batchFromRows, batchToRows, columnFromValues, columnToValues, parseSchema, RowCopies } from "../src/index.ts";

const typeOf = (text) => parseSchema(`v ${text}`).fields[0].type;

function* numbers(count) {
  for (let state = 7n, at = 0; at < count; at++) {
    state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n);
    yield BigInt.asIntN(64, state) >> BigInt(at % 64);
  }
}

test.each([0, 2, 7, 15, 18])("decimals of scale %i keep every digit on both sides of 2^53", (scale) => {
  for (const unscaled of [
    ...numbers(640),
    2n ** 53n - 1n,
    2n ** 53n + 1n,
    -(2n ** 53n) - 1n,
    2n ** 64n + 5n,
    10n ** 15n,
  ]) {
    const digits = String(unscaled < 0n ? -unscaled : unscaled).padStart(scale + 1, "0");
    const text = (unscaled < 0n ? "-" : "") + (scale ? `${digits.slice(0, -scale)}.${digits.slice(-scale)}` : digits);
    const column = columnFromValues(typeOf(`decimal(38,${scale})`), [null, text]);
    expect([...column.values.subarray(2)]).toEqual([BigInt.asIntN(64, unscaled), unscaled >> 64n]);
    expect([columnToValues(column), columnToValues(column, "loose")]).toEqual([
      [null, text],
      [null, Number(text)],
    ]);
  }
});

test.each(["1.234", "1000", "", "-", ".", "1.2.3", " 1"])("decimal(5,2) refuses %j", (text) => {
  expect(() => columnFromValues(typeOf("decimal(5,2)"), [text])).toThrow("is not a valid decimal");
});

test("timestamps and dates agree with JavaScript's own calendar", () => {
  for (const number of numbers(2000)) {
    const millis = Number((number * 7919n) % 60_000_000_000_000n);
    const [iso, tail] = [new Date(millis).toISOString(), Math.abs(millis % 997)];
    const text = iso.replace("Z", `${String(tail).padStart(3, "0")}Z`);
    const column = columnFromValues(typeOf("timestamp"), [text, new Date(millis)]);
    expect([...column.values]).toEqual([BigInt(millis) * 1000n + BigInt(tail), BigInt(millis) * 1000n]);
    expect(columnToValues(column)).toEqual([text, iso.replace("Z", "000Z")]);
    const dates = columnFromValues(typeOf("date"), [iso.slice(0, 10)]);
    expect([dates.values[0], ...columnToValues(dates)]).toEqual([Math.floor(millis / 864e5), iso.slice(0, 10)]);
  }
});

test("halves of a surrogate pair in two rows do not make a character", () => {
  expect(() => columnFromValues(typeOf("string"), ["\ud83d", "\ude00"])).toThrow("surrogate");
});

test.each([
  [[{ a: 1, b: "x" }, { b: "é" }, {}, { b: null, a: 2, c: [1] }]],
  [[{ a: 1 }, { A: 2 }, Object.assign(Object.create(null), { a: 3 })]],
  [[{ a: 1, other: undefined }]],
])("copies of rows give the batch that the rows do: %j", (rows) => {
  const schema = parseSchema("a int, b string, c array<int>, d long");
  const expected = batchToRows(batchFromRows(rows, schema));
  const copies = new RowCopies(2);
  for (const row of rows) copies.add(row);
  for (const row of rows) Object.assign(row, { a: 9 }).c?.push(9);
  expect(batchToRows(copies.toBatch(schema))).toEqual(expected);
});

test("copies of nested values give the values and the errors that the rows do", () => {
  const schema = parseSchema("s struct<a: int, l: array<struct<x: string>>>, m map<string, array<int>>, v variant");
  const draws = numbers(1e6);
  const pick = (...choices) => choices[Number(BigInt.asUintN(16, draws.next().value ^ 0x5bd1n)) % choices.length]();
  const some = (make) =>
    pick(
      () => [],
      () => [make()],
      () => [make(), make()],
      () => null,
    );
  const item = () =>
    pick(
      () => ({ x: "a" }),
      () => ({ x: null }),
      () => ({}),
      () => ({ X: "b" }),
      () => null,
    );
  const ints = () =>
    some(() =>
      pick(
        () => 1,
        () => 2,
        () => null,
      ),
    );
  const rare = (odd, usual) => pick(odd, ...Array(22).fill(usual));
  const struct = () =>
    rare(
      () =>
        pick(
          () => ({ l: some(item), a: 2 }),
          () => ({ a: "no" }),
          () => ({ b: 1 }),
        ),
      () => ({ a: 1, l: some(item) }),
    );
  const map = () =>
    rare(
      () => ({ z: ints(), a: ints() }),
      () =>
        new Map(
          some(() => [
            pick(
              () => "k",
              () => "j",
            ),
            ints(),
          ]),
        ),
    );
  const outcome = (make) => {
    try {
      return batchToRows(make());
    } catch (error) {
      return error.message;
    }
  };
  for (let round = 0; round < 300; round++) {
    const rows = Array.from({ length: 6 }, () => ({
      s: pick(struct, struct, () => undefined),
      m: map(),
      v: pick(struct, ints),
    }));
    const expected = outcome(() => batchFromRows(rows, schema));
    const copies = new RowCopies();
    for (const row of rows) copies.add(row);
    for (const { s } of rows) s?.l?.push(7);
    expect(outcome(() => copies.toBatch(schema))).toEqual(expected);
  }
});

test("a value that holds itself many times over is refused at once", () => {
  const loop = {};
  for (const name of "abcdefgh") loop[name] = loop;
  const copies = new RowCopies();
  copies.add({ v: loop });
  expect(() => copies.toBatch(parseSchema("v variant"))).toThrow(/deep|itself/);
});
