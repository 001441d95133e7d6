import { expect, test } from "vitest";
import { openParquet, readParquet, writeParquet } from "../../src/index.ts";
import { randomFile, seeds } from "./random-files.ts";
import { expectRoundTrip, memoryWriter } from "./round-trip.ts";

test.each(seeds(30))("K5: a random nested file round-trips, seed %i", async (seed) => {
  await expectRoundTrip(randomFile(seed));
});

test.each(seeds(10, 100))("copied and encoded fields mix in one row group, seed %i", async (seed) => {
  const { batches, rows, options } = randomFile(seed);
  const source = await openParquet(await writeParquet(batches, options));
  const { writer, bytes } = memoryWriter(batches[0].schema);
  // Rows before the copies move every offset.
  await writer.write(batches[0]);
  for (const [group, { rowCount }] of source.rowGroups.entries()) {
    const [decoded] = await source.readRowGroup(group);
    const raw = await Promise.all(source.schema.fields.map(({ name }) => source.readRawField(group, name)));
    expect(raw.map((field) => writer.canCopy(field))).not.toContain(false);
    await writer.writeRowGroup(
      rowCount,
      raw.map((field, index) => (index === seed % 4 ? decoded.columns[index] : field)),
    );
  }
  await writer.close();
  const first = batches[0].rowCount;
  expect(await readParquet(bytes())).toEqual([...rows.slice(0, first), ...rows]);
  const start = rows.length >> 1;
  expect(await readParquet(bytes(), { rows: [{ start: first + start, end: first + start + 1 }] })).toEqual([
    rows[start],
  ]);
});
