import type * as Api from "@duckdb/node-api";
import type * as Bindings from "@duckdb/node-bindings";
import { hasCode, VarveError } from "@varve/base";

/** DuckDB's API, and the bindings under it, through which whole vectors are copied. */
export interface DuckDb {
  readonly api: typeof Api;
  readonly bindings: typeof Bindings;
}

const VERSION = "2.0.0-r.1";

/** The name is a variable so that bundlers leave the optional package alone. */
async function importOptional<Module>(name: string): Promise<Module> {
  return import(/* @vite-ignore */ /* webpackIgnore: true */ name);
}

export async function loadDuckDb(): Promise<DuckDb> {
  try {
    const api = await importOptional<typeof Api>("@duckdb/node-api");
    const bindings = await importOptional<{ default: typeof Bindings }>("@duckdb/node-bindings");
    return { api, bindings: bindings.default };
  } catch (cause) {
    const problem = hasCode(cause, "ERR_MODULE_NOT_FOUND", "MODULE_NOT_FOUND") ? "is not installed" : "did not load";
    const message = `Queries and mirrors run on DuckDB, which ${problem}. Run: npm install --save-exact @duckdb/node-api@${VERSION}`;
    throw new VarveError("DUCKDB_UNAVAILABLE", message, { cause });
  }
}

/** Node's own modules, out of bundlers' sight. Only code that has DuckDB calls this. */
export function nodeModules() {
  return {
    fs: process.getBuiltinModule("node:fs/promises"),
    os: process.getBuiltinModule("node:os"),
    path: process.getBuiltinModule("node:path"),
    url: process.getBuiltinModule("node:url"),
  };
}
