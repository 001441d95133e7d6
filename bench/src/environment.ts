import { readFile } from "node:fs/promises";
import { availableParallelism, cpus, totalmem } from "node:os";
import { judge } from "./python.ts";

export interface Environment {
  readonly machine: string;
  readonly versions: Readonly<Record<string, string>>;
}

export async function describeEnvironment(): Promise<Environment> {
  const versions = await judge.request<Record<string, string>>(
    "from importlib.metadata import version\nresult = {name: version(name) for name in input}",
    ["deltalake", "polars", "pyarrow"],
  );
  for (const name of ["hyparquet", "hyparquet-writer", "parquet-wasm", "roaring-wasm"]) {
    const manifest = await readFile(new URL(`../node_modules/${name}/package.json`, import.meta.url), "utf8");
    versions[name] = (JSON.parse(manifest) as { version: string }).version;
  }
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${memory}, ${process.platform} ${process.arch}`;
  return { machine, versions: { node: process.versions.node, ...versions } };
}
