import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { decodeVariant, encodeVariant, parseJson, variantToJson } from "@varve/columnar";
import { expect, test } from "vitest";
import { corpusPath } from "../../src/corpus.ts";
import { spark } from "../../src/spark.ts";

const folder = join(await corpusPath("parquet-testing"), "variant");
const names = (await readdir(folder)).filter((name) => name.endsWith(".value")).map((name) => name.slice(0, -6));
const listed = JSON.parse((await readFile(join(folder, "data_dictionary.json"), "utf8")).replace(/,\s*}\s*$/, "}"));

// The set's own list rounds numbers to doubles, spells times in several ways, and leaves out long_string.
const exact = {
  long_string: expect.stringMatching(/^This string is for sure and certainly longer than 64 bytes.*🐢.*🤦!!$/),
  object_primitive: { ...listed.object_primitive, double_field: "1.23456789" },
  primitive_binary: new Uint8Array(Buffer.from(listed.primitive_binary, "base64")),
  primitive_decimal4: "12.34",
  primitive_decimal8: "12345678.90",
  primitive_decimal16: "12345678912345678.90",
  primitive_float: Math.fround(listed.primitive_float),
  primitive_int64: 1234567890123456789n,
  primitive_time: "12:33:54.123456",
  primitive_timestamp: "2025-04-16T16:34:56.780000Z",
  primitive_timestampntz: "2025-04-16T12:34:56.780000",
  primitive_timestamp_nanos: "2024-11-07T12:33:54.123456789Z",
};

test("every listed variant has its files", () => {
  expect(names.toSorted()).toEqual([...Object.keys(listed), "long_string"].sort());
});

test.each(names)("%s decodes to its listed value", async (name) => {
  const [metadata, value] = await Promise.all(
    ["metadata", "value"].map((part) => readFile(join(folder, `${name}.${part}`))),
  );
  expect(decodeVariant(metadata, value)).toEqual(exact[name] ?? listed[name]);
  const json = JSON.parse(variantToJson(metadata, value));
  if (name === "primitive_float") expect(Math.fround(json)).toBe(exact[name]);
  else if (name in listed && !/time/.test(name)) expect(json).toEqual(listed[name]);
});

test("Spark reads what is encoded, and finds each field by name", async () => {
  const wide = Array.from({ length: 300 }, (_, i) => `"k${String(i).padStart(3, "0")}":"${"x".repeat(i)}"`);
  const text = `{"a":[null,true,-129,70000,9007199254740993,0.12345678901234567890123,{}],"b":{${wide}},"é":"😀"}`;
  const { metadata, value } = encodeVariant(Object.fromEntries(Object.entries(parseJson(text)).reverse()));
  const source = `
from pyspark.sql.types import VariantVal
frame = spark.createDataFrame([(VariantVal(bytes(input["value"]), bytes(input["metadata"])),)], "v variant")
result = list(frame.selectExpr("to_json(v)", "variant_get(v, '$.b.k007', 'string')").first())`;
  expect(await spark.python(source, { metadata: [...metadata], value: [...value] })).toEqual([text, "xxxxxxx"]);
});
