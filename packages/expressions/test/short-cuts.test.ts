import { batchFromRows, bytesColumn, columnToValues, parseSchema } from "@varve/columnar";
import fc from "fast-check";
import { expect, test } from "vitest";
import { decimalAtScale, shortAtScale } from "../src/decimals.ts";
import { bindExpression, evaluate } from "../src/index.ts";
import { textReader } from "../src/text-reader.ts";

function neighbour(value, steps) {
  const bits = new BigInt64Array(Float64Array.of(value).buffer);
  bits[0] += BigInt(steps);
  return new Float64Array(bits.buffer)[0];
}

test("a double rounds as its shortest text does, at ties and beside them", () => {
  const nearTie = fc
    .tuple(
      fc.bigInt(-(10n ** 15n), 10n ** 15n),
      fc.nat(15),
      fc.nat(22),
      fc.constantFrom(0, 5),
      fc.integer({ min: -2, max: 2 }),
    )
    .map(([digits, cut, scale, last, steps]) => [
      neighbour(Number(`${digits >> BigInt(3 * cut)}${last}e-${scale + 1}`), steps),
      scale,
    ]);
  const anywhere = fc.tuple(fc.double({ noNaN: true, min: -1e15, max: 1e15 }), fc.nat(22));
  let answered = 0;
  for (const [value, scale] of fc.sample(fc.oneof(nearTie, nearTie, anywhere), { seed: 3, numRuns: 30_000 })) {
    for (const rounding of ["halfUp", "halfEven"]) {
      const short = shortAtScale(value, scale, rounding);
      if (Number.isNaN(short)) continue;
      answered++;
      if (!Object.is(short, Number(decimalAtScale(String(value), scale, rounding))))
        expect.fail(`${value} at scale ${scale}, ${rounding}, gave ${short}`);
    }
  }
  expect(answered).toBeGreaterThan(40_000);
});

test("texts read the same in turn, at random and in any script", () => {
  const texts = fc.sample(fc.oneof(fc.string(), fc.string({ unit: "binary" }), fc.constant("\ufeffa")), {
    seed: 1,
    numRuns: 900,
  });
  for (const rows of [texts, texts.map((text) => text.replace(/[^ -~]/g, "")), texts.map((text) => text.repeat(90))]) {
    const read = textReader(
      batchFromRows(
        rows.map((s) => ({ s })),
        parseSchema("s string"),
      ).columns[0],
    );
    const order = [...rows.keys(), ...rows.map((_, at) => (at * 389) % rows.length)];
    expect(order.map(read)).toEqual(order.map((row) => rows[row]));
  }
});

test("a character that is split between two rows is an error in those rows alone", () => {
  const data = Uint8Array.of(...Buffer.from("abcdefgh"), 0xc3, 0xa9, 0x69);
  const read = textReader(
    bytesColumn(
      { kind: "string" },
      Int32Array.from({ length: 12 }, (_, at) => at),
      data,
    ),
  );
  expect([0, 1, 2, 3, 4, 5, 6, 7, 10].map(read).join("")).toBe("abcdefghi");
  for (const row of [8, 9]) expect(() => read(row)).toThrow(/not valid UTF-8/);
});

test("a pattern starts afresh in each row", () => {
  const batch = batchFromRows([{ s: "xx12" }, { s: "3😀" }, { s: "" }], parseSchema("s string"));
  const values = (text) => columnToValues(evaluate(bindExpression(text, batch.schema), batch));
  expect(values("regexp_extract(s, '([0-9])')")).toEqual(["1", "3", ""]);
  expect(values("regexp_extract_all(s, '([0-9])')")).toEqual([["1", "2"], ["3"], []]);
  expect(values("regexp_replace(s, 'x+', '-')")).toEqual(["-12", "3😀", ""]);
});
