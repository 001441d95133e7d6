import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { bytesAt, columnToValues, isValid, VariantMetadata, variantElements, variantFields } from "@varve/columnar";
import { openParquet, readParquet } from "@varve/parquet";
import { describe, expect, test } from "vitest";
import { corpusPath } from "../../src/corpus.ts";
import { deltaRs } from "../../src/delta-rs.ts";
import { FULL } from "../interop/support.ts";
import { backEnds } from "../parquet-write/back-ends.ts";

const root = await corpusPath("parquet-testing");
const data = (name) => join(root, "data", name);
const names = readdirSync(data(""), { recursive: true }).filter((name) => /\.parquet(\.encrypted)?$/.test(name));

const REFUSED = {
  "datapage_v1-corrupt-checksum.parquet": ["CORRUPT_DATA", /checksum/],
  "rle-dict-uncompressed-corrupt-checksum.parquet": ["CORRUPT_DATA", /checksum/],
  "encrypt_columns_plaintext_footer.parquet.encrypted": ["UNSUPPORTED_FEATURE", /encryption/],
  "uniform_encryption.parquet.encrypted": ["UNSUPPORTED_FEATURE", /encryption/],
};

/** pyarrow cannot read these as the set describes them, so each has a test of its own. */
const APART = [
  "incorrect_map_schema.parquet",
  "int96_from_spark.parquet",
  "large_string_map.brotli.parquet",
  "map_no_value.parquet",
];

const answers = new Map();
function pyarrowRows(name) {
  const source = `
import pyarrow.parquet as pq
table = pq.ParquetFile(input, coerce_int96_timestamp_unit="us").read()
# INT96 is an instant, which pyarrow leaves without a zone.
stored = {column.path: column.physical_type for column in pq.ParquetFile(input).schema}
for at, field in enumerate(table.schema):
    if stored.get(field.name) == "INT96":
        table = table.set_column(at, field.name, table[at].cast(pa.timestamp("us", "UTC")))
result = exact_rows(table)`;
  if (!answers.has(name)) answers.set(name, deltaRs.python(source, data(name)));
  return answers.get(name);
}

/** A variant as a tree of its primitives' bytes, so that types count and the layout of containers does not. */
function tree(names, value) {
  const fields = variantFields(value);
  if (fields) return new Map(fields.map((field) => [names.nameOf(field.id), tree(names, field.value)]));
  return variantElements(value)?.map((element) => tree(names, element)) ?? Buffer.from(value).toString("hex");
}

describe.each(backEnds())("$name", ({ name: backEnd, kernels }) => {
  const read = (name, options) => readParquet(readFileSync(data(name)), { name, kernels, ...options });

  test.each(names.filter((name) => !(name in REFUSED) && !APART.includes(name)))(
    "%s agrees with pyarrow",
    async (name) => {
      expect(await read(name)).toEqual(await pyarrowRows(name));
    },
  );

  test.each(Object.entries(REFUSED))("%s is refused", async (name, [code, message]) => {
    await expect(read(name)).rejects.toMatchObject({ code, file: name, message: expect.stringMatching(message) });
  });

  test("checksums can be left unchecked", async () => {
    const name = "datapage_v1-corrupt-checksum.parquet";
    expect(await read(name, { verifyChecksums: false })).toEqual(await pyarrowRows(name));
  });

  test("K1: INT96 reaches years that nanoseconds cannot", async () => {
    const bytes = readFileSync(data("int96_from_spark.parquet"));
    const [{ columns }] = await (await openParquet(bytes, { kernels })).readRowGroup(0);
    expect([...columns[0].values].map((value, row) => (isValid(columns[0], row) ? value : null))).toEqual([
      1704141296123456n,
      1704070800000000n,
      253402225200000000n,
      1735599600000000n,
      null,
      9089380393200000000n,
    ]);
    await expect(readParquet(bytes, { kernels, int96: "nano" })).rejects.toMatchObject({ code: "INVALID_VALUE" });
    const [row] = await read("alltypes_plain.parquet", { int96: "nano" });
    expect(row.timestamp_col).toBe("2009-03-01T00:00:00.000000000Z");
  });

  test("K5: a map whose key is optional", async () => {
    const my_map = new Map([
      ["parent", "another"],
      ["name", "report"],
    ]);
    expect(await read("incorrect_map_schema.parquet")).toEqual([{ my_map }]);
  });

  test("K5: a map with no value field has null values", async () => {
    const expected = (await pyarrowRows("map_no_value.parquet")).map((row) => ({
      ...row,
      my_map_no_v: new Map(row.my_list.map((key) => [key, null])),
    }));
    expect(await read("map_no_value.parquet")).toEqual(expected);
  });

  // It takes most of a minute on each of the others.
  test.runIf(FULL || backEnd === "the addon" || backEnds().length === 1)(
    "J7: a column past 2 GB is split across batches",
    { timeout: 300_000 },
    async () => {
      const file = await openParquet(readFileSync(data("large_string_map.brotli.parquet")), { kernels });
      const seen = [];
      for await (const { columns, rowNumbers } of file.read({ rowNumbers: true })) {
        const [keys, values] = columns[0].child.children;
        const key = bytesAt(keys, 0);
        const allA = key[0] === 97 && Buffer.compare(key.subarray(1), key.subarray(0, -1)) === 0;
        seen.push([[...rowNumbers], key.length, allA, columnToValues(values)]);
      }
      expect(seen).toEqual([
        [[0], 2 ** 30, true, [1]],
        [[1], 2 ** 30, true, [1]],
      ]);
    },
  );

  const shredded = (name) => readFileSync(join(root, "shredded_variant", name));
  const cases = JSON.parse(shredded("cases.json").toString()).filter((entry) => entry.parquet_file);

  test.each(cases)("shredded variant $case_number: $test", async (entry) => {
    const reading = (await openParquet(shredded(entry.parquet_file), { kernels })).readRowGroup(0, {
      columns: ["var"],
    });
    // In 43 and 125 a field is both shredded and not, where the set allows a refusal.
    if (entry.error_message || [43, 125].includes(entry.case_number)) {
      await expect(reading).rejects.toMatchObject({ code: "CORRUPT_DATA", column: "var" });
      return;
    }
    const [column] = (await reading)[0].columns;
    const [metadata, value] = column.children;
    const actual = Array.from({ length: column.length }, (_, row) =>
      isValid(column, row) ? tree(new VariantMetadata(bytesAt(metadata, row)), bytesAt(value, row)) : null,
    );
    const expected = (entry.variant_files ?? [entry.variant_file]).map((name) => {
      if (name === null) return null;
      const names = new VariantMetadata(shredded(name));
      return tree(names, shredded(name).subarray(names.byteLength));
    });
    expect(column.type.kind).toBe("variant");
    expect(actual).toEqual(expected);
  });
});
