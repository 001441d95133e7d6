import { writeFile } from "node:fs/promises";
import { toArrow } from "@varve/columnar";
import { openTable } from "@varve/table";
import type { Adapter } from "./adapter.ts";

/** Varve's errors have codes like these. Node's own, such as ENOENT and ERR_OUT_OF_RANGE, mean a crash. */
function isRefusal(error: unknown): error is Error & { code: string } {
  return error instanceof Error && "code" in error && !("errno" in error) && !String(error.code).startsWith("ERR_");
}

export function varveAdapter(native: "require" | "off"): Adapter {
  return {
    name: native === "off" ? "varve-typescript" : "varve-native",
    async answer({ ask, table, version, output }) {
      try {
        const snapshot = await (await openTable(table, { native })).snapshot(version === undefined ? {} : { version });
        if (ask === "rows") {
          await writeFile(output, toArrow(snapshot.scan()));
          return {};
        }
        const files = (await snapshot.files().toArray()).map(({ path }) => decodeURIComponent(path));
        await writeFile(output, toArrow(Object.assign([], { schema: snapshot.schema })));
        return { version: snapshot.version, files };
      } catch (error) {
        if (isRefusal(error)) return { refused: `${error.code}: ${error.message}` };
        throw error;
      }
    },
  };
}
