import * as flechette from "@uwdata/flechette";
import { copyArrowTable } from "@varve/base";
import * as arrow from "apache-arrow";
import { expect, test } from "vitest";
import { batchFromRows, batchToRows, parseSchema, toArrowBytes } from "../src/index.ts";

const schema = parseSchema(
  "n long, ok boolean, at timestamp, price decimal(9,2), tags array<struct<k: string>>, m map<string, int>",
);
const rows = Array.from({ length: 30 }, (_, at) => ({
  n: at % 4 === 0 ? null : BigInt(at),
  ok: at % 3 === 0,
  at: `2026-01-02T03:04:05.${String(at).padStart(6, "0")}Z`,
  price: `${at}.50`,
  tags: at % 5 === 0 ? null : [{ k: `é${at}` }, { k: null }],
  m: new Map([["a", at]]),
}));

test("a copy of either library's table outlives its buffers", async () => {
  const bytes = await toArrowBytes([rows.slice(0, 20), rows.slice(20)].map((some) => batchFromRows(some, schema)));
  const tables = [
    arrow.tableFromIPC(bytes),
    arrow.tableFromIPC(bytes).slice(3, 25),
    flechette.tableFromIPC(bytes, { useDate: true }),
  ];
  const copies = tables.map(copyArrowTable);
  bytes.fill(0);
  expect(copies.map((copy) => batchToRows(copy))).toEqual([rows, rows.slice(3, 25), rows]);
});

test("a copy has its own dictionaries", () => {
  const words = ["b", "a", null, "b"];
  const table = arrow.tableFromArrays({ word: words });
  const copy = copyArrowTable(table);
  table.getChildAt(0).data[0].dictionary.data[0].values.fill(0);
  expect(batchToRows(copy)).toEqual(words.map((word) => ({ word })));
});
