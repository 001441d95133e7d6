import { JsonNumber } from "@varve/columnar";
import { openParquet } from "@varve/parquet";
import fc from "fast-check";
import { expect, test } from "vitest";
import { BACK_ENDS, byId, memoryTable, range } from "./helpers.ts";

const properties = { "delta.enableVariantShredding": "true" };
const scalar = fc.oneof(
  fc.integer({ min: -300, max: 70_000 }),
  fc.bigInt(-9n, 9n),
  fc.constantFrom(
    0.5,
    -0,
    Number.NaN,
    true,
    false,
    null,
    new Date(5),
    new JsonNumber("-1.25"),
    new JsonNumber("3.50"),
    Uint8Array.of(1),
  ),
  fc.constantFrom("", "7", "é", "z".repeat(70)),
);
const object = (inner) => fc.dictionary(fc.constantFrom("a", "b", "A", "", "it's"), inner, { noNullPrototype: true });
const value = fc.oneof(object(fc.oneof(scalar, object(scalar), fc.array(scalar))), scalar);
const uniform = fc.oneof(
  ...[fc.integer({ min: -9, max: 9 }), fc.constantFrom("5", "a", "z".repeat(70)), fc.double()].map((kind) =>
    fc.array(fc.record({ a: kind })),
  ),
);
const FILTERS = [
  "int') > 0",
  "long') = 5",
  "string') < '6'",
  `string') >= '${"z".repeat(69)}'`,
  "double') > 1e300",
  "int') IS NULL",
];

test.each(BACK_ENDS)("shredded variants read and filter as whole ones do (%s)", (native) =>
  fc.assert(
    fc.asyncProperty(fc.array(fc.oneof(fc.array(value), uniform), { maxLength: 3 }), async (files) => {
      const tables = await Promise.all(
        [properties, {}].map(
          async (own) => (await memoryTable({ schema: "id int, v variant", properties: own, native })).table,
        ),
      );
      for (const [index, values] of files.entries())
        for (const table of tables) await table.append(values.map((v, at) => ({ id: index * 100 + at, v })));
      const expectAlike = async (options) => {
        const [shredded, whole] = await Promise.all(tables.map((table) => table.scan(options).toArray()));
        expect(byId(shredded)).toEqual(byId(whole));
      };
      for (const filter of FILTERS) await expectAlike({ where: `try_variant_get(v, '$.a', '${filter}` });
      for (const table of tables)
        await table.update({ set: { id: "id + 1000" }, where: "id = 1" }).then(() => table.optimize());
      await expectAlike({});
    }),
    { seed: 21, numRuns: 40 },
  ),
);

test("common fields get columns of their own, but only where the table enables that", async () => {
  const data = range(40, (id) => ({ v: { id, user: { name: `u${id}` }, ...(id === 0 && { rare: 1 }) } }));
  for (const [enabled, names] of [
    ["true", ["id", "name"]],
    ["false", []],
  ]) {
    const { store, keys } = await memoryTable({
      schema: "v variant",
      data,
      properties: { "delta.enableVariantShredding": enabled },
    });
    const { metadata } = await openParquet(await store.get((await keys()).find((key) => key.endsWith(".parquet"))));
    expect(metadata.schema.map(({ name }) => name).filter((name) => ["id", "name", "rare"].includes(name))).toEqual(
      names,
    );
  }
});
