import { batchFromRows, parseSchema, sliceBatch } from "@varve/columnar";
import { openTable, type Table } from "@varve/table";
import { collect, loadRows, saveRows } from "../arrow-files.ts";
import { type Case, type Cases, EVENT_LOOP_LIMIT_MS, type Run } from "../case.ts";
import { rows, scaled, sourceAndTable, variantCount } from "../datasets.ts";
import { ROWS_PER_APPEND } from "./appends.ts";

const LATENCY_MS = 30;
const FILES = 20;

function open({ remote, options }: Run): Promise<Table> {
  return openTable(remote!.location, { ...options, storage: { env: remote!.variables } });
}

function remoteCase(name: string, routes: readonly string[], work: Omit<Case, "name" | "peers">): Case {
  const peers = [{ name: "delta-rs", target: 1, routes: routes.map((route) => `remote.${route}`) }];
  return { ...work, name: `s3-${name}`, latencyMs: LATENCY_MS, peers };
}

/** A fifth of the usual rows, since the server and the proxy share the machine with the side that is timed. */
export const remoteCases: Cases = (size) => {
  const inputs = sourceAndTable(size / 5, { files: FILES });
  const id = Math.floor(variantCount(size / 5) * 0.6180339);
  const where = `id = ${id}`;
  const scan = (options: { where?: string }) => async (run: Run) =>
    saveRows(await run.time(async () => collect((await open(run)).scan(options))), run.folder);
  return [
    remoteCase("open", ["open_table"], {
      inputs,
      async varve(run) {
        const { version } = await run.time(async () => (await open(run)).snapshot());
        await saveRows([batchFromRows([{ version }], parseSchema("version long"))], run.folder);
      },
      check: { kind: "rows", sql: `SELECT ${FILES}::BIGINT AS version` },
    }),
    remoteCase("lookup", ["lookup"], {
      inputs,
      params: { id },
      varve: scan({ where }),
      check: { kind: "rows", sql: `FROM source WHERE ${where}` },
    }),
    remoteCase("appends", ["append_all"], {
      inputs: { ...inputs, extra: rows("variants", scaled(10, size) * ROWS_PER_APPEND) },
      async varve(run) {
        const [extra] = await loadRows(run.inputs.extra!);
        await run.time(async () => {
          const table = await open(run);
          for (let start = 0; start < extra!.rowCount; start += ROWS_PER_APPEND)
            await table.append(sliceBatch(extra!, start, start + ROWS_PER_APPEND));
        });
      },
      check: { kind: "table", sql: "FROM source UNION ALL FROM extra" },
    }),
    remoteCase("scan", ["scan", "query_builder"], {
      inputs,
      limits: { eventLoopMs: EVENT_LOOP_LIMIT_MS },
      varve: scan({}),
      check: { kind: "rows", sql: "FROM source" },
    }),
  ];
};
