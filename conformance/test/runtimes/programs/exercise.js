import { createTable, openTable } from "varve";

/** Copies a table that another engine wrote, changes the copy, and reports what it then reads. */
export async function exercise({ source, target, sourceOptions, targetOptions }) {
  const original = await openTable(source, sourceOptions);
  const table = await createTable(target, {
    ...targetOptions,
    data: original.scan(),
    partitionBy: ["part"],
    properties: { "delta.enableDeletionVectors": "true", "delta.checkpointInterval": "2" },
  });
  const results = [
    await table.append([{ id: 2n ** 62n + 1n, part: "new", note: "żółw 🐢" }], { compression: "gzip" }),
    await table.delete({ where: "id % 10 = 3" }),
  ];
  // Enough rows for a worker thread.
  const many = Array.from({ length: 200_000 }, (_, at) => ({ id: BigInt(-1 - at), part: "zstd" }));
  const zstd = await table.append(many, { compression: "zstd" }).then(
    () => "written",
    (error) => error.code,
  );
  const reopened = await openTable(target, targetOptions);
  const rows = await reopened.scan({ where: "id >= 0", convert: "json" }).toArray();
  const large = new Set((await reopened.scan({ where: "id < 0" }).toArray()).map(({ id }) => id)).size;
  return { rows, zstd, large, warnings: results.flatMap(({ warnings }) => warnings.map(String)) };
}
