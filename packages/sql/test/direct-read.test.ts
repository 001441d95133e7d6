import { mkdirSync, writeFileSync } from "node:fs";
import { writeParquet } from "@varve/parquet";
import { convertToDelta } from "@varve/table";
import { expect, test } from "vitest";
import { FILE_META_DATA } from "../../parquet/src/format/footer.ts";
import { decodeThrift } from "../../parquet/src/thrift/decode.ts";
import { encodeThrift } from "../../parquet/src/thrift/encode.ts";
import { sessionWith } from "./support.ts";

const ROWS = ["a", "é"].map((s) => ({ s, day: "2026-01-02", padding: new Uint8Array(600_000).fill(s.charCodeAt(0)) }));
const OPTIONS = { schema: "s string, day date, padding binary", compression: "uncompressed" };

function withFooter(bytes, change) {
  const start = bytes.length - 8 - Buffer.from(bytes).readUInt32LE(bytes.length - 8);
  const footer = decodeThrift(FILE_META_DATA, bytes, start).value;
  change(footer, footer.rowGroups[0].columns[0].metaData);
  const encoded = encodeThrift(FILE_META_DATA, footer);
  const length = new Uint8Array(Uint32Array.of(encoded.length).buffer);
  return Buffer.concat([bytes.subarray(0, start), encoded, length, Buffer.from("PAR1")]);
}

const by = (createdBy) => (footer) => Object.assign(footer, { createdBy });
const [A, B] = [Buffer.from("a"), Buffer.from("b")];

test.each([
  ["Varve's file", true, {}, () => {}],
  ["the same bytes from pyarrow", true, {}, by("parquet-cpp-arrow version 21.0.0")],
  ["page checksums", false, { checksums: true }, () => {}],
  ["a writer that is not known", false, {}, by("someone")],
  [
    "Spark 2's dates",
    false,
    {},
    (footer) => (footer.keyValueMetadata = [{ key: "org.apache.spark.version", value: "2.4.8" }]),
  ],
  [
    "bounds that are known to be wrong",
    false,
    {},
    (footer, chunk) => {
      footer.createdBy = "parquet-cpp-arrow version 5.0.0";
      chunk.statistics = { minValue: A, maxValue: B };
    },
  ],
  ["deprecated bounds", false, {}, (_, chunk) => (chunk.statistics = { min: A, max: B })],
  [
    "bounds in no stated order",
    false,
    {},
    (footer, chunk) => {
      footer.columnOrders = undefined;
      chunk.statistics = { minValue: A, maxValue: B };
    },
  ],
])("%s: DuckDB reads it itself is %s, and no row is missed", async (_, isDirect, options, change) => {
  const { run, column, at } = sessionWith();
  mkdirSync(at("t"));
  writeFileSync(at("t/a.parquet"), withFooter(await writeParquet(ROWS, { ...OPTIONS, ...options }), change));
  await convertToDelta(at("t"), { fsync: false });
  expect(/read.parquet/i.test((await run("EXPLAIN FROM t"))[0].explain_value)).toBe(isDirect);
  expect(await column("SELECT s FROM t WHERE s = 'é'")).toEqual(["é"]);
});
