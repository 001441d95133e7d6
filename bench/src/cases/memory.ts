import { createTable, openTable } from "@varve/table";
import { saveRows, schemaOf, streamRows } from "../arrow-files.ts";
import { type Case, type Cases, GIGABYTE } from "../case.ts";
import { sourceAndTable } from "../datasets.ts";
import { changeRowsCases } from "./change-rows.ts";
import { optimizeCases } from "./optimize.ts";
import { longStreamCases } from "./stream.ts";

function streamedCases(size: number): Omit<Case, "peers">[] {
  const { source, table } = sourceAndTable(size);
  return [
    {
      name: "scan",
      inputs: { source, table },
      // No batch is kept, so each goes to the judge's file while the clock runs.
      async varve({ inputs, folder, options, time }) {
        await time(async () => saveRows((await openTable(inputs.table!, options)).scan(), folder));
      },
      check: { kind: "rows", sql: "FROM source" },
    },
    {
      name: "write",
      inputs: { source },
      async varve({ inputs, folder, options, time }) {
        const table = await createTable(folder, { schema: await schemaOf(inputs.source!), ...options });
        await time(() => table.append(streamRows(inputs.source!)));
      },
      check: { kind: "table", sql: "FROM source" },
    },
  ];
}

/** The operations that promise bounded memory, on ten times the rows. */
export const memoryCases: Cases = (size) =>
  [streamedCases, changeRowsCases, optimizeCases]
    .flatMap((cases) => cases(size * 10))
    .map(
      (work): Case => ({
        ...work,
        name: `memory-${work.name}`,
        peers: [],
        syncs: false,
        limits: { peakBytes: GIGABYTE },
      }),
    )
    .concat(longStreamCases(size));
