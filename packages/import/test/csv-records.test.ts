import fc from "fast-check";
import { expect, test } from "vitest";
import { RecordReader } from "../src/csv-records.ts";

const text = (units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 5 });
const cell = fc.oneof(
  fc.record({ value: text(["a", "é"]), isQuoted: fc.constant(false), padding: fc.constantFrom("", " ") }),
  fc.record({
    value: text(["a", '"', ",", " ", "\n", "\r\n"]),
    isQuoted: fc.constant(true),
    padding: fc.constantFrom("", " "),
  }),
);
const row = fc.record({ cells: fc.array(cell, { minLength: 1, maxLength: 4 }), end: fc.constantFrom("\n", "\r\n") });

test("cells, quotes and lines are the same wherever the chunks end", () => {
  const property = fc.property(fc.array(row, { maxLength: 6 }), fc.integer({ min: 1, max: 40 }), (rows, size) => {
    let csv = "";
    const expected = rows.map(({ cells, end }) => {
      const line = csv.split("\n").length;
      csv +=
        cells
          .map(
            ({ value, isQuoted, padding }) =>
              padding + (isQuoted ? `"${value.replaceAll('"', '""')}"` : value) + padding,
          )
          .join(",") + end;
      const quoted = cells.map(({ isQuoted }) => isQuoted);
      const spaced = cells.map(({ value, isQuoted, padding }) => (padding && !isQuoted ? ` ${value} ` : undefined));
      return {
        line,
        cells: cells.map(({ value, isQuoted }) => (isQuoted ? value : value || null)),
        quoted: quoted.includes(true) ? quoted : undefined,
        spaced: spaced.some(Boolean) ? spaced : undefined,
      };
    });
    const reader = new RecordReader("a.csv", { delimiter: ",", newline: "\n", quotes: true, keepSpaces: false });
    const records = [];
    for (let at = 0; at < csv.length; at += size) records.push(...reader.push(csv.slice(at, at + size)));
    // The reader ends the text with a line end of its own, which makes one blank record.
    expect([...records, ...reader.end()].slice(0, -1)).toEqual(expected);
  });
  fc.assert(property, { seed: 8, numRuns: 1000 });
});
