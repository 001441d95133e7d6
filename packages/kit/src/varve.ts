import { readFile, writeFile } from "node:fs/promises";
import { fromArrow, toArrow } from "@varve/columnar";
import { createTable, openSnapshot, openTable, type Table, type TableOptions } from "@varve/table";
import { type Adapter, type Question, type Reply, WRITES } from "./protocol.ts";

/** Varve's errors have codes like these. Node's own, such as ENOENT, and INTERNAL_ERROR mean a crash. */
function isRefusal(error: unknown): error is Error & { code: string } {
  return (
    error instanceof Error &&
    "code" in error &&
    !("errno" in error) &&
    !/^ERR_|^INTERNAL_ERROR$/.test(String(error.code))
  );
}

const CAN = ["state", "rows", "timestamp", "changes", ...WRITES];

async function write(table: Table, { ask, input, where = "", set, key }: Question): Promise<unknown> {
  const rows = input === undefined ? [] : fromArrow(await readFile(input));
  if (ask === "append") return table.append(rows);
  if (ask === "delete") return table.delete({ where });
  if (ask === "update") return table.update({ set, where });
  if (ask !== "merge") return ask === "vacuum" ? table.vacuum() : table.checkpoint();
  return table.merge(rows, {
    on: `target.${key} = source.${key}`,
    whenMatched: [{ update: "*" }],
    whenNotMatched: [{ insert: "*" }],
  });
}

async function reply(question: Question, options: TableOptions): Promise<Reply> {
  const { ask, version, timestamp, where, from = 0, to, partitionBy, properties, output } = question;
  if (ask === "create") {
    await createTable(question.table, {
      ...options,
      data: fromArrow(await readFile(question.input!)),
      partitionBy,
      properties,
    });
    return {};
  }
  if (ask === "rows" || ask === "state") {
    const snapshot = await openSnapshot(question.table, { ...options, version, timestamp });
    await writeFile(
      output,
      toArrow(ask === "rows" ? snapshot.scan(where ? { where } : {}) : Object.assign([], { schema: snapshot.schema })),
    );
    return ask === "rows"
      ? {}
      : {
          version: snapshot.version,
          files: (await snapshot.files().toArray()).map(({ path }) => decodeURIComponent(path)),
        };
  }
  const table = await openTable(question.table, options);
  await (ask === "changes" ? writeFile(output, toArrow(table.changes({ from, to }))) : write(table, question));
  return {};
}

export function varveAdapter(name: string, native: TableOptions["native"]): Adapter {
  return {
    name,
    async answer(question) {
      try {
        return { ...(await reply(question, { native, fsync: false })), can: CAN };
      } catch (error) {
        if (isRefusal(error)) return { refused: `${error.code}: ${error.message}`, can: CAN };
        throw error;
      }
    },
  };
}
