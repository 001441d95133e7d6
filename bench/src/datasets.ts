import { mkdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { cachePath, ensure, fingerprint } from "@varve/conformance/cache";
import { corpusPath } from "@varve/conformance/corpus";
import { installBenchTools } from "@varve/conformance/python";
import { benchPython, callPython } from "./python.ts";

/** A maker and its options. An option that is itself a data set arrives there as a folder. */
export interface Dataset {
  /** A function of `datasets.py`, or `MODULE.FUNCTION`. "given" is the folder `path`, as it is. */
  readonly make: string;
  /** Changes what the maker made, where no peer can. */
  readonly finish?: (folder: string) => Promise<unknown>;
  readonly options: Readonly<Record<string, string | number | boolean | Dataset>>;
}

export type Shape = "variants" | "skewed" | "covid" | "nested" | "upserts" | "file_names" | "events" | "deleted_rows";
export type Codec = "snappy" | "zstd";

/** `count` at the published size, scaled, and never less than `least`. */
export function scaled(count: number, size: number, least = 1): number {
  return Math.max(least, Math.round(count * size));
}

export function variantCount(size: number): number {
  return scaled(5_000_000, size, 2000);
}

export function rows(shape: Shape, count: number, options: Dataset["options"] = {}): Dataset {
  return { make: "rows", options: { shape, count, ...options } };
}

export interface TableOptions {
  readonly shape?: Shape;
  readonly files?: number;
  readonly codec?: Codec;
  readonly deletionVectors?: boolean;
}

/** Rows as `source`, and delta-rs's table of them as `table`: 20 files in order, and more above the published size. */
export function sourceAndTable(size: number, options: TableOptions = {}): { source: Dataset; table: Dataset } {
  const { shape = "variants", files = scaled(20, size, 20), codec = "snappy", deletionVectors = false } = options;
  const source = rows(shape, variantCount(size));
  return { source, table: { make: "table", options: { rows: source, files, codec, deletionVectors } } };
}

/** The data that scan and write run on, so that tuning serves more than one shape. */
export const DATA_SHAPES: readonly { suffix: string; shape: Shape; codec: Codec }[] = [
  { suffix: "", shape: "variants", codec: "snappy" },
  { suffix: "-covid", shape: "covid", codec: "snappy" },
  { suffix: "-nested", shape: "nested", codec: "snappy" },
  { suffix: "-zstd", shape: "variants", codec: "zstd" },
];

/** A data set's folder in the cache, made on first use and again whenever the makers change. */
export async function datasetPath(dataset: Dataset): Promise<string> {
  if (dataset.make === "given") return String(dataset.options.path);
  const [maker, module = "datasets"] = dataset.make.split(".").reverse();
  const options: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(dataset.options)) {
    options[name] = typeof value === "object" ? await datasetPath(value) : value;
  }
  if (options.shape === "covid")
    options.path = join(await corpusPath("delta-rs"), "crates/test/tests/data/COVID-19_NYT");
  const name = `${options.shape ?? dataset.make}-${fingerprint(JSON.stringify(dataset))}`;
  const folder = cachePath("bench", "data", name);
  const makers = [...new Set(["shapes.py", "datasets.py", `${module}.py`])].map((file) =>
    readFile(join(benchPython, "varve_bench", file), "utf8"),
  );
  return ensure(folder, fingerprint(...(await Promise.all(makers))), async () => {
    console.error(`  making ${name}`);
    await rm(folder, { recursive: true, force: true });
    await mkdir(folder, { recursive: true });
    if (module === "tpch") await installBenchTools();
    await callPython(module, maker!, folder, options);
    await dataset.finish?.(folder);
  });
}

/** TPC-H's `lineitem` or `orders` as rows, at scale 0.4 for the published size. `tpch.py` describes the options. */
export function tpch(size: number, options: Dataset["options"] = {}, table = "lineitem"): Dataset {
  const whole = { make: "tpch.generate", options: { table, scale: Math.max(0.001, 0.4 * size) } };
  return Object.keys(options).length === 0 ? whole : { make: "tpch.reshape", options: { rows: whole, ...options } };
}

/** delta-rs's table of TPC-H rows: 8 files, and more above the published size. */
export function tpchTable(size: number, source: Dataset, deletionVectors = false): Dataset {
  return { make: "table", options: { rows: source, files: scaled(8, size, 8), codec: "snappy", deletionVectors } };
}
