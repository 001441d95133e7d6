import { encodeVariantMetadata } from "@varve/columnar";
import { IDS, ids, type ReaderCase, reader } from "../cases.ts";
import { checkpoint } from "../model/checkpoints.ts";
import { schemaOf } from "../model/schemas.ts";

const SHREDDED = {
  schema: "v variant",
  features: ["variantType", "variantShredding"],
  properties: { "delta.enableVariantShredding": "true" },
};
const AS_VARIANT = new Map([["ARROW:extension:name", "arrow.parquet.variant"]]);
/** The short string "x", and an object whose field of id 1 is that. */
const X = Uint8Array.of(5, 120);
const B_IS_X = Uint8Array.of(2, 1, 1, 0, 2, ...X);

function shredded(typed: string, values: readonly unknown[], stored: readonly object[]): ReaderCase["make"] {
  return async (table) => {
    const [field] = schemaOf(`v struct<metadata: binary not null, value: binary, typed_value: ${typed}>`).fields;
    const metadata = encodeVariantMetadata(["a", "b"]);
    await table.define(SHREDDED).append(
      values.map((v) => ({ v })),
      {
        stored: {
          schema: { fields: [{ ...field!, metadata: AS_VARIANT }] },
          rows: stored.map((parts) => ({ v: { metadata, ...parts } })),
        },
      },
    );
  };
}

export const FEATURE_CASES: readonly ReaderCase[] = [
  reader(
    "variantShredding/scalar",
    "A shredded value is in typed_value, or else in value.",
    shredded("string", ["typed", "x"], [{ typed_value: "typed" }, { value: X }]),
  ),
  reader(
    "variantShredding/object",
    "An object's shredded fields join those that are left in value.",
    shredded(
      "struct<a: struct<value: binary, typed_value: string> not null>",
      [{ a: "y", b: "x" }, { a: "x" }, {}],
      [
        { value: B_IS_X, typed_value: { a: { typed_value: "y" } } },
        { typed_value: { a: { value: X } } },
        { typed_value: { a: {} } },
      ],
    ),
  ),
  reader("catalogManaged/by-path", "Its files alone may lack a managed table's latest commits.", async (table) => {
    const properties = { "delta.enableInCommitTimestamps": "true" };
    table.define({ ...IDS, features: ["catalogManaged"], writerFeatures: ["inCommitTimestamp"], properties });
    table.commit(
      { action: { commitInfo: { inCommitTimestamp: Date.now(), txnId: "first" } } },
      await table.file(ids(1)),
    );
    return { isRefused: true };
  }),
  reader(
    "checkpointProtection/dropped-feature",
    "A feature that was dropped before a checkpoint is not needed.",
    async (table) => {
      await table.define({ ...IDS, features: ["laterFeature"] }).append(ids(1));
      const properties = { "delta.requireCheckpointProtectionBeforeVersion": "1" };
      table.define({ ...IDS, writerFeatures: ["checkpointProtection"], properties }).commit();
      await checkpoint(table);
      await table.append(ids(2));
    },
  ),
];
