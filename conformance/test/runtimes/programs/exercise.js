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
  const zstd = await table.append([{ id: -1n, part: "zstd" }], { compression: "zstd" }).then(
    () => "written",
    (error) => error.code,
  );
  const reopened = await openTable(target, targetOptions);
  const rows = await reopened.scan({ where: "id >= 0", convert: "json" }).toArray();
  return { rows, zstd, warnings: results.flatMap(({ warnings }) => warnings.map(String)) };
}
